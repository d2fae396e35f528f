package dev.stepwise.core.planner.rewrite;

import dev.stepwise.core.plan.Join;
import dev.stepwise.core.plan.Join.Kind;
import dev.stepwise.core.plan.Join.Side;
import dev.stepwise.core.plan.Label;
import dev.stepwise.core.plan.Step;
import java.util.List;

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
                ? List.of(
                        matched,
                        DistinctKeyJoin.filtered(Kind.ANTI, join.keyPairs(), large, many, few, label.part("unmatched")))
                : List.of(matched);
    }
}
