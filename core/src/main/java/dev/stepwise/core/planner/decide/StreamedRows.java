package dev.stepwise.core.planner.decide;

import static java.util.stream.Collectors.toUnmodifiableSet;

import dev.stepwise.core.decision.JoinStrategy;
import dev.stepwise.core.decision.Reason;
import dev.stepwise.core.plan.Explode;
import dev.stepwise.core.plan.Join;
import dev.stepwise.core.plan.Materialize;
import dev.stepwise.core.plan.Plans;
import dev.stepwise.core.plan.Quantities;
import dev.stepwise.core.plan.Scan;
import dev.stepwise.core.plan.Setting;
import dev.stepwise.core.plan.Settings;
import dev.stepwise.core.plan.Step;
import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.planner.estimate.ScanTrace;
import dev.stepwise.core.stats.Count;
import java.util.List;
import java.util.Set;

/**
 * What can be done for the rows that stream through an explode or past a broadcast, where no shuffle balances or reduces them.
 *
 * @param unskipped the joins by whose keys no scan may skip
 */
record StreamedRows(Sizes sizes, Set<Step> unskipped) {
    /** A step that makes or tests fewer than this many rows for each that it reads is not worth a shuffle of its input. */
    private static final double GROWTH = 8;

    /** One task is through fewer rows before a further stage has started. */
    private static final double MANY_ROWS = 3e6;

    /** So many pairs are tested in the time that the steps above take for one row. */
    private static final double PAIRS_FOR_A_ROW = 16;

    private static final double ROWS_OF_A_ROW_GROUP = 2e6;

    /** A smaller table has too few pages to skip any. */
    private static final double LEAST_SKIPPED_ROWS = 200_000;

    private static final double LEAST_ROWS_OF_A_FILE = 20_000;
    private static final double MOST_MATCHED = 0.5;

    /** A native scan skips only in the first plan that runs its broadcast, so a subquery would no longer see that it shares a part with the query. */
    static StreamedRows in(List<Step> steps, Sizes sizes) {
        return new StreamedRows(
                sizes,
                steps.stream()
                        .filter(any -> sizes.environment().backend().isNative())
                        .flatMap(step -> step.subqueries().stream())
                        .flatMap(subquery -> Plans.steps(subquery).stream())
                        .filter(Materialize.class::isInstance)
                        .distinct()
                        .flatMap(part -> Plans.steps(part).stream())
                        .collect(toUnmodifiableSet()));
    }

    Decision of(Explode explode) {
        return repartitioned(explode, explode.input(), rows(explode), List.of());
    }

    Decision of(Join join, Decision strategy) {
        return strategy.settings()
                .strategy()
                .filter(JoinStrategy::isBroadcast)
                .map(broadcast -> Join.Side.builtBy(broadcast).other())
                .map(side -> {
                    double tested = join.keyPairs().isEmpty()
                            ? rows(join.left()) * rows(join.right())
                            : rows(join)
                                    / Math.max(
                                            1e-9,
                                            sizes.estimator().residual(join).expected());
                    double pairs = join.kind().outputsRight() ? tested / PAIRS_FOR_A_ROW : 0;
                    Decision repartitioned =
                            repartitioned(join, join.input(side), Math.max(pairs, rows(join)), join.keys(side));
                    return repartitioned.settings().isEmpty() ? skipping(join, side) : repartitioned;
                })
                .orElse(Decision.NONE);
    }

    private Decision repartitioned(Step step, Step input, double work, List<Expression> key) {
        int cores = sizes.environment().cores();
        boolean pays = work >= MANY_ROWS
                && work >= GROWTH * rows(input)
                && cores > 1
                && mayRepartition(step, input, sizes)
                && (tasks(input, sizes, 1) < cores
                        || (!key.isEmpty()
                                && sizes.estimator()
                                        .changes(input, key)
                                        .filter(share -> share < 0.5)
                                        .isPresent()));
        return !pays
                ? Decision.NONE
                : Decision.of(
                        Settings.NONE.with(Setting.REPARTITION, 2 * cores),
                        Reason.Kind.PARTITIONING,
                        "a few tasks would do the work of " + Quantities.count(work) + " rows, so the "
                                + Quantities.count(rows(input)) + " that go in are repartitioned first");
    }

    static boolean mayRepartition(Step step, Step input, Sizes sizes) {
        return isFree(step) && sizes.properties().exposure(input).deferred().isEmpty();
    }

    /** Unbounded where a shuffle has spread the rows. A source whose files are not known has {@code otherwise}. */
    static double tasks(Step rows, Sizes sizes, double otherwise) {
        if (rows instanceof Scan scan) {
            return Math.max(
                    sizes.estimator()
                            .source(scan)
                            .files()
                            .map(Integer::doubleValue)
                            .orElse(otherwise),
                    sizes.estimator().rows(scan).map(Count::expected).orElse(Double.NaN) / ROWS_OF_A_ROW_GROUP);
        }
        return sizes.streamed(rows).stream()
                .map(input -> tasks(input, sizes, otherwise))
                .reduce(Double::sum)
                .orElse(Count.UNBOUNDED);
    }

    private Decision skipping(Join join, Join.Side side) {
        boolean pays = sizes.environment().adaptive()
                && isFree(join)
                && !unskipped.contains(join)
                && !join.keyPairs().isEmpty()
                && (join.kind() == Join.Kind.INNER || join.kind() == Join.Kind.SEMI)
                && sizes.estimator().largestScan(join.input(side)) >= LEAST_SKIPPED_ROWS
                && rows(join.input(side.other())) <= Setting.MOST_SKIPPING_KEYS
                && join.keys(side).stream().anyMatch(key -> canSkipBy(join.input(side), key))
                && matchesFew(join, side);
        return !pays
                ? Decision.NONE
                : Decision.of(
                        Settings.NONE.with(Setting.SKIP_BY_KEYS, true),
                        Reason.Kind.JOIN_STRATEGY,
                        "most rows should find no match, so the scan skips any partitions and pages that lie outside the ranges of the broadcast keys");
    }

    /** Small files take longer to open than to read, so only their partitions are worth skipping. */
    private boolean canSkipBy(Step rows, Expression key) {
        return ScanTrace.ofFirstBranch(rows, List.of(key))
                .filter(trace ->
                        sizes.estimator().traits(trace.scan()).storage().takesKeys())
                .filter(trace -> sizes.estimator().readsPartitionColumn(trace)
                        || rows(trace.scan())
                                >= LEAST_ROWS_OF_A_FILE
                                        * sizes.estimator()
                                                .source(trace.scan())
                                                .files()
                                                .orElse(1))
                .isPresent();
    }

    /** Without a sample, a filter of the broadcast side must do as a sign of that. */
    private boolean matchesFew(Join join, Join.Side streamed) {
        Step table = join.input(streamed.other());
        return rows(join) < MOST_MATCHED * rows(join.input(streamed))
                || (sizes.estimator().keys(table, join.keys(streamed.other())).isEmpty()
                        && rows(table) < MOST_MATCHED * sizes.estimator().largestScan(table));
    }

    private static boolean isFree(Step step) {
        return step.label().mayBeSpread();
    }

    private double rows(Step step) {
        return sizes.estimator().rows(step).map(Count::expected).orElse(Double.NaN);
    }
}
