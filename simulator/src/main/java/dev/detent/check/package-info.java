/**
 * Checks the promises against what really happened, and shares no logic with the runtime.
 *
 * <p>The simulation records a {@link dev.detent.check.History} of submissions, frames, executions, outcomes and faults. Each
 * promise has a class that reads it. A fault that the promises do not cover excuses only the keys that it has touched.
 */
@NullMarked
package dev.detent.check;

import org.jspecify.annotations.NullMarked;
