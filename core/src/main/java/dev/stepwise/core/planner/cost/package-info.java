/** What a plan costs, so that a rewrite is kept only where it pays. */
@NullMarked
package dev.stepwise.core.planner.cost;

import org.jspecify.annotations.NullMarked;
