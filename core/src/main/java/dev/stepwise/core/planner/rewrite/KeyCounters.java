package dev.stepwise.core.planner.rewrite;

import static java.util.stream.Collectors.joining;

import dev.stepwise.core.decision.Rewrite;
import dev.stepwise.core.plan.Aggregate;
import dev.stepwise.core.plan.Filter;
import dev.stepwise.core.plan.Join;
import dev.stepwise.core.plan.Label;
import dev.stepwise.core.plan.Output;
import dev.stepwise.core.plan.Project;
import dev.stepwise.core.plan.Step;
import dev.stepwise.core.plan.expr.Aggregation;
import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Expressions;
import dev.stepwise.core.plan.expr.Operator;
import dev.stepwise.core.plan.expr.Scalar;
import dev.stepwise.core.plan.expr.Slot;
import dev.stepwise.core.plan.type.Type.Atom;
import java.util.List;

/**
 * Finds the values of a key that repeat. Sixteen neighbouring numbers share one group, with a counter of two bits for each, so that dense ids make
 * few groups. A key that is no single integer stands for its hash. A value may be taken to repeat although it does not, but never the reverse.
 */
record KeyCounters(List<Expression> key) {
    private static final int BITS_OF_A_BLOCK = 4;
    private static final long FULL_COUNTER = 3;

    // The columns of a block.
    private static final int BLOCK = 0;
    private static final int SEEN = 1;
    private static final int COUNTED = 2;
    private static final int ROWS = 3;

    /** A row for each block in which a value repeats: the block, the counters' lowest bits, the counters, and the rows. */
    Step repeated(Label label, Step rows) {
        Step blocks = new Aggregate(
                label,
                rows,
                List.of(Output.of("block", block())),
                List.of(
                        Output.of("seen", Aggregation.BIT_OR.of(Atom.LONG, counter(1))),
                        Output.of("counted", Aggregation.TRY_SUM.of(Atom.LONG, counter(1))),
                        Output.of("rows", Aggregation.COUNT.of(Atom.LONG))));
        return new Filter(
                label.part("found")
                        .rewritten(
                                Rewrite.Kind.REPEATED_KEYS_APART,
                                "they are found on "
                                        + Expressions.slots(key).stream()
                                                .map(Slot::name)
                                                .collect(joining(", ")) + " alone"),
                blocks,
                repeats(blocks).gt(Expressions.literal(0)));
    }

    private static Expression repeats(Step blocks) {
        return Scalar.MINUS.of(
                Atom.LONG,
                blocks.output().get(ROWS).ref(),
                Bitmaps.count(blocks.output().get(SEEN).ref()));
    }

    /** The rows whose key may repeat, by a semi join with those blocks, or the others by an anti join. */
    Join joined(Label label, Join.Kind kind, Step rows, Step blocks) {
        Slot block = blocks.output().get(BLOCK);
        // With more repeats a counter may have run over into the next, so all of the block's values count as repeated.
        Output counters = Output.of(
                "repeats",
                Expressions.choose(
                        repeats(blocks).le(Expressions.literal(FULL_COUNTER)),
                        Scalar.MINUS.of(
                                Atom.LONG,
                                blocks.output().get(COUNTED).ref(),
                                blocks.output().get(SEEN).ref()),
                        Expressions.literal(-1)));
        Expression own = Scalar.BIT_AND.of(Atom.LONG, counters.ref(), counter(FULL_COUNTER));
        return new Join(
                label,
                kind,
                rows,
                new Project(label.helper(), blocks, List.of(new Output(block, block.ref()), counters)),
                block().eq(block.ref()).and(own.eq(Expressions.literal(0)).not()));
    }

    private Expression block() {
        return Scalar.SHIFT_RIGHT.of(Atom.LONG, number(), Expressions.intLiteral(BITS_OF_A_BLOCK));
    }

    /** The value, at the place of the row's counter. */
    private Expression counter(long value) {
        Expression place = Scalar.CAST.of(
                Atom.INT, Scalar.BIT_AND.of(Atom.LONG, number(), Expressions.literal((1 << BITS_OF_A_BLOCK) - 1)));
        return Scalar.SHIFT_LEFT.of(
                Atom.LONG,
                Expressions.literal(value),
                Scalar.SHIFT_LEFT.of(Atom.INT, place, Expressions.intLiteral(1)));
    }

    private Expression number() {
        return key.size() == 1 && key.get(0).type().isInteger()
                ? Scalar.COALESCE.of(Atom.LONG, Expressions.fit(key.get(0), Atom.LONG, ""), Expressions.literal(0))
                : new Operator.KeyHash().of(Atom.LONG, key);
    }
}
