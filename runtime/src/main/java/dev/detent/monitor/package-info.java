/** Internal. Counts what a runtime does, times its waits, and publishes both. */
@NullMarked
package dev.detent.monitor;

import org.jspecify.annotations.NullMarked;
