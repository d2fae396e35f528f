package dev.stepwise.core.planner.decide;

import dev.stepwise.core.plan.Hold;
import dev.stepwise.core.plan.Join;
import dev.stepwise.core.plan.Join.Side;
import dev.stepwise.core.plan.JoinStrategy;
import dev.stepwise.core.plan.Quantities;
import dev.stepwise.core.plan.Setting;
import dev.stepwise.core.plan.Settings;
import dev.stepwise.core.planner.Environment;
import dev.stepwise.core.planner.estimate.Size;
import dev.stepwise.core.stats.Count;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** Chooses the strategy of each join of one query, keeping account of the memory that its broadcasts take. */
final class JoinStrategies {
    private static final double LEAST_MEMORY_LIMIT = 32 << 20;

    private record Build(Side side, Size size) {
        @Override
        public String toString() {
            return "the " + side + " side (" + size + ")";
        }
    }

    private final Sizes sizes;
    private final Environment environment;
    private double broadcastBudget;

    JoinStrategies(Sizes sizes) {
        this.sizes = sizes;
        this.environment = sizes.environment();
        this.broadcastBudget = environment.broadcastBudget();
    }

    Decision decide(Join join) {
        Settings tuning = join.label().tuning();
        if (tuning.has(Setting.JOIN) || tuning.has(Setting.BROADCAST_THRESHOLD)) {
            JoinStrategy strategy = tuning.strategy().orElse(JoinStrategy.ADAPTIVE);
            if (strategy.isBroadcast()) {
                broadcastBudget -= sizes.of(join.input(strategy.side()))
                        .map(Size::expected)
                        .orElse(0.0);
            }
            // A limit can be kept only where a side can be measured.
            boolean measures = environment.adaptive() && !join.keyPairs().isEmpty();
            return new Decision(
                    tuning.only(setting -> setting.equals(Setting.MEMORY_LIMIT) && measures)
                            .with(Setting.JOIN, strategy),
                    List.of());
        }
        if (join.label().hold().filter(Hold::leavesAllToSpark).isPresent()) {
            return Decision.NONE;
        }
        if (join.spread().isPresent()) {
            return Decision.of(
                    Settings.NONE.with(Setting.JOIN, JoinStrategy.SORT_MERGE),
                    Reason.Kind.JOIN_STRATEGY,
                    "sorted runs pair up the rows of a large key fastest");
        }
        Optional<Build> smallest = smallest(join, JoinStrategy::broadcast);
        Optional<Decision> broadcast = smallest.flatMap(build -> broadcast(join, build));
        if (broadcast.isPresent()) {
            return broadcast.get();
        }
        if (join.keyPairs().isEmpty()) {
            return Decision.of(
                    Settings.NONE,
                    Reason.Kind.JOIN_STRATEGY,
                    "no equality to shuffle by and no side known to be small, so Spark's choice stands");
        }
        if (join.inputs().stream().allMatch(input -> sizes.of(input).isEmpty())) {
            return Decision.of(
                    Settings.NONE, Reason.Kind.JOIN_STRATEGY, "no estimate for either side, so Spark's choice stands");
        }
        Optional<Build> harmful = builds(join, JoinStrategy::broadcast)
                .filter(build -> sizes.sparkWouldBroadcast(join.input(build.side()))
                        && build.size().expected() > environment.broadcastLimit())
                .findFirst();
        if (harmful.isPresent()) {
            return Decision.of(
                    Settings.NONE.with(Setting.JOIN, JoinStrategy.SORT_MERGE),
                    Reason.Kind.JOIN_STRATEGY,
                    harmful.get() + " is small on disk, so Spark would broadcast it, but too large in memory");
        }
        boolean uncertain = join.inputs().stream()
                .map(sizes::of)
                .anyMatch(size -> size.filter(s -> s.rows().evidence() != Count.Evidence.GUESS)
                        .isEmpty());
        return smallest(join, JoinStrategy::hash)
                .filter(build -> !uncertain)
                .flatMap(this::hash)
                .orElseGet(() -> adaptive(join, uncertain));
    }

    private Stream<Build> builds(Join join, Function<Side, JoinStrategy> strategy) {
        return Stream.of(Side.RIGHT, Side.LEFT)
                .filter(side -> strategy.apply(side).canRun(join))
                .flatMap(side -> sizes.of(join.input(side)).map(size -> new Build(side, size)).stream());
    }

