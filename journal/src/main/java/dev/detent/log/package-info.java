/** What applications choose and learn of a journal: how it is opened and written, what is wrong with it, and its records. */
@NullMarked
package dev.detent.log;

import org.jspecify.annotations.NullMarked;
