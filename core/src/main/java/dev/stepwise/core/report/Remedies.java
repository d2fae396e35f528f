package dev.stepwise.core.report;

import dev.stepwise.core.decision.JoinStrategy;
import dev.stepwise.core.plan.Aggregate;
import dev.stepwise.core.plan.Join;
import dev.stepwise.core.plan.Setting;
import dev.stepwise.core.plan.Settings;
import dev.stepwise.core.plan.Sorting;
import dev.stepwise.core.plan.Step;
import dev.stepwise.core.plan.Windowing;
import dev.stepwise.core.run.ShuffleRead;
import dev.stepwise.core.run.StepRun;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The tuning that would clearly have helped a step, going by what its run measured. */
record Remedies(Step step, StepRun run, List<StepRun> inputs, List<Flag> flags, int cores) {
    private static final long SMALL_SIDE = 16 << 20;
    private static final long LARGE_SIDE = 8 << 20;
    private static final int LOPSIDED = 5;
    private static final int MORE_PARTITIONS = 4;

    Optional<Settings> best() {
        if (run.shuffles().stream().allMatch(ShuffleRead::local)) {
            return Optional.empty();
        }
        return broadcast().or(this::split).or(this::moreTasks);
    }

    private Optional<Settings> broadcast() {
        if (!(step instanceof Join join)
                || run.ran().filter(JoinStrategy::isBroadcast).isPresent()) {
            return Optional.empty();
        }
        return Stream.of(Join.Side.RIGHT, Join.Side.LEFT)
                .filter(side -> join.canRunAs(side.broadcast()) && input(side).whole())
                .filter(side -> {
                    long own = input(side).bytes().orElse(Long.MAX_VALUE);
                    return own <= SMALL_SIDE
                            && input(side.other()).bytes().orElse(0) >= Math.max(LARGE_SIDE, own * LOPSIDED);
                })
                .map(side -> Settings.NONE.with(Setting.JOIN, side.broadcast()))
                .findFirst();
    }

    private StepRun input(Join.Side side) {
        return inputs.get(side == Join.Side.LEFT ? 0 : 1);
    }

    private Optional<Settings> split() {
        return run.shuffles().stream()
                .filter(shuffle -> has(Flag.Kind.SKEW) && shuffle.hotShare() > 0 && shuffle.split() == 0)
                .filter(shuffle -> step instanceof Join join
                        && join.kind() != Join.Kind.FULL
                        && (shuffle.input() == 0 || join.kind() == Join.Kind.INNER))
                .max(Comparator.comparingLong(ShuffleRead::largestBytes))
                .map(shuffle -> Math.max(1, Math.max(shuffle.medianBytes(), shuffle.largestBytes() / (2L * cores))))
                .map(piece -> strategy()
                        .with(Setting.ADVISORY_SIZE, piece)
                        .with(Setting.SKEW_FACTOR, 2.0)
                        .with(Setting.SKEW_THRESHOLD, piece)
                        .with(Setting.FORCE_SPLIT, true));
    }

    /** More partitions help nothing where one key has most of the rows, or there is no key. */
    private Optional<Settings> moreTasks() {
        boolean keyed = step instanceof Join
                || step instanceof Sorting
                || (step instanceof Aggregate aggregate && !aggregate.keys().isEmpty())
                || (step instanceof Windowing window && !window.partition().isEmpty());
        if (!keyed
                || !(has(Flag.Kind.ONE_TASK) || has(Flag.Kind.SPILL))
                || run.shuffles().stream().anyMatch(shuffle -> shuffle.hotShare() > 0)) {
            return Optional.empty();
        }
        int tasks = Math.max(2 * cores, run.shuffles().get(0).tasks() * MORE_PARTITIONS);
        return Optional.of(strategy().with(Setting.PARTITIONS, tasks).with(Setting.COALESCE, false));
    }

    /** So that the remedy can replace the user's own tuning. */
    private Settings strategy() {
        return step.label().tuning().only(Setting.JOIN::equals);
    }

    private boolean has(Flag.Kind kind) {
        return flags.stream().anyMatch(flag -> flag.kind() == kind);
    }
}