    private Optional<Build> smallest(Join join, Function<Side, JoinStrategy> strategy) {
        return builds(join, strategy)
                .min(Comparator.comparingDouble(build -> build.size().expected()));
    }

    private Optional<Decision> broadcast(Join join, Build build) {
        Size size = build.size();
        if (!Sizes.broadcastPays(size, sizes.of(join.input(build.side().other())), environment)
                || size.high() > broadcastBudget) {
            return Optional.empty();
        }
        Settings settings = Settings.NONE.with(Setting.JOIN, JoinStrategy.broadcast(build.side()));
        double limit = Math.min(environment.broadcastLimit(), broadcastBudget);
        boolean prunes = sizes.sparkPrunesBy(join, build.side());
        boolean reserves = environment.extension() && !join.keyPairs().isEmpty();
        double free = (double) environment.broadcastThreshold();
        if (size.atMost() <= limit && (reserves || prunes || size.high() <= free)) {
            broadcastBudget -= Math.min(size.atMost(), size.high() * 2);
            // What is larger than Spark's own broadcasts must find room beside those of other queries.
            return Optional.of(Decision.of(
                    reserves && !prunes && size.atMost() > free
                            ? settings.with(Setting.RESERVE, (long) size.atMost())
                            : settings,
                    Reason.Kind.JOIN_STRATEGY,
                    build + " is small, and cannot exceed " + Quantities.bytes(size.atMost())));
        }
        if (prunes) {
            return Optional.of(Decision.of(
                    Settings.NONE,
                    Reason.Kind.JOIN_STRATEGY,
                    "Spark broadcasts " + build + " by itself, and skips the partitions that it cannot match"));
        }
        if (!environment.adaptive() || join.keyPairs().isEmpty()) {
            return Optional.empty();
        }
        double allowed = Math.min(limit, Math.max(LEAST_MEMORY_LIMIT, size.high() * 3));
        broadcastBudget -= Math.min(allowed, size.high() * 2);
        return Optional.of(Decision.of(
                settings.with(Setting.MEMORY_LIMIT, (long) allowed),
                Reason.Kind.JOIN_STRATEGY,
                build + " is small according to " + size.rows().evidence()
                        + "; it is measured first, while the other side waits"));
    }

    /** Spark measures only compressed partitions, of which any may hold nearly all of a side. So the whole side must fit one task. */
    private Optional<Decision> hash(Build build) {
        Settings settings = Settings.NONE.with(Setting.JOIN, JoinStrategy.hash(build.side()));
        String reason = "neither side is worth broadcasting; hashing " + build + " saves sorting both";
        if (build.size().atMost() <= environment.hashLimit()) {
            return Optional.of(Decision.of(settings, Reason.Kind.JOIN_STRATEGY, reason));
        }
        return environment.adaptive() && build.size().expected() <= environment.hashLimit()
                ? Optional.of(Decision.of(
                        settings.with(Setting.MEMORY_LIMIT, (long) environment.hashLimit()),
                        Reason.Kind.JOIN_STRATEGY,
                        reason + ", if it proves to fit"))
                : Optional.empty();
    }

    private Decision adaptive(Join join, boolean uncertain) {
        Settings settings = Settings.NONE.with(Setting.JOIN, JoinStrategy.ADAPTIVE);
        // Broadcasting a side costs more than it saves where the other is smaller still.
        double smaller = join.inputs().stream()
                .mapToDouble(input -> sizes.of(input).map(Size::high).orElse(Count.UNBOUNDED))
                .min()
                .orElseThrow();
        double threshold = Math.min(Math.min(environment.broadcastLimit() / 4, broadcastBudget), smaller * 2);
        if (environment.adaptive()
                && threshold > (double) environment.broadcastThreshold()
                && environment.broadcastThreshold() >= 0) {
            settings = settings.with(Setting.BROADCAST_THRESHOLD, (long) threshold);
        }
        return Decision.of(
                settings,
                Reason.Kind.JOIN_STRATEGY,
                uncertain
                        ? "a side's size is uncertain, so it is judged once it is shuffled"
                        : "no side is known to fit in memory, so the join sorts unless one proves small");
    }
}
