/** Immutable expression trees. */
@Internal
@NullMarked
package dev.stepwise.core.plan.expr;

import dev.stepwise.core.Internal;
import org.jspecify.annotations.NullMarked;
