package dev.stepwise.core.stats;

import dev.stepwise.core.plan.Scan;
import dev.stepwise.core.plan.expr.Expression;
import java.util.List;

/** What a join asks of a source's rows: that their {@code key} is the {@code otherKey} of a row of another scan which passes its filters. */
public record Partner(List<Expression> key, Scan other, List<Expression> otherKey, List<Expression> otherFilters) {}
