package dev.stepwise.core.profile;

import static java.util.Objects.requireNonNull;

import dev.stepwise.core.catalyst.writer.Interpreter;
import dev.stepwise.core.decision.Evidence;
import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Expressions;
import dev.stepwise.core.plan.expr.Operator;
import dev.stepwise.core.plan.expr.Scalar;
import dev.stepwise.core.plan.expr.Slot;
import dev.stepwise.core.plan.type.Type;
import dev.stepwise.core.spark.PlainValues;
import dev.stepwise.core.stats.Count;
import dev.stepwise.core.stats.KeyStats;
import dev.stepwise.core.stats.Positions;
import dev.stepwise.core.stats.Selectivity;
import dev.stepwise.core.stats.Width;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.jspecify.annotations.Nullable;

/** Answers questions from a sample, reading each column and evaluating each expression once. */
final class SampleStats {
    private static final double NEARLY_UNIQUE = 0.95;
    private static final int MOST_POSITIONS = 2048;
    private static final int FEW_RUNS = 3;

    /** {@code complete} says that every filter could be evaluated. */
    private record Passing(BitSet rows, boolean complete) {}

    /** What filters keep of a column by which the rows are stored, where that is too little for the runs to show, and the other filters. */
    private record Slice(Selectivity share, List<Expression> others) {}

    private final Map<List<Expression>, Optional<Slice>> slices = new HashMap<>();
    private final Dataset<Row> source;
    private final Sample sample;
    private final List<Slot> columns;
    private final SampleMemory memory;
    private final int size;
    private final Map<List<List<Expression>>, Optional<SampledColumn>> values = new HashMap<>();
    private final Map<List<List<Expression>>, Optional<SampledKey>> coded = new HashMap<>();
    private final Map<List<Expression>, Passing> passing = new HashMap<>();
    private final Map<List<List<Expression>>, Optional<KeyStats>> keys = new HashMap<>();

    SampleStats(Dataset<Row> source, Sample sample, List<Slot> columns, SampleMemory memory) {
        this.memory = memory;
        this.source = source;
        this.sample = sample;
        this.columns = columns;
        this.size = sample.runs().stream().mapToInt(Integer::intValue).sum();
    }

    /** Conditions that cannot be sampled, such as the user's own functions, are guessed at. */
    Selectivity selectivity(List<Expression> filters) {
        return slice(filters)
                .map(slice ->
                        slice.others().isEmpty() ? slice.share() : slice.share().and(selectivity(slice.others())))
                .orElseGet(() -> counted(filters));
    }

    private Optional<Slice> slice(List<Expression> filters) {
        if (!slices.containsKey(filters)) {
            slices.put(
                    filters,
                    filters.stream()
                            .filter(test -> test.slots().size() == 1 && !test.is(Scalar.IS_NOT_NULL))
                            .map(Expression::slots)
                            .distinct()
                            .flatMap(column -> slice(filters, column.iterator().next()).stream())
                            .findFirst());
        }
        return requireNonNull(slices.get(filters));
    }

    private Optional<Slice> slice(List<Expression> filters, Slot column) {
        Map<Boolean, List<Expression>> tests = filters.stream()
                .collect(Collectors.partitioningBy(test -> test.slots().equals(Set.of(column)) && !test.canExplode()));
        List<Expression> own = requireNonNull(tests.get(true));
        return values(column.ref(), List.of())
                .flatMap(values -> OrderedColumn.filledIn(sample, values))
                .filter(any -> passing(own).complete()
                        && (long) kept(own).cardinality() * sample.runs().size() <= (long) FEW_RUNS * size)
                .map(values -> new SampleStats(
                                source,
                                new FetchedSample(Map.of(columns.indexOf(column), values), List.of(values.size()), 1),
                                columns,
                                memory)
                        .counted(own)
                        .expected())
                .filter(share -> share > 0)
                .map(share -> new Slice(
                        new Selectivity(share, Math.min(1, 3 * share), Evidence.SAMPLE),
                        requireNonNull(tests.get(false))));
    }

    private Selectivity counted(List<Expression> filters) {
        BitSet kept = kept(filters);
        Selectivity measured = Selectivity.sampled(kept.cardinality(), variance(kept), size, sample.fraction() == 1);
        return passing(filters).complete() ? measured : measured.and(Selectivity.guessed(0.5));
    }

