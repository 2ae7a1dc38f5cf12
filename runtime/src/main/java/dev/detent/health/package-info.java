/** A runtime's numbers, and what they say of its progress. */
@NullMarked
package dev.detent.health;

import org.jspecify.annotations.NullMarked;
