package dev.stepwise.dsl.expr;

import dev.stepwise.core.plan.expr.Operator;
import dev.stepwise.dsl.phase.Grouped;
import dev.stepwise.dsl.phase.PerRow;

/**
 * A group key. It can only be put out or compared, since {@code key(day).year()} would group by day and show years;
 * write {@code key(day.year())}.
 */
public abstract class GroupKey<T, R, RO, S, B> extends Value<T, Grouped, S, ValOpt<T, Grouped>, Val<T, Grouped>, B>
        implements RowKind<T, Grouped, R, RO> {
    private final Kind original;

    GroupKey(Operator.Grouping grouping, RowKind<T, PerRow, ?, ?> value) {
        super(grouping.of(value.expression().type(), value.expression()));
        this.original = value.rowKind();
    }

    @Override
    public final Kind kind() {
        return Kind.VAL;
    }

    @Override
    public final Kind rowKind() {
        return original;
    }

    /** A key that is never null. */
    public static final class NonNull<T, R, RO> extends GroupKey<T, R, RO, Val<T, Grouped>, Bool<Grouped>>
            implements Required<T, Grouped> {
        /** For Stepwise's own use. */
        public NonNull(RowKind<T, PerRow, R, RO> value) {
            super(Operator.Grouping.KEY, value);
        }
    }

    /** A key that may be null. */
    public static final class Opt<T, RO> extends GroupKey<T, RO, RO, ValOpt<T, Grouped>, BoolOpt<Grouped>> {
        /** For Stepwise's own use. */
        public Opt(Operator.Grouping grouping, RowKind<T, PerRow, ?, RO> value) {
            super(grouping, value);
        }
    }
}
