package dev.stepwise.core.compile;

import static org.apache.spark.sql.functions.col;

import com.google.common.collect.Lists;
import dev.stepwise.core.QueryException;
import dev.stepwise.core.log.Messages;
import dev.stepwise.core.plan.Aggregate;
import dev.stepwise.core.plan.Explode;
import dev.stepwise.core.plan.Filter;
import dev.stepwise.core.plan.Join;
import dev.stepwise.core.plan.JoinStrategy;
import dev.stepwise.core.plan.Limit;
import dev.stepwise.core.plan.Output;
import dev.stepwise.core.plan.Plans;
import dev.stepwise.core.plan.Project;
import dev.stepwise.core.plan.Scan;
import dev.stepwise.core.plan.Setting;
import dev.stepwise.core.plan.Settings;
import dev.stepwise.core.plan.Shared;
import dev.stepwise.core.plan.Sieve;
import dev.stepwise.core.plan.Sorting;
import dev.stepwise.core.plan.Step;
import dev.stepwise.core.plan.Transform;
import dev.stepwise.core.plan.Union;
import dev.stepwise.core.plan.Windowing;
import dev.stepwise.core.plan.expr.Aggregation;
import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Expressions;
import dev.stepwise.core.plan.expr.Frame;
import dev.stepwise.core.plan.expr.Scalar;
import dev.stepwise.core.plan.expr.Slot;
import dev.stepwise.core.plan.expr.SortKey;
import dev.stepwise.core.plan.type.Field;
import dev.stepwise.core.plan.type.Type;
import dev.stepwise.core.schema.Binder;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.expressions.Window;
import org.apache.spark.sql.expressions.WindowSpec;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.Metadata;
import scala.jdk.javaapi.CollectionConverters;

/** Builds the Dataset of one plan. Every slot gets a name of its own, so no column is ever ambiguous or quoted. */
public final class PlanCompiler {
    private final SparkSession spark;
    private final Function<Scan, Dataset<Row>> sources;
    private final Function<Step, Optional<Settings>> decisions;
    private final boolean tagging;
    private final Map<Slot, String> names = new HashMap<>();
    private long tags;

    private PlanCompiler(
            SparkSession spark,
            Function<Scan, Dataset<Row>> sources,
            Function<Step, Optional<Settings>> decisions,
            boolean tagging) {
        this.tagging = tagging;
        this.spark = spark;
        this.sources = sources;
        this.decisions = decisions;
    }

    /**
     * Compiles a plan.
     *
     * @param sources each scan's rows, as {@code Binder} gives them
     * @param decisions the settings of a step; one that has none gets neither hint nor tag
     * @param tagging whether there is an extension to read the tags, and to keep them out of results
     */
    public static Compiled compile(
            SparkSession spark,
            Step plan,
            Type.Struct row,
            Function<Scan, Dataset<Row>> sources,
            Function<Step, Optional<Settings>> decisions,
            boolean tagging) {
        PlanCompiler compiler = new PlanCompiler(spark, sources, decisions, tagging);
        Dataset<Row> rows = compiler.result(plan, row);
        return new Compiled(plan, rows, Map.copyOf(compiler.names));
    }

    /** Under the row's own column names, and without tags. */
    private Dataset<Row> result(Step plan, Type.Struct row) {
        Dataset<Row> rows = compile(plan);
        return rows.select(IntStream.range(0, row.fields().size())
                .mapToObj(i -> {
                    Field field = row.fields().get(i);
                    Column value = Failures.unlessValid(
                            column(plan.output().get(i)), field.type(), row + "." + field.column());
                    return (field.nullable() ? value : Conversions.declaredNonNull(value, field.type()))
                            .as(field.column(), Metadata.empty());
                })
                .toArray(Column[]::new));
    }

    private Dataset<Row> compile(Step step) {
        try {
            return translate(step);
        } catch (Exception e) {
            if (e instanceof AnalysisException) {
                throw new QueryException("Spark refuses " + step.label() + ": " + Messages.firstLine(e), e);
            }
            throw e;
        }
    }

