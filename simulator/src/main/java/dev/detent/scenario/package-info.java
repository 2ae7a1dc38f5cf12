/** Seeded workloads that run hosts and devices through a phase of faults, and then through a phase of recovery. */
@NullMarked
package dev.detent.scenario;

import org.jspecify.annotations.NullMarked;
