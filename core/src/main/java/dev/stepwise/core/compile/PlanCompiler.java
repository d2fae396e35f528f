package dev.stepwise.core.compile;

import static org.apache.spark.sql.functions.col;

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
import dev.stepwise.core.plan.expr.Expressions;
import dev.stepwise.core.plan.expr.Scalar;
import dev.stepwise.core.plan.expr.Slot;
import dev.stepwise.core.plan.type.Field;
import dev.stepwise.core.plan.type.Type;
import dev.stepwise.core.schema.Binder;
import java.util.List;
import java.util.Locale;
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
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.Metadata;

/** Builds the Dataset of one plan.  */
public final class PlanCompiler {
    private final SparkSession spark;
    private final Function<Scan, Dataset<Row>> sources;
    private final Function<Step, Optional<Settings>> decisions;
    private final SlotNames names = new SlotNames();
    private final Tagging tagging;

    private PlanCompiler(
            SparkSession spark,
            Function<Scan, Dataset<Row>> sources,
            Function<Step, Optional<Settings>> decisions,
            boolean tagging) {
        this.tagging = new Tagging(names, step -> decisions.apply(step).filter(settings -> tagging));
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
        return new Compiled(plan, rows, compiler.names.all());
    }

    /** Under the row's own column names, and without tags. */
    private Dataset<Row> result(Step plan, Type.Struct row) {
        Dataset<Row> rows = compile(plan);
        return rows.select(IntStream.range(0, row.fields().size())
                .mapToObj(i -> {
                    Field field = row.fields().get(i);
                    Column value = Failures.unlessValid(
                            names.column(plan.output().get(i)), field.type(), row + "." + field.column());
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
            return names.renamed(gathered(scan, sources.apply(scan)), scan.output());
        }
        if (step instanceof Join join) {
            return join(join, expressions);
        }
        if (step instanceof Union union) {
            return names.renamed(
                    gathered(union, outputOf(union.left()).union(outputOf(union.right()))), union.output());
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
                                    ? names.column(c.slot())
                                    : expressions.compile(c.value()).as(names.name(c.slot())))
                            .toArray(Column[]::new));
        }
        if (step instanceof Aggregate aggregate) {
            return new Groupings(names, tagging, expressions).aggregate(aggregate, input);
        }
        if (step instanceof Windowing window) {
            return new Groupings(names, tagging, expressions).window(window, input);
        }
        if (step instanceof Sorting sort) {
            return (isInOneTask(sort)
                            ? input.coalesce(1)
                            : tagging.tagged(
                                    input,
                                    expressions,
                                    sort.input(),
                                    tagging.of(sort),
                                    Expressions.slots(sort.expressions()),
                                    List.of()))
                    .orderBy(expressions.order(sort.order()));
        }
        if (step instanceof Explode explode) {
            return input.select(
                    col("*"),
                    functions.explode(expressions.compile(explode.list())).as(names.name(explode.element())));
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
                slot -> own.contains(slot)
                        ? names.column(slot)
                        : names.column(slot).outer(),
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
        Function<Join.Side, Optional<StepTag>> tags = tagging.ofSides(join);
        Dataset<Row> taggedLeft = side(join, Join.Side.LEFT, left, tags, expressions);
        Dataset<Row> taggedRight = side(join, Join.Side.RIGHT, right, tags, expressions);
        Column condition = expressions.compile(join.condition());
        if (join.spread().isPresent()) {
            return HotKeys.spread(
                    join,
                    taggedLeft,
                    taggedRight,
                    condition,
                    expressions,
                    () -> names.name(new Slot("salt", Type.Atom.INT)));
        }
        // Spark resolves a join's condition at once, which it cannot do while a column of the enclosing query is open.
        return Plans.isCorrelated(join)
                ? taggedLeft.join(taggedRight).where(condition)
                : taggedLeft.join(taggedRight, condition, join.kind().name().toLowerCase(Locale.ROOT));
    }

    private Dataset<Row> side(
            Join join,
            Join.Side side,
            Dataset<Row> rows,
            Function<Join.Side, Optional<StepTag>> tags,
            ExpressionCompiler expressions) {
        Dataset<Row> tagged = tagging.tagged(
                rows, expressions, join.input(side), tags.apply(side), Expressions.slots(join.keys(side)), List.of());
        // A hint is final, so a strategy that depends on a measurement travels in the tag alone.
        return decisions
                .apply(join)
                .filter(s -> !s.has(Setting.MEMORY_LIMIT))
                .flatMap(Settings::strategy)
                .filter(strategy -> strategy != JoinStrategy.ADAPTIVE && strategy.side() == side)
                .map(strategy -> tagged.hint(
                        strategy.isBroadcast() ? "broadcast" : strategy.isHash() ? "shuffle_hash" : "merge"))
                .orElse(tagged);
    }

    @SuppressWarnings("unchecked")
    private Dataset<Row> transform(Transform step) {
        Dataset<?> rows =
                ((Function<Dataset<Row>, Dataset<?>>) step.function()).apply(result(step.input(), step.inputRow()));
        return names.renamed(
                Binder.bind(rows, step.result(), "the Dataset from " + step.label(), Set.of()), step.output());
    }

    private Dataset<Row> outputOf(Step step) {
        return compile(step).select(step.output().stream().map(names::column).toArray(Column[]::new));
    }
}
