package dev.stepwise.core.planner.decide;

import dev.stepwise.core.decision.Reason;
import dev.stepwise.core.plan.Join;
import dev.stepwise.core.plan.Join.Side;
import dev.stepwise.core.plan.Quantities;
import dev.stepwise.core.plan.Setting;
import dev.stepwise.core.plan.Settings;
import dev.stepwise.core.planner.estimate.JoinEstimates;
import java.util.Comparator;
import java.util.Optional;
import java.util.stream.Stream;

/** Sets a shuffled join's skew options so that a hot key which the sample or an earlier run found is really split. */
final class SkewHandling {
    private static final double SMALLEST_WORTH_SPLITTING = 8 << 20;

    /** Rows of one key compress far better than the rest, and AQE sees only compressed bytes. */
    private static final double HOT_COMPRESSION = 16;

    private static final double SMALLEST_PIECE = 64 << 10;
    private static final int MOST_ADDED_PARTITIONS = 200;

    private record Hot(Side side, double share, double bytes) {}

    private SkewHandling() {}

    /** On top of the decision about the shuffle's size. */
    static Decision decide(Join join, Settings shuffle, Sizes sizes) {
        int cores = sizes.environment().cores();
        Optional<Hot> hottest = Stream.of(Side.values())
                .flatMap(side -> hot(join, side, sizes).stream())
                .filter(hot -> hot.bytes() >= SMALLEST_WORTH_SPLITTING && hot.share() >= 0.5 / cores)
                .max(Comparator.comparingDouble(Hot::bytes));
        if (hottest.isEmpty() || join.label().tuning().is(Setting.SKEW, false)) {
            return Decision.NONE;
        }
        Hot hot = hottest.get();
        String found = "one key holds " + Quantities.percent(hot.share()) + " of the " + hot.side() + " side";
        if (join.kind() == Join.Kind.FULL || (hot.side() == Side.RIGHT && join.kind() != Join.Kind.INNER)) {
            return Decision.of(
                    Settings.NONE, Reason.Kind.SKEW, found + ", which AQE cannot split in this kind of join");
        }
        long piece = (long) Math.max(
                SMALLEST_PIECE,
                Math.min(
                        (double) sizes.environment().advisorySize(),
                        hot.bytes() / HOT_COMPRESSION / Math.max(2, 2 * cores * hot.share())));
        // A partition counts as skewed against the median, so the others must be small beside it.
        int enough =
                (int) Math.min(MOST_ADDED_PARTITIONS, Math.ceil(2 * HOT_COMPRESSION * (1 - hot.share()) / hot.share()));
        Settings settings = Settings.NONE
                .with(Setting.SKEW, true)
                .with(Setting.SKEW_FACTOR, 2.0)
                .with(Setting.SKEW_THRESHOLD, piece)
                .with(Setting.ADVISORY_SIZE, piece)
                .with(
                        Setting.PARTITIONS,
                        Math.max(enough, shuffle.get(Setting.PARTITIONS).orElse(200)));
        return Decision.of(settings, Reason.Kind.SKEW, found + ", so its partition is split");
    }

    /** Of the side that has the most frequent key. */
    static double hotShare(Join join, Sizes sizes) {
        return Stream.of(Side.values())
                .flatMap(side -> hot(join, side, sizes).stream())
                .mapToDouble(Hot::share)
                .max()
                .orElse(0);
    }

    private static Optional<Hot> hot(Join join, Side side, Sizes sizes) {
        double sampled = new JoinEstimates(sizes.estimator(), join)
                .keys(side)
                .map(keys -> Math.max(
                        keys.hotShares().stream().findFirst().orElse(0.0),
                        join.shufflesNulls(side) ? keys.nullShare() : 0))
                .orElse(0.0);
        double share = Math.max(sampled, sizes.estimator().measuredSkew(join, side));
        return sizes.of(join.input(side)).map(size -> new Hot(side, share, share * size.expected()));
    }
}
