/** Immutable expression trees. */
@NullMarked
package dev.stepwise.core.plan.expr;

import org.jspecify.annotations.NullMarked;
