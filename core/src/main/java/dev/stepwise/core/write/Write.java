package dev.stepwise.core.write;

import dev.stepwise.core.QueryException;
import dev.stepwise.core.catalyst.DatasetFacts;
import dev.stepwise.core.compile.ExpressionCompiler;
import dev.stepwise.core.explain.Author;
import dev.stepwise.core.explain.ExplainedStep;
import dev.stepwise.core.explain.Explanation;
import dev.stepwise.core.log.Messages;
import dev.stepwise.core.log.Secrets;
import dev.stepwise.core.plan.Plans;
import dev.stepwise.core.plan.Settings;
import dev.stepwise.core.plan.StepId;
import dev.stepwise.core.planner.decide.Reason;
import dev.stepwise.core.report.Report;
import dev.stepwise.core.write.size.SizedFiles;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.storage.StorageLevel;

/**
 * Leads one write. The query runs first, to its end and as it was planned, and its rows are held on the executors' disks. So
 * sizing the files changes nothing before it, and a query that fails, or reads its own destination, harms no data.
 */
public final class Write {
    private Write() {}

    public static Written run(
            Dataset<Row> result,
            Explanation query,
            Supplier<Report> report,
            Destination destination,
            WriteRequest request) {
        SparkSession spark = result.sparkSession();
        List<String> names = List.of(result.columns());
        try (Target target = destination instanceof Destination.Folder folder
                ? FolderTarget.open(spark, folder, request, result.schema())
                : TableTarget.open(spark, (Destination.Table) destination, request, result.schema())) {
            WriteChecks checks = new WriteChecks(request, names, target.partitionColumns());
            checks.ofRequest();
            // The rows cannot be computed again, since files are cut by their positions. A second copy outlives an
            // executor.
            Dataset<Row> held = target.stored(result)
                    .localCheckpoint(
                            true,
                            spark.sparkContext().isLocal() ? StorageLevel.DISK_ONLY() : StorageLevel.DISK_ONLY_2());
            try {
                checks.ofRows(held);
                List<Column> order = request.orderInFiles().stream()
                        .map(key ->
                                ExpressionCompiler.ordered(request.compile(spark, key.value(), names), key.direction()))
                        .toList();
                SizedFiles sized = target.arrangesRows()
                        ? new SizedFiles(
                                held, held.count(), Settings.NONE, "a merge rewrites files as its table is set to")
                        : SizedFiles.of(held, target.partitionColumns(), order, request.fileBytes(), target.trials());
                List<String> files = target.commit(sized.rows());
                ExplainedStep step = new ExplainedStep(
                        new StepId(),
                        "write",
                        request.site(),
                        List.of(query.steps().size() - 1),
                        query.steps().get(query.steps().size() - 1).size(),
                        Map.of(),
                        List.of(),
                        sized.settings(),
                        List.of(Reason.Kind.PARTITIONING.because(sized.reason())),
                        Optional.empty(),
                        Author.SAMPLE,
                        false);
                return new Written(
                        sized.count(),
                        files,
                        new Explanation(Plans.concat(query.steps(), List.of(step)), query.notes()),
                        report);
            } finally {
                new DatasetFacts(held).releaseCheckpoint();
            }
        } catch (IOException | UncheckedIOException e) {
            throw new QueryException("cannot write " + destination + ": " + Messages.firstLine(e), e);
        } catch (AnalysisException e) {
            throw new QueryException(
                    "Spark refuses to write " + destination + ": "
                            + Secrets.hidden(Messages.firstLine(e), destination.options()),
                    e);
        }
    }
}
