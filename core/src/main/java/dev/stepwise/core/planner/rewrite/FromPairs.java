package dev.stepwise.core.planner.rewrite;

import dev.stepwise.core.plan.Aggregate;
import dev.stepwise.core.plan.Join;
import dev.stepwise.core.plan.Join.Side;
import dev.stepwise.core.plan.Output;
import dev.stepwise.core.plan.Step;
import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Expressions;
import dev.stepwise.core.plan.expr.Scalar;
import dev.stepwise.core.planner.property.Pushdown;
import java.util.List;
import java.util.stream.Stream;

/** Makes a join of any kind from its matching pairs, for the rewrites that can only find those. */
final class FromPairs {
    private FromPairs() {}

    /** Rows that agree in the columns which the condition reads must match alike, and each side is read again. */
    static boolean isPossible(Join join, RuleContext context) {
        return join.kind() == Join.Kind.INNER
                || (join.inputs().stream().allMatch(context.properties()::mayReadTwice)
                        && (context.properties()
                                        .isExact(
                                                Expressions.refs(
                                                        join.condition().slots()),
                                                join)
                                || Pushdown.seesGroupsWhole(join.condition())));
    }

    /** {@code pairs} has the columns of both sides. */
    static Step join(Join join, Step pairs) {
        return switch (join.kind()) {
            case INNER -> pairs;
            case SEMI, ANTI -> tested(join, join.kind(), Side.LEFT, pairs);
            case LEFT, FULL ->
                Branches.union(
                        join.label().helper(),
                        join.output(),
                        Stream.concat(
                                        Stream.of(pairs),
                                        Stream.of(Side.values())
                                                .filter(join::keepsUnmatched)
                                                .map(side -> tested(join, Join.Kind.ANTI, side, pairs)))
                                .toList());
        };
    }

    private static Step tested(Join join, Join.Kind kind, Side side, Step pairs) {
        Step rows = join.input(side);
        List<Expression> read = Expressions.refs(rows.output().stream()
                .filter(join.condition().slots()::contains)
                .toList());
        Step matched = Branches.detached(new Aggregate(
                join.label().part("matches of the " + side + " side"),
                pairs,
                read.stream().map(Output::of).toList(),
                List.of()));
        return new Join(
                join.label().part(kind == Join.Kind.ANTI ? "unmatched" : "matched"),
                kind,
                rows,
                matched,
                Expressions.pairwise(Scalar.EQ_NULL_SAFE, read, Expressions.refs(matched.output())));
    }
}
