package dev.stepwise.core.planner.decide;

import static java.util.Objects.requireNonNull;

import dev.stepwise.core.plan.Join;
import dev.stepwise.core.plan.Scan;
import dev.stepwise.core.plan.Settings;
import dev.stepwise.core.plan.Step;
import dev.stepwise.core.planner.cost.Distribution;
import dev.stepwise.core.planner.cost.Distributions;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/** Finds the steps that share a shuffle: Spark does not shuffle again rows that already lie by the right key. */
final class SharedShuffles {
    private final List<List<Step>> groups = new ArrayList<>();
    private final Set<Step> reused = new HashSet<>();
    private final Set<Step> reuses = new HashSet<>();

    SharedShuffles(List<Step> steps, Function<Join, Settings> settings, Function<Scan, List<Integer>> buckets) {
        Map<Step, Optional<Distribution>> known = new HashMap<>();
        Distributions distributions = new Distributions(input -> requireNonNull(known.get(input)), settings, buckets);
        for (Step step : steps) {
            known.put(step, distributions.of(step));
            distributions.reusedBy(step).forEach(distribution -> share(distribution.owner(), step));
        }
    }

    /** Each has two or more steps, earliest first. */
    List<List<Step>> groups() {
        return groups;
    }

    /** The step, and those that share its shuffle. */
    List<Step> groupOf(Step step) {
        return groups.stream().filter(group -> group.contains(step)).findFirst().orElse(List.of(step));
    }

    /** Whether a later step relies on this one's partitioning. */
    boolean isReused(Step step) {
        return reused.contains(step);
    }

    /** Whether an input of this step arrives already partitioned. */
    boolean reuses(Step step) {
        return reuses.contains(step);
    }

    private void share(Step owner, Step later) {
        reused.add(owner);
        reuses.add(later);
        if (owner instanceof Scan) {
            return;
        }
        Set<Step> merged = new LinkedHashSet<>();
        groups.removeIf(other -> (other.contains(owner) || other.contains(later)) && merged.addAll(other));
        merged.addAll(List.of(owner, later));
        groups.add(List.copyOf(merged));
    }
}
