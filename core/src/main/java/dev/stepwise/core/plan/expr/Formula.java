package dev.stepwise.core.plan.expr;

import java.util.List;
import java.util.Optional;

/** What the planner can read from the template of an {@link Operator.OfSpark}, given its arguments. */
public interface Formula {
    Optional<Difference> difference(List<Expression> arguments);

    /** About how many elements the list has, where that can be computed without making a long list. */
    Optional<Expression> listLength(List<Expression> arguments);

    static Optional<Formula> of(Expression value) {
        return value instanceof Expression.Apply apply
                        && apply.operator() instanceof Operator.OfSpark own
                        && own.template() instanceof Formula formula
                ? Optional.of(formula)
                : Optional.empty();
    }
}
