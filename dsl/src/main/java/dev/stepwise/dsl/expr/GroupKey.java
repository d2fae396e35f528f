package dev.stepwise.dsl.expr;

import dev.stepwise.core.Internal;
import dev.stepwise.core.plan.expr.Operator;
import dev.stepwise.dsl.internal.Cell;
import dev.stepwise.dsl.internal.Internals;
import dev.stepwise.dsl.internal.Term;
import dev.stepwise.dsl.phase.Grouped;
import dev.stepwise.dsl.phase.PerRow;

/**
 * A group key. It can only be put out or compared, since {@code key(day).year()} would group by day and show years; write
 * {@code key(day.year())}.
 */
public abstract class GroupKey<T, R, RO, S, B> extends Value<T, T, Grouped, S, ValOpt<T, Grouped>, Val<T, Grouped>, B>
        implements RowKind<T, Grouped, Is<? super R>, Is<? super RO>> {
    GroupKey(Operator.Grouping grouping, Cell value) {
        super(new Term(grouping.of(value.value().type(), value.value()), Kind.VAL, value.kind()));
    }

    /** A key that is never null. */
    public static final class NonNull<T, R, RO> extends GroupKey<T, R, RO, Val<T, Grouped>, Bool<Grouped>>
            implements Required<T, Grouped> {
        /** @hidden */
        @Internal
        public NonNull(RowKind<T, PerRow, Is<? super R>, Is<? super RO>> value) {
            super(Operator.Grouping.KEY, Internals.cellOf(value));
        }
    }

    /** A key that may be null. */
    public static final class Opt<T, RO> extends GroupKey<T, RO, RO, ValOpt<T, Grouped>, BoolOpt<Grouped>> {
        /** @hidden */
        @Internal
        public Opt(Operator.Grouping grouping, RowKind<T, PerRow, ?, Is<? super RO>> value) {
            super(grouping, Internals.cellOf(value));
        }
    }
}
