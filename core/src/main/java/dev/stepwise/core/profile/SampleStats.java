package dev.stepwise.core.profile;

import static java.util.Objects.requireNonNull;

import dev.stepwise.core.catalyst.Interpreter;
import dev.stepwise.core.catalyst.PlainValues;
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
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.jspecify.annotations.Nullable;

/** Answers questions from a sample, reading each column and evaluating each expression once. */
final class SampleStats {
    private static final double NEARLY_UNIQUE = 0.95;

    /** {@code complete} says that every filter could be evaluated. */
    private record Passing(BitSet rows, boolean complete) {}

    private final Dataset<Row> source;
    private final Sample sample;
    private final List<Slot> columns;
    private final SampleMemory memory;
    private final int size;
    private final Map<Expression, Optional<List<@Nullable Object>>> values = new HashMap<>();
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
        Selectivity measured = Selectivity.sampled(kept(filters).cardinality(), size, sample.fraction() == 1);
        return passing(filters).complete() ? measured : measured.and(Selectivity.guessed(0.5));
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
        // A long key is mostly an id and what follows from it, and those columns need not be read.
        if (key.size() > 2) {
            Optional<KeyStats> ofId = key.stream()
                    .filter(part -> part.type().isInteger())
                    .limit(1)
                    .flatMap(id -> keys(List.of(id), filters).stream())
                    .filter(id -> id.domain() * sample.fraction() >= NEARLY_UNIQUE * size)
                    .findFirst();
            if (ofId.isPresent()) {
                return ofId.map(id -> KeyStats.even(id.distinct(), id.domain()));
            }
        }
        List<List<Expression>> question = List.of(key, filters);
        if (!keys.containsKey(question)) {
            Optional<KeyStats> stats = values(key)
                    .map(parts ->
                            Frequencies.of(sample.runs(), sample.fraction(), parts, kept(filters), PlainValues::hash));
            keys.put(
                    question,
                    filters.isEmpty()
                            ? stats
                            : stats.flatMap(s -> keys(key, List.of()).map(s::within)));
        }
        return requireNonNull(keys.get(question));
    }

    Optional<Double> changes(List<Expression> key, List<Expression> filters) {
        return values(key).map(parts -> Frequencies.changes(parts, kept(filters)));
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
            Optional<List<@Nullable Object>> results = compute(filters.get(filters.size() - 1), before.rows());
            BitSet rows = (BitSet) before.rows().clone();
            results.ifPresent(tests ->
                    before.rows().stream().forEach(row -> rows.set(row, Objects.equals(tests.get(row), true))));
            passing.put(filters, new Passing(rows, before.complete() && results.isPresent()));
        }
        return requireNonNull(passing.get(filters));
    }

    private Optional<List<List<@Nullable Object>>> values(List<Expression> key) {
        return Optional.of(key.stream().flatMap(part -> values(part).stream()).toList())
                .filter(parts -> parts.size() == key.size());
    }

    private Optional<List<@Nullable Object>> values(Expression expression) {
        if (!values.containsKey(expression)) {
            values.put(
                    expression,
                    expression instanceof Expression.Ref ref
                                    && columns.contains(ref.slot())
                                    && !ref.type().isNested()
                            ? sample.column(columns.indexOf(ref.slot()), ref.type())
                            : compute(expression, kept(List.of())));
        }
        return requireNonNull(values.get(expression));
    }

    private Optional<List<@Nullable Object>> compute(Expression expression, BitSet rows) {
        if (!canEvaluate(expression)
                || expression.type().isNested()
                || expression.slots().isEmpty()
                || !columns.containsAll(expression.slots())) {
            return Optional.empty();
        }
        if (expression instanceof Expression.Ref) {
            return values(expression);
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
                : memory.keeping(account -> Optional.of(Interpreter.evaluate(
                        source,
                        columns,
                        expression,
                        inputs,
                        rows,
                        value -> account.accept(value instanceof Boolean ? 1 : SampleMemory.bytesOf(value)))));
    }

    /** The user's code is never run, and neither is a pattern that nothing could stop once it had begun. */
    static boolean canEvaluate(Expression expression) {
        return expression.isDeterministic()
                && (!expression.canFail()
                        || expression
                                .nodes()
                                .noneMatch(node -> node instanceof Expression.Apply call
                                        && call.operator() instanceof Scalar scalar
                                        && scalar.backtracks(call.arguments())));
    }
}
