/** A pure function from a plan, a profile and an environment to a better plan and a decision for each step. */
@Internal
@NullMarked
package dev.stepwise.core.planner;

import dev.stepwise.core.Internal;
import org.jspecify.annotations.NullMarked;
