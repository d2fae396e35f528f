/** The pre-pass: measures sources, cheapest evidence first, and only when the planner asks. */
@Internal
@NullMarked
package dev.stepwise.core.profile;

import dev.stepwise.core.Internal;
import org.jspecify.annotations.NullMarked;