    /** Of the count of these rows, from how each run differs from the one before. */
    private double variance(BitSet rows) {
        double squares = 0;
        double before = Double.NaN;
        int start = 0;
        for (int length : sample.runs()) {
            double share = (double) rows.get(start, start + length).cardinality() / length;
            squares += start == 0 ? 0 : Math.pow((share - before) * length, 2);
            before = share;
            start += length;
        }
        return Math.max(rows.cardinality(), squares / 2);
    }

    Optional<Width> width(Slot column) {
        return values(column.ref(), List.of()).map(sampled -> new Width(sampled.averageLength(), Count.UNBOUNDED));
    }

    Optional<KeyStats> keys(List<Expression> key, List<Expression> filters) {
        Optional<Slice> slice = slice(filters).filter(any -> !canExplode(key));
        if (slice.isPresent()) {
            double rows =
                    size / sample.fraction() * selectivity(slice.get().others()).expected();
            return keys(key, slice.get().others())
                    .map(all -> all.resized(rows, rows * slice.get().share().expected()));
        }
        // A long key is mostly an id and what follows from it, and those columns need not be read.
        if (key.size() > 2) {
            Optional<KeyStats> ofId = Stream.concat(
                            key.stream().filter(part -> part.type().isInteger()).limit(1),
                            key.stream().limit(1))
                    .flatMap(id -> keys(List.of(id), filters).stream())
                    .filter(id -> id.domain() * sample.fraction() >= NEARLY_UNIQUE * size)
                    .findFirst();
            if (ofId.isPresent()) {
                return ofId.map(id -> KeyStats.even(id.distinct(), id.domain()));
            }
        }
        List<List<Expression>> question = List.of(key, filters);
        if (!keys.containsKey(question)) {
            Optional<KeyStats> stats = coded(key, filters).map(codes -> spread(codes, kept(filters)));
            keys.put(
                    question,
                    filters.isEmpty() || canExplode(key)
                            ? stats
                            : stats.flatMap(s -> keys(key, List.of()).map(s::within)));
        }
        return requireNonNull(keys.get(question));
    }

    /** Among these rows alone, if they are of this sample and few enough to make a difference. */
    Optional<KeyStats> keysAmong(KeyedRows some, List<Expression> key, List<Expression> filters) {
        if (some.rows().cardinality() > size / 2 || canExplode(key)) {
            return keys(key, filters);
        }
        return values(key, List.of())
                .filter(any -> some.sample().equals(sample))
                .map(parts -> {
                    SampledKey codes = new SampledKey(parts, some.rows());
                    BitSet kept = (BitSet) some.rows().clone();
                    kept.and(kept(filters));
                    return spread(codes, kept).within(spread(codes, some.rows()));
                });
    }

    private KeyStats spread(SampledKey key, BitSet rows) {
        return Frequencies.of(sample, key, rows, PlainValues::hash);
    }

    Optional<Double> changes(List<Expression> key, List<Expression> filters) {
        return coded(key, filters).map(codes -> codes.changes(kept(filters)));
    }

    Optional<Positions> positions(List<Expression> numbers, List<Expression> filters) {
        int[] rows = kept(filters).stream().toArray();
        int count = Math.min(MOST_POSITIONS, rows.length);
        return values(numbers, filters)
                .filter(any -> count > 0)
                .map(parts -> new Positions(parts.stream()
                        .map(part -> IntStream.range(0, count)
                                .mapToObj(i -> part.position(rows[(int) ((long) i * rows.length / count)]))
                                .toList())
                        .toList()));
    }

    /** Empty unless every filter can be evaluated, and the key on every row. */
    Optional<KeyedRows> keyedRows(List<Expression> key, List<Expression> filters) {
        return passing(filters).complete() && !canExplode(key)
                ? coded(key, filters).map(codes -> new KeyedRows(sample, codes, kept(filters)))
                : Optional.empty();
    }

    private static boolean canExplode(List<Expression> key) {
        return key.stream().anyMatch(Expression::canExplode);
    }

    /**
     * The filters that a key's values are computed behind. A cheap key is computed for all rows, since a join's estimate needs its number of
     * values in the whole table, and a row on which it fails only gets a null.
     */
    private static List<Expression> guards(List<Expression> key, List<Expression> filters) {
        return canExplode(key) ? filters : List.of();
    }

