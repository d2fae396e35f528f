/** A pure function from a plan, a profile and an environment to a better plan and a decision for each step. */
@NullMarked
package dev.stepwise.core.planner;

import org.jspecify.annotations.NullMarked;
