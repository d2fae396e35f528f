/** The pre-pass: measures sources, cheapest evidence first, and only when the planner asks. */
@NullMarked
package dev.stepwise.core.profile;

import org.jspecify.annotations.NullMarked;