    private Dataset<Row> translate(Step step) {
        ExpressionCompiler expressions = expressionsOf(step);
        if (step instanceof Scan scan) {
            return renamed(gathered(scan, sources.apply(scan)), scan.output());
        }
        if (step instanceof Join join) {
            return join(join, expressions);
        }
        if (step instanceof Union union) {
            return renamed(gathered(union, outputOf(union.left()).union(outputOf(union.right()))), union.output());
        }
        if (step instanceof Transform transform) {
            return transform(transform);
        }
        if (step instanceof Sieve sieve) {
            return BloomFilters.sieved(
                    sieve, compile(sieve.exact().left()), compile(sieve.exact().right()), expressions);
        }
        Dataset<Row> input = compile(step.inputs().get(0));

        if (step instanceof Shared shared) {
            return shared(shared, input, expressions);
        }
        if (step instanceof Filter filter) {
            return input.where(expressions.compile(filter.condition()));
        }
        if (step instanceof Project project) {
            // Each call is analysed at once, which takes milliseconds, and Spark prunes columns by itself.
            return project.columns().equals(Output.passing(project.output()))
                    ? input
                    : input.select(project.columns().stream()
                            .map(c -> c.value().equals(c.slot().ref())
                                    ? column(c.slot())
                                    : expressions.compile(c.value()).as(name(c.slot())))
                            .toArray(Column[]::new));
        }
        if (step instanceof Aggregate aggregate) {
            return aggregate(aggregate, input, expressions);
        }
        if (step instanceof Windowing window) {
            return window(window, input, expressions);
        }
        if (step instanceof Sorting sort) {
            return (isInOneTask(sort)
                            ? input.coalesce(1)
                            : tagged(
                                    input,
                                    sort,
                                    sort.input(),
                                    tag(sort),
                                    Expressions.slots(sort.expressions()),
                                    List.of()))
                    .orderBy(order(sort.order(), expressions));
        }
        if (step instanceof Explode explode) {
            return input.select(
                    col("*"),
                    functions.explode(expressions.compile(explode.list())).as(name(explode.element())));
        }
        return input.limit(((Limit) step).rows());
    }

    private boolean isInOneTask(Step step) {
        return decisions
                .apply(step)
                .filter(settings -> settings.is(Setting.IN_ONE_TASK, true))
                .isPresent();
    }

    private Dataset<Row> gathered(Step step, Dataset<Row> rows) {
        return isInOneTask(step) ? rows.coalesce(1) : rows;
    }

    private ExpressionCompiler expressionsOf(Step step) {
        Set<Slot> own = Set.copyOf(step.inputSlots());
        return new ExpressionCompiler(
                spark,
                step.label().site(),
                slot -> own.contains(slot) ? column(slot) : column(slot).outer(),
                this::outputOf);
    }

    /** Spark runs equal shuffles once. Naming every column keeps them from being pruned, and the fence from being filtered, apart. */
    private Dataset<Row> shared(Shared step, Dataset<Row> input, ExpressionCompiler expressions) {
        Stream<Integer> partitions = decisions.apply(step).stream()
                .flatMapToLong(s -> s.number(Setting.PARTITIONS).stream())
                .mapToObj(Math::toIntExact);
        return input.hint(
                        "rebalance",
                        Stream.concat(partitions, expressions.compile(step.columns()).stream())
                                .toArray())
                .where(expressions.compile(Scalar.FENCE.of(Type.Atom.BOOLEAN)));
    }

    private Dataset<Row> join(Join join, ExpressionCompiler expressions) {
        Dataset<Row> left = compile(join.left());
        Dataset<Row> right = compile(join.right());
        tags++;
        Dataset<Row> taggedLeft = side(join, Join.Side.LEFT, left);
        Dataset<Row> taggedRight = side(join, Join.Side.RIGHT, right);
        Column condition = expressions.compile(join.condition());
        if (join.spread().isPresent()) {
            return HotKeys.spread(
                    join, taggedLeft, taggedRight, condition, expressions, () -> name(new Slot("salt", Type.Atom.INT)));
        }
        // Spark resolves a join's condition at once, which it cannot do while a column of the enclosing query is open.
        return Plans.isCorrelated(join)
                ? taggedLeft.join(taggedRight).where(condition)
                : taggedLeft.join(taggedRight, condition, join.kind().name().toLowerCase(Locale.ROOT));
    }

