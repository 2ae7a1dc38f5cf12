/** Internal. The checks that names, sizes and durations from the application must pass. */
@NullMarked
package dev.detent.limits;

import org.jspecify.annotations.NullMarked;
