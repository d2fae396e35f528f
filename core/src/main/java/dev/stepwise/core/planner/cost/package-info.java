/** What a plan costs, so that a rewrite is kept only where it pays. */
@Internal
@NullMarked
package dev.stepwise.core.planner.cost;

import dev.stepwise.core.Internal;
import org.jspecify.annotations.NullMarked;
