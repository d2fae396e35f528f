package dev.stepwise.core.spark;

import dev.stepwise.core.session.Scala;
import dev.stepwise.core.version.CaseClasses;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.datasources.FileFormat;
import org.apache.spark.sql.execution.datasources.FileIndex;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import org.apache.spark.sql.internal.SQLConf;
import scala.Function1;
import scala.PartialFunction;

/** Finds and replaces the relations through which a plan reads files. */
public final class Relations {
    private static final String SWAPPING = "stepwise.swapping";

    private Relations() {}

    public static Optional<HadoopFsRelation> of(LogicalPlan node) {
        return node instanceof LogicalRelation logical && logical.relation() instanceof HadoopFsRelation files
                ? Optional.of(files)
                : Optional.empty();
    }

    public static Optional<CatalogTable> catalogTable(LogicalPlan node) {
        return node instanceof LogicalRelation logical ? Scala.optional(logical.catalogTable()) : Optional.empty();
    }

    /** Also those of its subqueries. */
    public static Stream<HadoopFsRelation> in(LogicalPlan plan) {
        return Trees.withSubqueries(plan).flatMap(node -> of(node).stream());
    }

    /** The plan with a new index for each of the chosen relations. That takes two steps, since Spark's transformations keep a node that equals its replacement. */
    public static LogicalPlan withIndexes(
            LogicalPlan plan, Predicate<HadoopFsRelation> which, Function<HadoopFsRelation, FileIndex> index) {
        if (in(plan).noneMatch(which)) {
            return plan;
        }
        IdentityHashMap<HadoopFsRelation, HadoopFsRelation> changed = new IdentityHashMap<>();
        IdentityHashMap<HadoopFsRelation, HadoopFsRelation> afterwards = new IdentityHashMap<>();
        LogicalPlan between = mapped(plan, files -> {
            if (!which.test(files)) {
                return files;
            }
            HadoopFsRelation unequal =
                    with(files, files.location(), files.fileFormat(), Scala.map(Map.of(SWAPPING, "")));
            afterwards.put(
                    unequal,
                    changed.computeIfAbsent(
                            files, any -> with(files, index.apply(files), files.fileFormat(), files.options())));
            return unequal;
        });
        return mapped(between, files -> afterwards.getOrDefault(files, files));
    }

    public static HadoopFsRelation with(
            HadoopFsRelation files,
            FileIndex index,
            FileFormat format,
            scala.collection.immutable.Map<String, String> options) {
        return new HadoopFsRelation(
                index,
                files.partitionSchema(),
                files.dataSchema(),
                files.bucketSpec(),
                format,
                options,
                files.sparkSession());
    }

    /** The same leaf, read in about so many splits of one size. Spark takes the options for that from the relation's own session, and from nowhere else. */
    public static LogicalPlan inSplits(LogicalPlan leaf, int splits) {
        return of(leaf).map(files -> {
                    SparkSession own =
                            ((org.apache.spark.sql.classic.SparkSession) files.sparkSession()).cloneSession();
                    own.conf().set(SQLConf.FILES_MAX_PARTITION_BYTES().key(), Long.MAX_VALUE);
                    own.conf().set(SQLConf.FILES_MIN_PARTITION_NUM().key(), splits);
                    return CaseClasses.<LogicalPlan>with(
                            leaf,
                            "relation",
                            new HadoopFsRelation(
                                    files.location(),
                                    files.partitionSchema(),
                                    files.dataSchema(),
                                    files.bucketSpec(),
                                    files.fileFormat(),
                                    files.options(),
                                    own));
                })
                .orElse(leaf);
    }

    /** The same for a Dataset that only computes the columns of such a leaf. */
    public static Dataset<Row> inSplits(Dataset<Row> rows, int splits) {
        return SessionState.dataset(
                rows.sparkSession(), withLeafInSplits(rows.queryExecution().analyzed(), splits));
    }

    private static LogicalPlan withLeafInSplits(LogicalPlan node, int splits) {
        // Spark's own way to replace a child keeps one that is equal.
        return node.children().size() == 1 && Trees.isProjection(node)
                ? CaseClasses.with(
                        node, "child", withLeafInSplits(node.children().head(), splits))
                : inSplits(node, splits);
    }

    private static LogicalPlan mapped(LogicalPlan plan, UnaryOperator<HadoopFsRelation> change) {
        Function1<LogicalPlan, LogicalPlan> rule =
                node -> of(node).map(files -> CaseClasses.<LogicalPlan>with(node, "relation", change.apply(files)))
                        .orElse(node);
        return plan.transformUpWithSubqueries(PartialFunction.fromFunction(rule));
    }
}
