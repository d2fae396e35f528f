package dev.stepwise.core.plan;

import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Slot;
import java.util.List;

/**
 * A semi join by Bloom filter: it keeps every row that the exact one would, and a few more. So it stands only below a join
 * that drops those.
 *
 * @param exact whose condition is nothing but equalities of keys of one type
 * @param capacity the number of keys that the filter is sized for
 */
public record Sieve(Join exact, long capacity) implements Step {
    /** The extension's function that tests a key. */
    public static final String TEST = "stepwise_might_contain";

    @Override
    public Label label() {
        return exact.label();
    }

    @Override
    public List<Step> inputs() {
        return exact.inputs();
    }

    @Override
    public List<Slot> output() {
        return exact.output();
    }

    @Override
    public List<Expression> expressions() {
        return exact.expressions();
    }

    @Override
    public Step map(Mapper m) {
        return new Sieve((Join) exact.map(m), capacity);
    }
}
