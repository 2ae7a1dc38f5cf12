/** Files that another process reads while they are being made. */
@NullMarked
package dev.detent.files;

import org.jspecify.annotations.NullMarked;
