/** Estimates of every step's rows, size and keys, from what is known of the sources. */
@NullMarked
package dev.stepwise.core.planner.estimate;

import org.jspecify.annotations.NullMarked;
