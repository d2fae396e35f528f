package dev.stepwise.core.planner.decide;

import dev.stepwise.core.decision.Evidence;
import dev.stepwise.core.decision.Reason;
import dev.stepwise.core.plan.Join;
import dev.stepwise.core.plan.Plans;
import dev.stepwise.core.plan.Quantities;
import dev.stepwise.core.plan.Restriction;
import dev.stepwise.core.plan.Setting;
import dev.stepwise.core.plan.Settings;
import dev.stepwise.core.planner.cluster.Environment;
import dev.stepwise.core.planner.cost.JoinMethod;
import dev.stepwise.core.planner.estimate.Size;
import dev.stepwise.core.stats.Count;
import java.util.List;

/** Turns the method by which a join was costed into its settings, and says why. */
record JoinStrategies(Sizes sizes) {
    private static final double LEAST_MEMORY_LIMIT = 32 << 20;

    Decision decide(Join join) {
        JoinMethod method = sizes.method(join);
        Settings chosen = Settings.NONE.with(Setting.JOIN, method.strategy());
        return switch (method.basis()) {
            case GIVEN -> given(join, chosen);
            case RESTRICTED -> Decision.NONE;
            case PROVEN, MEASURED ->
                method.strategy().isHash()
                        ? hash(join, method, chosen)
                        : keptStreaming(join, broadcast(join, method, chosen));
            case COUNTED ->
                because(
                        chosen,
                        built(join, method) + " was counted whole, and without AQE it cannot be measured again");
            case PRUNING ->
                because(
                        Settings.NONE,
                        "Spark broadcasts " + built(join, method)
                                + " by itself, and skips the partitions that it cannot match");
            case SPREAD -> because(chosen, "sorted runs pair up the rows of a large key fastest");
            case KEYLESS ->
                because(
                        Settings.NONE,
                        "no equality to shuffle by and no side known to be small, so Spark's choice stands");
            case UNKNOWN -> because(Settings.NONE, "no estimate for either side, so Spark's choice stands");
            case HARMFUL ->
                because(chosen, "a side is small on disk, so Spark would broadcast it, but too large in memory");
            case UNCERTAIN -> adaptive(join, chosen, "a side's size is uncertain, so it is judged once it is shuffled");
            case LARGE ->
                adaptive(join, chosen, "no side is known to fit in memory, so the join sorts unless one proves small");
        };
    }

    private Decision given(Join join, Settings chosen) {
        // A limit can be kept only where a side can be measured.
        boolean measures = sizes.environment().adaptive() && !join.keyPairs().isEmpty();
        return new Decision(
                join.label()
                        .tuning()
                        .only(setting -> setting.equals(Setting.MEMORY_LIMIT) && measures)
                        .overriddenBy(chosen),
                List.of());
    }

    private Decision broadcast(Join join, JoinMethod method, Settings chosen) {
        Environment environment = sizes.environment();
        Size size = size(join, method);
        if (method.basis() == JoinMethod.Basis.MEASURED) {
            return because(
                    chosen.with(Setting.MEMORY_LIMIT, (long)
                            Math.min(environment.broadcastLimit(), Math.max(LEAST_MEMORY_LIMIT, size.high() * 3))),
                    built(join, method) + " is small according to "
                            + size.rows().evidence() + "; it is measured first, while the other side waits");
        }
        // What is larger than Spark's own broadcasts must find room beside those of other queries.
        // A smaller side is looked at again only if it can have grown.
        boolean reserves = environment.extension()
                && !join.keyPairs().isEmpty()
                && (mayGrow(join, method)
                        || (size.atMost() > (double) environment.broadcastThreshold()
                                && !sizes.sparkPrunesBy(join, Join.Side.builtBy(method.strategy()))));
        return because(
                reserves ? chosen.with(Setting.RESERVE, (long) size.atMost()) : chosen,
                built(join, method) + " is small, and cannot exceed " + Quantities.bytes(size.atMost()));
    }

    private static Decision keptStreaming(Join join, Decision broadcast) {
        return join.label().isRestrictedBy(Restriction.LATE_EVALUATION)
                        && broadcast.settings().isConditional()
                ? broadcast.and(new Decision(Settings.NONE.with(Setting.UNLESS_SPARK_BROADCASTS, true), List.of()))
                : broadcast;
    }

    private Decision hash(Join join, JoinMethod method, Settings chosen) {
        String reason = "neither side is worth broadcasting; hashing " + built(join, method) + " saves sorting both";
        return method.basis() == JoinMethod.Basis.PROVEN
                        && !(sizes.environment().adaptive() && mayGrow(join, method))
                ? because(chosen, reason)
                : because(
                        chosen.with(
                                Setting.MEMORY_LIMIT, (long) sizes.environment().hashLimit()),
                        reason + ", if it proves to fit");
    }

    /** A typed query is planned once, and its Dataset may run long after its tables were counted. SQL is planned for each action. */
    private boolean mayGrow(Join join, JoinMethod method) {
        return sizes.environment().extension()
                && !sizes.environment().filtersAreSettled()
                && Plans.scans(join.input(Join.Side.builtBy(method.strategy()))).stream()
                        .anyMatch(
                                scan -> sizes.estimator().traits(scan).storage().mayGrow());
    }

    private Decision adaptive(Join join, Settings chosen, String reason) {
        Environment environment = sizes.environment();
        if (!environment.adaptive()) {
            return because(
                    Settings.NONE,
                    "no side is known to fit in memory and none can be measured, so Spark's choice stands");
        }
        // Broadcasting a side costs more than it saves where the other is smaller still.
        double smaller = join.inputs().stream()
                .mapToDouble(input -> sizes.of(input).map(Size::high).orElse(Count.UNBOUNDED))
                .min()
                .orElseThrow();
        double threshold = Math.min(environment.broadcastLimit() / 4, smaller * 2);
        return because(
                threshold > (double) environment.broadcastThreshold() && environment.broadcastThreshold() >= 0
                        ? chosen.with(Setting.BROADCAST_THRESHOLD, (long) threshold)
                        : chosen,
                reason);
    }

    private Size size(Join join, JoinMethod method) {
        return sizes.of(join.input(Join.Side.builtBy(method.strategy()))).orElseThrow();
    }

    private String built(Join join, JoinMethod method) {
        Size size = size(join, method);
        return "the " + Join.Side.builtBy(method.strategy()) + " side (" + size
                + (size.rows().evidence() == Evidence.GUESS ? ", by a guess)" : ")");
    }

    private static Decision because(Settings settings, String words) {
        return Decision.of(settings, Reason.Kind.JOIN_STRATEGY, words);
    }
}
