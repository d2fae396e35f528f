/** What is known about data: the questions that the planner asks and the pre-pass answers. */
@Internal
@NullMarked
package dev.stepwise.core.stats;

import dev.stepwise.core.Internal;
import org.jspecify.annotations.NullMarked;
