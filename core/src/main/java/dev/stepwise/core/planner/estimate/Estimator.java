package dev.stepwise.core.planner.estimate;

import dev.stepwise.core.plan.Aggregate;
import dev.stepwise.core.plan.Explode;
import dev.stepwise.core.plan.Join;
import dev.stepwise.core.plan.Output;
import dev.stepwise.core.plan.Plans;
import dev.stepwise.core.plan.Project;
import dev.stepwise.core.plan.Scan;
import dev.stepwise.core.plan.Step;
import dev.stepwise.core.plan.Union;
import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Operator;
import dev.stepwise.core.plan.expr.Slot;
import dev.stepwise.core.plan.type.Type;
import dev.stepwise.core.stats.Count;
import dev.stepwise.core.stats.KeyStats;
import dev.stepwise.core.stats.Profile;
import dev.stepwise.core.stats.SourceProfile;
import dev.stepwise.core.stats.Width;
import java.util.Collection;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;

/** Estimates any step of any plan over the profiled sources, remembering each answer. Empty means unknown. */
public final class Estimator {
    /** A row's null bits, and its entry in a hash table or its pointer in a sort. */
    public static final int ROW_BYTES = 24;

    private static final double PROVED_WRONG = 2;
    private static final int CELL_BYTES = 8;
    private static final int PADDING_BYTES = 4;

    private final Profile profile;
    private final IdentityHashMap<Step, Optional<Count>> rows = new IdentityHashMap<>();
    private final IdentityHashMap<Step, Map<List<Expression>, Optional<KeyStats>>> keys = new IdentityHashMap<>();
    private final IdentityHashMap<Step, Map<Slot, Width>> widths = new IdentityHashMap<>();
    private final IdentityHashMap<Scan, SourceProfile> sources = new IdentityHashMap<>();

    private final Map<Origin, Optional<Double>> changes = new HashMap<>();

    public Estimator(Profile profile) {
        this.profile = profile;
    }

    public SourceProfile source(Scan scan) {
        return sources.computeIfAbsent(scan, profile::of);
    }

    public Optional<Count> rows(Step step) {
        return remembered(rows, step, () -> corrected(step, new RowEstimates(this).of(step)));
    }

    /** An estimate that was about right stays, so that a good plan is not traded for one of which less is known. */
    private Optional<Count> corrected(Step step, Optional<Count> estimate) {
        if (estimate.filter(rows -> rows.evidence() == Count.Evidence.METADATA).isPresent()) {
            return estimate;
        }
        return profile.measuredRows(step)
                .filter(measured ->
                        estimate.filter(rows -> wasRight(rows, measured)).isEmpty())
                .map(measured -> new Count(
                        measured,
                        measured * PROVED_WRONG,
                        estimate.map(Count::atMost).orElse(Count.UNBOUNDED),
                        Count.Evidence.HISTORY))
                .or(() -> estimate);
    }

    private static boolean wasRight(Count estimate, double measured) {
        double ratio = (estimate.expected() + 1) / (measured + 1);
        return estimate.evidence() != Count.Evidence.GUESS && ratio < PROVED_WRONG && ratio > 1 / PROVED_WRONG;
    }

    /** The share of a join's input that went to one partition beyond the usual, when it last ran; 0 if that is unknown. */
    public double measuredSkew(Join join, Join.Side side) {
        return profile.measuredSkew(join.input(side), join.keys(side));
    }

    /** Of expressions over the step's output. */
    public Optional<KeyStats> keys(Step step, List<Expression> key) {
        List<Expression> parts =
                key.stream().filter(part -> !part.slots().isEmpty()).distinct().toList();
        return remembered(
                keys.computeIfAbsent(step, s -> new HashMap<>()),
                parts,
                () -> parts.isEmpty() ? Optional.of(KeyStats.even(1, 1)) : new KeyEstimates(this).of(step, parts));
    }

    /** The share of the rows whose key differs from that of the row before, in the order of their source. */
    public Optional<Double> changes(Step step, List<Expression> key) {
        return Origin.of(step, key)
                .flatMap(origin -> remembered(
                        changes, origin, () -> source(origin.scan()).changes(origin.expressions(), origin.filters())));
    }

    /** Of the step's output, with these columns alone. */
    public Optional<Size> size(Step step, Collection<Slot> columns) {
        return rows(step).map(count -> {
            double fixed = ROW_BYTES;
            double average = 0;
            double atMost = 0;
            for (Slot column : columns) {
                Width width = width(step, column);
                boolean wideDecimal = column.type() instanceof Type.Decimal decimal && decimal.precision() > 18;
                fixed += CELL_BYTES + (wideDecimal ? 16 : Width.isText(column.type()) ? PADDING_BYTES : 0);
                average += width.average();
                atMost += width.totalAtMost();
            }
            return new Size(count, fixed + average, count.atMost() * (fixed + PADDING_BYTES * columns.size()) + atMost);
        });
    }

    public Width width(Step step, Slot column) {
        Width assumed = Width.assumed(column.type());
        return assumed.equals(Width.NONE)
                ? assumed
                : remembered(
                        widths.computeIfAbsent(step, s -> new HashMap<>()),
                        column,
                        () -> traceWidth(step, column).orElse(assumed));
    }

    private Optional<Width> traceWidth(Step step, Slot column) {
        Optional<Origin> scan = Origin.ofFilteredScan(step, List.of());
        if (scan.isPresent()) {
            return source(scan.get().scan()).width(column, scan.get().filters());
        }
        if (step instanceof Union union) {
            return union.inputs().stream()
                    .map(input -> width(input, input.output().get(union.output().indexOf(column))))
                    .reduce((a, b) -> new Width(Math.max(a.average(), b.average()), a.totalAtMost() + b.totalAtMost()));
        }
        List<Output> defined = step instanceof Project project
                ? project.columns()
                : step instanceof Aggregate aggregate ? Plans.concat(aggregate.keys(), aggregate.calls()) : List.of();
        Expression value = Output.definitions(defined).getOrDefault(column, column.ref());
        boolean repeats = step instanceof Join join
                ? join.kind().outputsRight()
                : step instanceof Explode
                        || (step instanceof Aggregate a && !a.groupingSets().isEmpty());
        return value.slots().stream()
                .filter(slot -> !Width.assumed(slot.type()).equals(Width.NONE))
                .flatMap(slot -> step.inputs().stream()
                        .filter(input -> input.output().contains(slot))
                        .map(input -> width(input, slot)))
                .reduce((a, b) -> new Width(a.average() + b.average(), Count.UNBOUNDED))
                .map(width -> (value instanceof Expression.Ref || value.is(Operator.Checked.class)) && !repeats
                        ? width
                        : new Width(width.average(), Count.UNBOUNDED));
    }

    /** Unlike {@code computeIfAbsent}, this lets the computation recurse. */
    private static <K, V> V remembered(Map<K, V> memory, K key, Supplier<V> compute) {
        V known = memory.get(key);
        if (known == null) {
            known = compute.get();
            memory.put(key, known);
        }
        return known;
    }

    /** Spark scales a file's size by the share of its columns that is read, and knows nothing of encodings. */
    public boolean sparkWouldBroadcast(Step side, Set<Slot> columns, long threshold) {
        double inferred = Plans.steps(side).stream()
                .filter(Scan.class::isInstance)
                .mapToDouble(scan -> source((Scan) scan).traits().sparkRows())
                .max()
                .orElse(0);
        return inferred * CELL_BYTES * (1 + columns.size()) <= (double) threshold;
    }
}
