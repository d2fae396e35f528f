/** What is known about data: the questions that the planner asks and the pre-pass answers. */
@NullMarked
package dev.stepwise.core.stats;

import org.jspecify.annotations.NullMarked;
