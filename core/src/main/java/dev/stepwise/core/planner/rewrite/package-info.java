/** Rules that make a plan do less work. A rule says what is legal; {@link dev.stepwise.core.planner.cost.Costs} says what pays. */
@Internal
@NullMarked
package dev.stepwise.core.planner.rewrite;

import dev.stepwise.core.Internal;
import org.jspecify.annotations.NullMarked;
