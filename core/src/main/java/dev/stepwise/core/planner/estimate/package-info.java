/** Estimates of every step's rows, size and keys, from what is known of the sources. */
@Internal
@NullMarked
package dev.stepwise.core.planner.estimate;

import dev.stepwise.core.Internal;
import org.jspecify.annotations.NullMarked;