    private Dataset<Row> side(Join join, Join.Side side, Dataset<Row> rows) {
        Optional<Settings> settings = decisions.apply(join);
        // A broadcast that is final has nothing for the extension to apply.
        Optional<StepTag> tag = settings.filter(s -> tagging
                        && (s.values().size() > 1
                                || s.strategy()
                                        .filter(JoinStrategy::isBroadcast)
                                        .isEmpty()))
                .map(s -> StepTag.of(tags, join.label(), side, s));
        Dataset<Row> tagged = tagged(rows, join, join.input(side), tag, Expressions.slots(join.keys(side)), List.of());
        // A hint is final, so a strategy that depends on a measurement travels in the tag alone.
        return settings.filter(s -> !s.has(Setting.MEMORY_LIMIT))
                .flatMap(Settings::strategy)
                .filter(strategy -> strategy != JoinStrategy.ADAPTIVE && strategy.side() == side)
                .map(strategy -> tagged.hint(
                        strategy.isBroadcast() ? "broadcast" : strategy.isHash() ? "shuffle_hash" : "merge"))
                .orElse(tagged);
    }

    private Dataset<Row> aggregate(Aggregate step, Dataset<Row> input, ExpressionCompiler expressions) {
        boolean plain = step.groupingSets().isEmpty();
        List<Output> computed = step.keys().stream()
                .filter(key -> !plain || !(key.value() instanceof Expression.Ref))
                .toList();
        List<Expression> shuffledBy = Plans.concat(
                Output.values(step.keys()),
                Output.values(step.calls()).stream()
                        .filter(call -> call.is(Aggregation.COUNT_DISTINCT))
                        .toList());
        Dataset<Row> keyed = tagged(input, step, step.input(), tag(step), Expressions.slots(shuffledBy), computed);
        Column[] keys = step.keys().stream()
                .map(key -> computed.contains(key)
                        ? column(key.slot())
                        : expressions.compile(key.value()).as(name(key.slot())))
                .toArray(Column[]::new);
        Column[] calls = step.calls().stream()
                .map(call -> (call.value().is(Aggregation.GROUPING)
                                ? functions.grouping(keys[
                                        Output.values(step.keys())
                                                .indexOf(call.value().argument(0))])
                                : expressions.call(call.value(), column -> column))
                        .as(name(call.slot())))
                .toArray(Column[]::new);
        // Spark wants at least one call, and prunes this one.
        Column spare = functions.count(functions.lit(1)).as(name(new Slot("spare", Type.Atom.LONG)));
        if (keys.length == 0) {
            return keyed.select(Lists.asList(spare, calls).toArray(Column[]::new));
        }
        if (plain) {
            return keyed.groupBy(keys).agg(spare, calls);
        }
        return keyed.groupingSets(
                        seq(step.groupingSets().stream()
                                .map(set -> seq(set.stream().map(i -> keys[i]).toList()))
                                .toList()),
                        keys)
                .agg(spare, calls);
    }

