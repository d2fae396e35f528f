package dev.stepwise.core.plan.expr;

import dev.stepwise.core.plan.type.Type;

/** A column of a plan. Two slots are the same column only if they are the same object; names may repeat. */
public final class Slot {
    private final String name;
    private final Type type;

    public Slot(String name, Type type) {
        this.name = name;
        this.type = type;
    }

    public String name() {
        return name;
    }

    public Type type() {
        return type;
    }

    public Slot twin() {
        return new Slot(name, type);
    }

    public Expression ref() {
        return new Expression.Ref(this);
    }

    @Override
    public String toString() {
        return name;
    }
}
