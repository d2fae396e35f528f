package dev.stepwise.tools.bench;

import com.google.common.base.Throwables;
import dev.stepwise.core.QueryException;
import dev.stepwise.core.plan.Quantities;
import dev.stepwise.core.report.Report;
import dev.stepwise.core.report.ReportedStep;
import dev.stepwise.core.schema.ColumnNames;
import dev.stepwise.core.write.Written;
import dev.stepwise.dsl.Prepared;
import dev.stepwise.dsl.Stepwise;
import dev.stepwise.dsl.table.Cols;
import dev.stepwise.dsl.table.Sink;
import dev.stepwise.dsl.table.Source;
import dev.stepwise.tools.timing.ImmutableMeasurement;
import dev.stepwise.tools.timing.Measurement;
import dev.stepwise.tools.timing.Metered;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.MapType;

/** Runs cases in one mode, on a session of its own whose tables are listed once, before any timing. */
final class SparkRunner implements Runner {
    private final Suite suite;
    private final Mode mode;
    private final SparkSession shared;
    private final SparkSession spark;
    private final Optional<Duration> timeout;
    private final JobFiles files;
    private final Set<String> remembered = new HashSet<>();

    SparkRunner(
            Suite suite,
            Mode mode,
            BenchEngine engine,
            TableFormat format,
            SparkSession shared,
            Path data,
            Path scratch,
            Optional<Duration> timeout) {
        this.timeout = timeout;
        this.suite = suite;
        this.mode = mode;
        this.shared = shared;
        this.spark = shared.newSession();
        this.files = new JobFiles(scratch.resolve("output"));
        mode.options(suite, engine, scratch.resolve("history")).forEach(spark.conf()::set);
        for (String entry : suite.tables()) {
            String path = data.resolve(entry).toString();
            String table = ColumnNames.inBackticks(Suite.tableName(entry));
            if (mode == Mode.CBO) {
                spark.sql("DROP TABLE IF EXISTS " + table);
                spark.catalog().createTable(table, path, "parquet");
                if (!spark.sql("DESCRIBE " + table)
                        .where("col_name = '# Partition Information'")
                        .isEmpty()) {
                    spark.catalog().recoverPartitions(table);
                }
                spark.sql("ANALYZE TABLE " + table + " COMPUTE STATISTICS FOR ALL COLUMNS");
            } else {
                format.read(spark, data, entry).createOrReplaceTempView(table);
            }
        }
    }

    @Override
    public Run run(Suite.Case query) {
        if (mode == Mode.HISTORY && remembered.add(query.name())) {
            timed(query);
        }
        return timed(query);
    }

    /** {@code result} is the query's own Dataset, and {@code action} the one that was collected. */
    private record Collected(
            Optional<Prepared<?>> prepared, Dataset<Row> result, Dataset<Row> action, List<Row> rows) {}

    private Run timed(Suite.Case query) {
        // A new one, so that only the folder can remember anything.
        Stepwise stepwise = suite.bind(spark);
        Deadline deadline = new Deadline(spark, timeout);
        try {
            Supplier<Run> finished =
                    suite.results() == Suite.Results.WRITTEN ? job(stepwise, query) : query(stepwise, query);
            deadline.close();
            return deadline.hasPassed() ? timedOut(query) : finished.get();
        } catch (Exception | OutOfMemoryError failure) {
            spark.sparkContext().cancelAllJobs();
            return deadline.hasPassed()
                    ? timedOut(query)
                    : new Run(
                            Measurement.failed(query.name(), mode, failure),
                            List.of(),
                            () -> Throwables.getStackTraceAsString(failure));
        } finally {
            deadline.close();
        }
    }

    /** Runs it, and leaves the checks of its result for after the deadline. */
    private Supplier<Run> query(Stepwise stepwise, Suite.Case query) {
        Metered<Collected> metered = Metered.of(spark, () -> collected(stepwise, query));
        return () -> finished(stepwise, query, metered);
    }

    private Supplier<Run> job(Stepwise stepwise, Suite.Case query) {
        files.delete();
        Metered<Supplier<String>> metered = Metered.of(spark, () -> written(stepwise, query));
        return () -> {
            String sums = summed(comparable(files.read(shared))).head().mkString(":");
            return new Run(
                    metered.as(query.name(), mode)
                            .checksum(sums)
                            .details(files.counts())
                            .build(),
                    List.of(sums),
                    metered.result());
        };
    }

    /** Gives the report. */
    private Supplier<String> written(Stepwise stepwise, Suite.Case query) {
        TypedJobs.Job<?> typed =
                mode == Mode.STEPWISE || mode == Mode.HISTORY ? TypedJobs.all().get(query.name()) : null;
        if (typed != null) {
            Written written = typed.write(stepwise, Sink.parquet(files.folder().toString()));
            return () -> written.report().toString();
        }
        Optional<Prepared<?>> prepared = preparedIfAsked(stepwise, query);
        files.write(prepared.map(Prepared::dataFrame).orElseGet(() -> spark.sql(query.sql())), query.partitions());
        return () -> prepared.map(own -> own.report().toString()).orElse("");
    }