    private Dataset<Row> window(Windowing step, Dataset<Row> input, ExpressionCompiler expressions) {
        List<Output> computed = step.partition().stream()
                .filter(key -> !(key instanceof Expression.Ref))
                .map(Output::of)
                .toList();
        List<Expression> bare = step.partition().stream()
                .filter(Expression.Ref.class::isInstance)
                .toList();
        Dataset<Row> keyed = tagged(input, step, step.input(), tag(step), Expressions.slots(bare), computed);
        WindowSpec ordered = Window.partitionBy(Stream.concat(
                                expressions.compile(bare).stream(),
                                Output.slots(computed).stream().map(this::column))
                        .toArray(Column[]::new))
                .orderBy(order(
                        step.frame().unit() == Frame.Unit.RANGE
                                ? step.order().stream()
                                        .map(PlanCompiler::asNumber)
                                        .toList()
                                : step.order(),
                        expressions));
        Frame frame = step.frame();
        WindowSpec window = switch (frame.unit()) {
            case DEFAULT -> ordered;
            case ROWS -> ordered.rowsBetween(frame.from(), frame.to());
            case RANGE -> ordered.rangeBetween(frame.from(), frame.to());
        };
        return keyed.select(Stream.concat(
                        step.input().output().stream().map(this::column),
                        step.calls().stream()
                                .map(call -> expressions
                                        .call(call.value(), column -> column.over(window))
                                        .as(name(call.slot()))))
                .toArray(Column[]::new));
    }

    /** The offsets of a range are longs, which Spark adds only to a number of their own width. */
    private static SortKey asNumber(SortKey key) {
        Expression value =
                key.value().type() == Type.Atom.DATE ? Scalar.EPOCH_DAY.of(Type.Atom.INT, key.value()) : key.value();
        return new SortKey(
                value.type().isInteger() ? Expressions.fit(value, Type.Atom.LONG, "") : value, key.direction());
    }

    @SuppressWarnings("unchecked")
    private Dataset<Row> transform(Transform step) {
        Dataset<?> rows =
                ((Function<Dataset<Row>, Dataset<?>>) step.function()).apply(result(step.input(), step.inputRow()));
        return renamed(Binder.bind(rows, step.result(), "the Dataset from " + step.label(), Set.of()), step.output());
    }

    private Optional<StepTag> tag(Step step) {
        return decisions
                .apply(step)
                .filter(settings -> tagging)
                .map(settings -> StepTag.of(++tags, step.label(), Join.Side.LEFT, settings));
    }

    /**
     * The input with the tag on its key columns, which are replaced rather than copied so that Spark still sees how the
     * rows are partitioned. Computed keys are added here, since Spark would extract them without the tag.
     */
    private Dataset<Row> tagged(
            Dataset<Row> rows, Step step, Step input, Optional<StepTag> tag, Set<Slot> keys, List<Output> computed) {
        if (computed.isEmpty() && (tag.isEmpty() || keys.isEmpty())) {
            return rows;
        }
        ExpressionCompiler expressions = expressionsOf(step);
        return rows.select(Stream.concat(
                        input.output().stream()
                                .map(slot -> tag.isPresent() && keys.contains(slot)
                                        ? column(slot).as(name(slot), tag.get().toMetadata(name(slot)))
                                        : column(slot)),
                        computed.stream()
                                .map(key -> expressions
                                        .compile(key.value())
                                        .as(
                                                name(key.slot()),
                                                tag.map(t -> t.toMetadata(name(key.slot())))
                                                        .orElse(Metadata.empty()))))
                .toArray(Column[]::new));
    }

    private static Column[] order(List<SortKey> keys, ExpressionCompiler expressions) {
        return keys.stream()
                .map(key -> ExpressionCompiler.ordered(expressions.compile(key.value()), key.direction()))
                .toArray(Column[]::new);
    }

    private Dataset<Row> outputOf(Step step) {
        return compile(step).select(step.output().stream().map(this::column).toArray(Column[]::new));
    }

    private Dataset<Row> renamed(Dataset<Row> rows, List<Slot> slots) {
        return rows.toDF(slots.stream().map(this::name).toArray(String[]::new));
    }

    private Column column(Slot slot) {
        return col(name(slot));
    }

    private String name(Slot slot) {
        int next = names.size();
        return names.computeIfAbsent(slot, s -> s.name().replaceAll("[^A-Za-z0-9]", "_") + "_" + next);
    }

    private static <T> scala.collection.immutable.Seq<T> seq(List<T> list) {
        return CollectionConverters.asScala(list).toList();
    }
}
