/** Internal. What the monitor that writes the numbers and those who read them agree on. */
@NullMarked
package dev.detent.counters;

import org.jspecify.annotations.NullMarked;
