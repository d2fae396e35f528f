package dev.stepwise.core.planner.rewrite;

import dev.stepwise.core.plan.Aggregate;
import dev.stepwise.core.plan.Filter;
import dev.stepwise.core.plan.Join;
import dev.stepwise.core.plan.Join.Kind;
import dev.stepwise.core.plan.Join.Side;
import dev.stepwise.core.plan.Label;
import dev.stepwise.core.plan.Output;
import dev.stepwise.core.plan.Step;
import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Expressions;
import dev.stepwise.core.plan.expr.Scalar;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Restates a join so that Spark can broadcast its small side, which it cannot while that side's unmatched rows must come
 * out. They are found in a branch of their own, from the keys of the large side.
 */
final class OneSidedJoin {
    private OneSidedJoin() {}

    /** Finding unmatched rows takes the keys alone, so nothing else may decide a match. */
    static boolean isPossible(Join join, Side large) {
        return (large == Side.LEFT || join.kind().outputsRight())
                && (!join.keepsUnmatched(large.other()) || join.residual().isEmpty());
    }

    /** The branches whose union is the join of {@code many} and {@code few}, which stand for its two inputs. */
    static List<Step> branches(Join join, Side large, Step many, Step few, Label label) {
        Kind kind = !join.kind().outputsRight() ? join.kind() : join.keepsUnmatched(large) ? Kind.LEFT : Kind.INNER;
        Step matched = new Join(label, kind, many, few, join.condition());
        return join.keepsUnmatched(large.other())
                ? List.of(matched, unmatched(join.keyPairs(), large, many, few, label.part("unmatched")))
                : List.of(matched);
    }

    private static Step unmatched(List<Join.KeyPair> pairs, Side large, Step many, Step few, Label label) {
        Join.KeyPair first = pairs.get(0);
        if (pairs.size() == 1
                && !first.nullSafe()
                && Bitmaps.canHold(first.left().type())) {
            Output word = Output.of(Bitmaps.word(first.of(large)));
            Output bits = Output.of(Bitmaps.marked(first.of(large)));
            Expression key = first.of(large.other());
            Step present = new Aggregate(label.helper(), many, List.of(word), List.of(bits));
            return new Filter(
                    label.helper(),
                    new Join(
                            label,
                            Kind.LEFT,
                            few,
                            present,
                            Expressions.test(
                                    Scalar.EQ, Bitmaps.word(key), word.slot().ref())),
                    Bitmaps.lacks(bits.slot().ref(), key));
        }
        List<Output> present =
                pairs.stream().map(pair -> Output.of(pair.of(large))).toList();
        Expression matched = Expressions.and(IntStream.range(0, pairs.size())
                .mapToObj(i -> Expressions.test(
                        pairs.get(i).nullSafe() ? Scalar.EQ_NULL_SAFE : Scalar.EQ,
                        pairs.get(i).of(large.other()),
                        present.get(i).slot().ref()))
                .toList());
        return new Join(label, Kind.ANTI, few, new Aggregate(label.helper(), many, present, List.of()), matched);
    }
}
