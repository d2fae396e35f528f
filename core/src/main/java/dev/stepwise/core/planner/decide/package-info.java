/** The join strategy, partitioning and skew handling of each step. */
@NullMarked
package dev.stepwise.core.planner.decide;

import org.jspecify.annotations.NullMarked;