    private Optional<SampledKey> coded(List<Expression> key, List<Expression> filters) {
        return coded.computeIfAbsent(
                List.of(key, guards(key, filters)),
                any -> values(key, filters)
                        .flatMap(parts -> memory.keeping(account -> {
                            SampledKey codes = new SampledKey(parts, kept(List.of()));
                            account.accept(codes.bytes());
                            return Optional.of(codes);
                        })));
    }

    private BitSet kept(List<Expression> filters) {
        return passing(filters).rows();
    }

    /** Each filter is evaluated only on the rows that those before it keep. */
    private Passing passing(List<Expression> filters) {
        if (filters.isEmpty()) {
            BitSet all = new BitSet();
            all.set(0, size);
            return new Passing(all, true);
        }
        if (!passing.containsKey(filters)) {
            Passing before = passing(filters.subList(0, filters.size() - 1));
            Optional<BitSet> rows = evaluated(
                    filters.get(filters.size() - 1),
                    before,
                    (inputs, results) -> inputs.where(before.rows(), code -> Objects.equals(results.get(code), true)));
            passing.put(filters, new Passing(rows.orElse(before.rows()), before.complete() && rows.isPresent()));
        }
        return requireNonNull(passing.get(filters));
    }

    private Optional<List<SampledColumn>> values(List<Expression> key, List<Expression> filters) {
        return Optional.of(key.stream()
                        .flatMap(part -> values(part, filters).stream())
                        .toList())
                .filter(parts -> parts.size() == key.size());
    }

    /** For the rows that pass the filters, at least. */
    private Optional<SampledColumn> values(Expression expression, List<Expression> filters) {
        List<Expression> guards = guards(List.of(expression), filters);
        List<List<Expression>> question = List.of(List.of(expression), guards);
        if (!values.containsKey(question)) {
            values.put(question, expression.type().isNested() ? Optional.empty() : compute(expression, guards));
        }
        return requireNonNull(values.get(question));
    }

    private Optional<SampledColumn> compute(Expression expression, List<Expression> filters) {
        if (expression instanceof Expression.Ref ref) {
            return columns.contains(ref.slot())
                    ? sample.column(columns.indexOf(ref.slot()), ref.type())
                    : Optional.empty();
        }
        if (expression.is(Operator.Checked.class)
                || expression.is(Operator.Position.class)
                || (expression.is(Scalar.CAST)
                        && expression.type().isInteger()
                        && expression.argument(0).type().isInteger())) {
            return values(expression.argument(0), filters);
        }
        return evaluated(expression, passing(filters), (inputs, results) -> {
            SampledColumn column = new SampledColumn(expression.type(), size);
            IntStream.range(0, inputs.values()).forEach(code -> column.set(inputs.firstRow(code), results.get(code)));
            kept(filters).stream().forEach(row -> column.repeat(inputs.firstRow(inputs.code(row)), row));
            return column;
        });
    }

    /**
     * Once for each value that the expression's columns have in these rows. {@code use} gets those values, and the result for each code.
     * The user's code is never run. Nor is a function that can explode, if a filter that could not be evaluated may be what keeps it from doing so.
     */
    private <T> Optional<T> evaluated(
            Expression expression, Passing rows, BiFunction<SampledKey, List<@Nullable Object>, T> use) {
        List<Slot> read = List.copyOf(expression.slots());
        if (!expression.isDeterministic()
                || (!rows.complete() && expression.canExplode())
                || read.isEmpty()
                || !columns.containsAll(read)) {
            return Optional.empty();
        }
        return values(Expressions.refs(read), List.of())
                .flatMap(parts -> memory.keeping(account -> {
                    account.accept(
                            expression.type() == Type.Atom.BOOLEAN
                                    ? size / Byte.SIZE
                                    : (long) size * SampledColumn.ROW_BYTES);
                    SampledKey inputs = new SampledKey(parts, rows.rows());
                    Interpreter interpreter = new Interpreter(source, columns, expression, read);
                    List<@Nullable Object> results = new ArrayList<>();
                    for (int code = 0; code < inputs.values(); code++) {
                        int row = inputs.firstRow(code);
                        Object result =
                                interpreter.evaluate(column -> parts.get(column).get(row));
                        if (!(result instanceof Boolean)) {
                            account.accept(SampleMemory.bytesOf(result));
                        }
                        results.add(result);
                    }
                    return Optional.of(use.apply(inputs, results));
                }));
    }
}
