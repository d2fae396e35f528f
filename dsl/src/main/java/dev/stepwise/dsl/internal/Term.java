package dev.stepwise.dsl.internal;

import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.dsl.expr.Kind;

/**
 * The content of a typed expression.
 *
 * @param columnKind its kind as a column of a later step, which differs only for a group key
 */
public record Term(Expression expression, Kind kind, Kind columnKind) {}
