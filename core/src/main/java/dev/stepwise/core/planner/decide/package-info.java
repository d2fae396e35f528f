/** The join strategy, partitioning and skew handling of each step. */
@Internal
@NullMarked
package dev.stepwise.core.planner.decide;

import dev.stepwise.core.Internal;
import org.jspecify.annotations.NullMarked;
