/** The options that override the planner for one step. */
@NullMarked
package dev.stepwise.dsl.tuning;

import org.jspecify.annotations.NullMarked;