    private Optional<Prepared<?>> preparedIfAsked(Stepwise stepwise, Suite.Case query) {
        return mode.isStepwise() && mode != Mode.AUTO ? Optional.of(prepared(stepwise, query)) : Optional.empty();
    }

    private Collected collected(Stepwise stepwise, Suite.Case query) {
        Optional<Prepared<?>> prepared = preparedIfAsked(stepwise, query);
        Dataset<Row> result = prepared.map(Prepared::dataFrame).orElseGet(() -> spark.sql(query.sql()));
        Dataset<Row> action = suite.results() == Suite.Results.SUMMED ? summed(result) : result;
        return new Collected(prepared, result, action, action.collectAsList());
    }

    private Run finished(Stepwise stepwise, Suite.Case query, Metered<Collected> metered) {
        Collected run = metered.result();
        Optional<Report> report = mode == Mode.AUTO
                ? reportUnderAuto(stepwise, run.action())
                : run.prepared().map(Prepared::report);
        Row sums = suite.results() == Suite.Results.SUMMED
                ? run.rows().get(0)
                : summed(comparable(
                                shared.createDataFrame(run.rows(), run.result().schema())))
                        .head();
        ImmutableMeasurement.Builder measurement =
                metered.as(query.name(), mode).checksum(sums.mkString(":")).heldAside(suite.isHeldAside(query.name()));
        report.ifPresent(own -> measurement
                .prepassSeconds((double) own.planningTime().toNanos() / 1e9)
                .estimateErrors(estimateErrors(own))
                .rewrites(own.steps().stream()
                        .flatMap(step -> step.rewrites().stream())
                        .map(rewrite -> StringUtils.substringBefore(rewrite, ":"))
                        .distinct()
                        .toList())
                .notes(own.notes()));
        return new Run(
                measurement.build(),
                suite.results() == Suite.Results.COLLECTED_IN_ORDER
                        ? run.rows().stream().map(Row::toString).toList()
                        : List.of(sums.mkString(":")),
                () -> run.prepared().map(own -> own.explain() + "\n").orElse("")
                        + report.map(own -> own + "\n").orElse("")
                        + run.action().queryExecution().executedPlan());
    }

    private static Optional<Report> reportUnderAuto(Stepwise stepwise, Dataset<Row> action) {
        try {
            return Optional.of(stepwise.report(action));
        } catch (QueryException nothingToTune) {
            return Optional.empty();
        }
    }

    /** A table's own count is no estimate, so scans are left out. */
    private static List<Double> estimateErrors(Report report) {
        return report.steps().stream()
                .filter(step -> !step.inputs().isEmpty())
                .flatMap(step -> step.estimated().stream()
                        .flatMap(expected -> step.actual().filter(ReportedStep.Actual::whole).stream()
                                .map(actual -> Math.max(1.0, (double) expected.rows())
                                        / Math.max(1.0, (double) actual.rows()))))
                .map(ratio -> Math.max(ratio, 1 / ratio))
                .toList();
    }

    private Prepared<?> prepared(Stepwise stepwise, Suite.Case query) {
        return query.query()
                .filter(any -> mode != Mode.SQL)
                .<Prepared<?>>map(typed -> stepwise.prepare(untyped(typed.get())))
                .orElseGet(() -> stepwise.sql(query.sql()));
    }

    private Run timedOut(Suite.Case query) {
        return new Run(
                Measurement.of(query.name(), mode)
                        .timedOut(true)
                        .error("timed out after " + Quantities.time(timeout.orElseThrow()))
                        .build(),
                List.of(),
                () -> "");
    }

    /** Without the last bits of a double, which follow from the order in which a sum was added. Spark hashes no map or variant. */
    private static Dataset<Row> comparable(Dataset<Row> rows) {
        Dataset<Row> named = rows.toDF(ColumnNames.positional(rows.columns().length));
        return named.select(Arrays.stream(named.schema().fields())
                .map(field -> functions
                        .col(field.name())
                        .cast(
                                field.dataType().equals(DataTypes.DoubleType)
                                        ? DataTypes.FloatType
                                        : field.dataType()
                                                        .existsRecursively(type -> type instanceof MapType
                                                                || type.equals(DataTypes.VariantType))
                                                ? DataTypes.StringType
                                                : field.dataType()))
                .toArray(Column[]::new));
    }

    private static Dataset<Row> summed(Dataset<Row> rows) {
        return rows.selectExpr("count(*)", "sum(cast(hash(*) AS bigint))");
    }

    /** The cases have many row classes, and only their untyped rows are read. */
    @SuppressWarnings("unchecked")
    private static Source<? extends Cols<Object, ?>> untyped(Source<?> query) {
        return (Source<? extends Cols<Object, ?>>) query;
    }
}
