/** Builds Modbus requests, and reads the values in their results. */
@NullMarked
package dev.detent.modbus;

import org.jspecify.annotations.NullMarked;
