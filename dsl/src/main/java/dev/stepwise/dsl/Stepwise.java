package dev.stepwise.dsl;

import dev.stepwise.core.QueryException;
import dev.stepwise.core.engine.Engine;
import dev.stepwise.core.engine.PreparedPlan;
import dev.stepwise.core.engine.RunOptions;
import dev.stepwise.core.explain.Explanation;
import dev.stepwise.core.io.Input;
import dev.stepwise.core.io.source.DatasetInput;
import dev.stepwise.core.plan.Scan;
import dev.stepwise.core.plan.type.TableSpec;
import dev.stepwise.core.report.Report;
import dev.stepwise.core.session.Sessions;
import dev.stepwise.core.spark.SessionState;
import dev.stepwise.core.stats.Profile;
import dev.stepwise.core.write.Write;
import dev.stepwise.core.write.WriteRequest;
import dev.stepwise.core.write.Written;
import dev.stepwise.dsl.internal.BoundTable;
import dev.stepwise.dsl.internal.Internals;
import dev.stepwise.dsl.internal.Origin;
import dev.stepwise.dsl.query.Writing;
import dev.stepwise.dsl.table.Binding;
import dev.stepwise.dsl.table.Cols;
import dev.stepwise.dsl.table.Sink;
import dev.stepwise.dsl.table.Source;
import dev.stepwise.dsl.table.TableType;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.ObjLongConsumer;
import java.util.function.UnaryOperator;
import org.apache.spark.api.java.function.VoidFunction2;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** Runs queries on a SparkSession, which needs no configuration and is never changed. Immutable and thread-safe. */
public final class Stepwise {
    private final Engine engine;
    private final RunOptions options;

    private Stepwise(Engine engine, RunOptions options) {
        this.engine = engine;
        this.options = options;
    }

    /** Keep the result: it holds the history of its queries, and logs each warning once. */
    public static Stepwise on(SparkSession spark) {
        return new Stepwise(new Engine(spark), RunOptions.NONE);
    }

    /** A runner on which queries that name a bare table, as in {@code from(ORDER)}, read these bindings. */
    public Stepwise with(Binding<?>... tables) {
        Map<TableSpec, Input> all = new HashMap<>(options.bindings());
        Arrays.stream(tables).map(Internals::tableOf).forEach(binding -> all.put(binding.table(), binding.input()));
        return new Stepwise(engine, new RunOptions(Map.copyOf(all), options.rewrites(), options.profileOverride()));
    }

    /** A runner that decides each step but leaves the shape of its queries as written. */
    public Stepwise withoutRewrites() {
        return new Stepwise(engine, new RunOptions(options.bindings(), false, options.profileOverride()));
    }

    /** For tests: a runner that plans as if the assumption, such as the test kit's {@code Pretend}, were true of the data. */
    public Stepwise assuming(Assumption assumption) {
        UnaryOperator<Profile> before = options.profileOverride().orElse(UnaryOperator.identity());
        return new Stepwise(
                engine,
                new RunOptions(
                        options.bindings(),
                        options.rewrites(),
                        Optional.of(real -> assumption.applyTo(before.apply(real)))));
    }

    /**
     * Checks the query, runs its pre-pass and plans it. Use this to get both explanation and rows from one pre-pass.
     *
     * @throws QueryException listing every mistake in the query and every mismatch with its data
     */
    public <R> Prepared<R> prepare(Source<? extends Cols<R, ?>> query) {
        Origin origin = Internals.originOf(query);
        return Prepared.typed(plan(origin), origin.row());
    }

    /**
     * Tunes any Spark SQL. Rows, schema and errors are those of {@code spark.sql(text)}, and like that it runs a command such as
     * {@code INSERT} at once.
     */
    public Prepared<Row> sql(String text) {
        return Prepared.untyped(engine.prepareUntyped(() -> engine.spark().sql(text), options), rows -> rows);
    }

    /** The same, with a value for each parameter that the text names as {@code :name}. */
    public Prepared<Row> sql(String text, Map<String, ?> parameters) {
        return Prepared.untyped(
                engine.prepareUntyped(() -> engine.spark().sql(text, new HashMap<String, Object>(parameters)), options),
                rows -> rows);
    }

    /** Tunes any Dataset, in its own session. The given one stays as it is. */
    @SuppressWarnings("unchecked") // A DataFrame is handed out as it is, so that its plan is the one that is explained.
    public <T> Prepared<T> tune(Dataset<T> query) {
        return Prepared.untyped(
                engine.in(query.sparkSession()).prepareUntyped(() -> query, options),
                rows -> query.encoder().clsTag().runtimeClass() == Row.class
                        ? (Dataset<T>) rows
                        : rows.as(query.encoder()));
    }

