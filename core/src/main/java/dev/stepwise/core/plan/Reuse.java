package dev.stepwise.core.plan;

import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Expressions;
import dev.stepwise.core.plan.expr.Slot;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Reads a part of the plan that other steps may read too, under slots of its own. The part is no input: its slots are a scope
 * apart, and it is planned and compiled once however often it is read.
 */
public final class Reuse extends Step {
    private final Step part;

    /** The slots stand for the part's columns, by position. The part must not be correlated. */
    public Reuse(Label label, Step part, List<Slot> output) {
        super(label, List.of(), output, List.of());
        this.part = part;
    }

    public Step part() {
        return part;
    }

    /** Whether Spark computes the part once too. Any other it copies for each reader. */
    public boolean isMaterialized() {
        return part instanceof Materialize;
    }

    public Reuse withPart(Step other) {
        return other.equals(part) ? this : new Reuse(label(), other, output());
    }

    @Override
    public List<Step> children() {
        return List.of(part);
    }

    @Override
    public Map<Slot, Expression> definitionsIn(Step source) {
        return Plans.pair(output(), Expressions.refs(part.output()));
    }

    @Override
    public Set<Slot> filterable() {
        return isMaterialized() ? Set.of() : outputSet();
    }

    @Override
    public <R> R accept(Visitor<R> visitor) {
        return visitor.reuse(this);
    }

    @Override
    public Step map(Mapper m) {
        return new Reuse(m.label().apply(label()), part, m.slots(output()));
    }
}
