/** Internal. Injects faults into a device that runs as a real process, and keeps a file of what it really did. */
@NullMarked
package dev.detent.injection;

import org.jspecify.annotations.NullMarked;
