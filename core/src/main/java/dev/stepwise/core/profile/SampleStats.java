package dev.stepwise.core.profile;

import static java.util.Objects.requireNonNull;

import dev.stepwise.core.catalyst.Interpreter;
import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Operator;
import dev.stepwise.core.plan.expr.Scalar;
import dev.stepwise.core.plan.expr.Slot;
import dev.stepwise.core.stats.Count;
import dev.stepwise.core.stats.KeyStats;
import dev.stepwise.core.stats.Selectivity;
import dev.stepwise.core.stats.Width;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;

/** Answers questions from a sample, reading each column and evaluating each expression once. */
final class SampleStats {
    private final SparkSession spark;
    private final Sample sample;
    private final List<Slot> columns;
    private final int size;
    private final Map<Expression, Optional<List<@Nullable Object>>> values = new HashMap<>();
    private final Map<Expression, Optional<BitSet>> passing = new HashMap<>();
    private final Map<List<List<Expression>>, Optional<KeyStats>> keys = new HashMap<>();

    SampleStats(SparkSession spark, Sample sample, List<Slot> columns) {
        this.spark = spark;
        this.sample = sample;
        this.columns = columns;
        this.size = sample.runs().stream().mapToInt(Integer::intValue).sum();
    }

    /** Conditions that cannot be sampled, such as the user's own functions, are guessed at. */
    Selectivity selectivity(List<Expression> filters) {
        double hits = kept(filters).cardinality();
        boolean whole = sample.fraction() == 1;
        // Three standard errors. Rows that cluster can still hide between the runs, which is why this is no bound.
        double high = whole ? hits : hits + 3 * Math.sqrt(hits) + 3;
        Selectivity measured = new Selectivity(
                (whole ? hits : Math.max(0.5, hits)) / Math.max(1, size),
                Math.min(1, high / Math.max(1, size)),
                hits == 0 && !whole ? Count.Evidence.GUESS : Count.Evidence.SAMPLE);
        return filters.stream().anyMatch(filter -> passing(filter).isEmpty())
                ? measured.and(Selectivity.guessed(0.5))
                : measured;
    }

    Optional<Width> width(Slot column) {
        return values(column.ref())
                .map(sampled -> new Width(
                        sampled.stream()
                                .mapToInt(value -> value instanceof String text
                                        ? text.getBytes(StandardCharsets.UTF_8).length
                                        : value instanceof ByteBuffer bytes ? bytes.remaining() : 0)
                                .average()
                                .orElse(0),
                        Count.UNBOUNDED));
    }

    Optional<KeyStats> keys(List<Expression> key, List<Expression> filters) {
        List<List<Expression>> question = List.of(key, filters);
        if (!keys.containsKey(question)) {
            List<List<@Nullable Object>> parts =
                    key.stream().flatMap(part -> values(part).stream()).toList();
            Optional<KeyStats> stats = parts.size() < key.size()
                    ? Optional.empty()
                    : Optional.of(Frequencies.of(sample, parts, kept(filters)));
            keys.put(
                    question,
                    filters.isEmpty()
                            ? stats
                            : stats.flatMap(s -> keys(key, List.of()).map(s::within)));
        }
        return requireNonNull(keys.get(question));
    }

    private BitSet kept(List<Expression> filters) {
        BitSet kept = new BitSet();
        kept.set(0, size);
        filters.forEach(filter -> passing(filter).ifPresent(kept::and));
        return kept;
    }

    private Optional<BitSet> passing(Expression filter) {
        return passing.computeIfAbsent(
                filter,
                f -> values(f).map(results -> {
                    BitSet rows = new BitSet();
                    IntStream.range(0, size)
                            .filter(row -> Objects.equals(results.get(row), true))
                            .forEach(rows::set);
                    return rows;
                }));
    }

    private Optional<List<@Nullable Object>> values(Expression expression) {
        if (!values.containsKey(expression)) {
            values.put(expression, compute(expression));
        }
        return requireNonNull(values.get(expression));
    }

    private Optional<List<@Nullable Object>> compute(Expression expression) {
        if (expression.isOpaque()
                || expression.type().isNested()
                || expression.slots().isEmpty()
                || !columns.containsAll(expression.slots())) {
            return Optional.empty();
        }
        if (expression instanceof Expression.Ref ref) {
            return sample.column(columns.indexOf(ref.slot()), ref.type());
        }
        if (expression.is(Operator.Checked.class)
                || (expression.is(Scalar.CAST)
                        && expression.type().isInteger()
                        && expression.argument(0).type().isInteger())) {
            return values(expression.argument(0));
        }
        Map<Slot, List<@Nullable Object>> inputs = new LinkedHashMap<>();
        expression.slots().forEach(slot -> values(slot.ref()).ifPresent(column -> inputs.put(slot, column)));
        return inputs.size() < expression.slots().size()
                ? Optional.empty()
                : Budget.attempt(() -> Interpreter.evaluate(spark, expression, inputs));
    }
}