    /** The result as objects, on the driver. */
    public <R> List<R> list(Source<? extends Cols<R, ?>> query) {
        return prepare(query).list();
    }

    public <R> Dataset<R> dataset(Source<? extends Cols<R, ?>> query) {
        return prepare(query).dataset();
    }

    public Dataset<Row> dataFrame(Source<?> query) {
        return plan(Internals.originOf(query)).rows();
    }

    /** Writes the query's rows where there is no data yet, in files of about 128 MB. */
    public <C> Written write(Source<C> query, Sink sink) {
        return write(query, sink, UnaryOperator.identity());
    }

    /**
     * Writes the query's rows as the options say, such as {@code w -> w.partitionBy(o -> o.day).append()}.
     *
     * @throws QueryException if the write is refused or the data breaks its declaration; the old data is then as it was
     */
    public <C> Written write(Source<C> query, Sink sink, UnaryOperator<Writing<C>> options) {
        Sessions.requireClassic(engine.spark(), "A sized write", "use dataFrame(query).write()");
        Origin origin = Internals.originOf(query);
        WriteRequest request = Writing.request(origin, options);
        return RunFailures.explained(() -> Write.run(
                engine.spark(),
                Internals.destinationOf(sink),
                request,
                files -> engine.prepare(origin.plan(), origin.row(), this.options, files, PreparedPlan::explained)));
    }

    /**
     * Settles what a killed write has left in a folder or a table of plain files, as the next write would: it then holds the old rows
     * or the new ones alone. It waits for writers that are alive.
     */
    public void recover(Sink sink) {
        Sessions.requireClassic(engine.spark(), "Recovering a write", "use a classic session");
        Write.recover(engine.spark(), Internals.destinationOf(sink));
    }

    /** Each step with its estimates, decision and reason. The query does not run. */
    public Explanation explain(Source<?> query) {
        return plan(Internals.originOf(query), plan -> plan.explanation().get());
    }

    /**
     * What each step did in the last action on a Dataset from {@link #dataset} or {@link #dataFrame}, or on one built on it.
     *
     * @throws QueryException if no action has ended
     */
    public Report report(Dataset<?> rows) {
        return engine.runsOf(rows).report(Duration.ZERO);
    }

    /**
     * For {@code writeStream().foreachBatch(...)}. The work gets a runner on which {@code table} is bound to the micro-batch, and
     * the batch's id. Its queries are planned from their history for as long as the batches are alike.
     */
    public VoidFunction2<Dataset<Row>, Long> eachBatch(TableType<?, ?> table, ObjLongConsumer<Stepwise> work) {
        Sessions.requireClassic(engine.spark(), "A query on each micro-batch", "run the stream on a classic session");
        return (batch, id) -> {
            // Cached, so that counting and sampling it do not read the stream's source again.
            Dataset<Row> rows = SessionState.moved(batch, engine.spark()).persist();
            try {
                work.accept(with(new Binding<>(Internals.definitionOf(table).bound(new Input.MicroBatch(rows)))), id);
            } finally {
                rows.unpersist();
            }
        };
    }

    /** Persists the query's rows when they are first read. Queries over the result need no further pre-pass of it. */
    public <C> Cached<C> cache(Source<C> query) {
        Origin origin = Internals.originOf(query);
        TableSpec table = new TableSpec("cached " + origin.row(), origin.row(), TableSpec.Facts.NONE);
        return plan(origin, plan -> {
            Dataset<Row> rows = plan.rows().persist();
            return new Cached<>(
                    new BoundTable(
                            table, new DatasetInput(rows, plan.estimates().get()), origin.shape()),
                    rows);
        });
    }

    /**
     * Reads a whole table, whose nulls and enum constants a query checks only as far as it uses them.
     *
     * @throws QueryException listing every column that breaks its declaration
     */
    public void validate(Binding<?> table) {
        RunFailures.explained(() -> {
            engine.validate((Scan) Internals.originOf(table).plan());
            return table;
        });
    }

    private PreparedPlan plan(Origin origin) {
        return plan(origin, plan -> plan);
    }

    private <T> T plan(Origin origin, Function<PreparedPlan, T> whileSampled) {
        return engine.prepare(origin.plan(), origin.row(), options, Optional.empty(), whileSampled);
    }
}
