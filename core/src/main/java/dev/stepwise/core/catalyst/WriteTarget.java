package dev.stepwise.core.catalyst;

import dev.stepwise.core.plan.Setting;
import dev.stepwise.core.plan.Settings;
import dev.stepwise.core.planner.cluster.FileWrite;
import dev.stepwise.core.session.Scala;
import dev.stepwise.core.session.SessionOptions;
import dev.stepwise.core.spark.ExpressionTraits;
import dev.stepwise.core.spark.SessionState;
import dev.stepwise.core.spark.Trees;
import dev.stepwise.core.version.CaseClasses;
import java.io.Serializable;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.parquet.hadoop.ParquetOutputFormat;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.V2WriteCommand;
import org.apache.spark.sql.catalyst.trees.TreeNodeTag;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.execution.datasources.DataSourceUtils;
import org.apache.spark.sql.execution.datasources.InsertIntoHadoopFsRelationCommand;
import org.apache.spark.sql.execution.datasources.SaveIntoDataSourceCommand;
import org.apache.spark.sql.execution.datasources.V1WriteCommand;
import org.apache.spark.sql.execution.datasources.parquet.ParquetFileFormat;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import scala.Option;
import scala.jdk.javaapi.CollectionConverters;

/**
 * What a statement says of the files that it writes.
 *
 * @param partitions the names of the columns by which they are kept in folders
 */
record WriteTarget(List<String> partitions, FileWrite.Tasks tasks, List<String> parquetColumns)
        implements Serializable {
    private static final long serialVersionUID = 1;
    private static final String DELTA = "org.apache.spark.sql.delta.";
    private static final TreeNodeTag<WriteTarget> OF_QUERY = new TreeNodeTag<>("stepwise.write");

    /** Empty unless Spark runs the statement's query as a part of it, and that ends in files. */
    static Optional<WriteTarget> of(LogicalPlan statement) {
        if (statement instanceof V1WriteCommand write) {
            return Optional.of(new WriteTarget(
                    Scala.list(write.partitionColumns()).stream()
                            .map(Attribute::name)
                            .toList(),
                    write.bucketSpec().isDefined() ? FileWrite.Tasks.FIXED : FileWrite.Tasks.OPEN,
                    write instanceof InsertIntoHadoopFsRelationCommand files && hasOpenDictionaries(files)
                            ? Scala.list(files.outputColumnNames())
                            : List.of()));
        }
        return table(statement, "org.apache.iceberg.").map(table -> {
            // Iceberg shuffles for a partitioned or a sorted table, unless that is turned off.
            boolean shuffles =
                    (table.partitioning().length > 0 || table.properties().containsKey("sort-order"))
                            && !"none".equals(table.properties().get("write.distribution-mode"));
            return of(table, shuffles);
        });
    }

    private static boolean hasOpenDictionaries(InsertIntoHadoopFsRelationCommand write) {
        return write.fileFormat().getClass() == ParquetFileFormat.class
                && SessionState.hadoopConfiguration(SparkSession.active(), CollectionConverters.asJava(write.options()))
                        .getValByRegex("^parquet[.].*dictionary")
                        .isEmpty();
    }

    /** The statement, with the options of its writer that the settings ask for. */
    static LogicalPlan encoding(LogicalPlan statement, Settings write) {
        if (!(statement instanceof InsertIntoHadoopFsRelationCommand files)
                || !(write.has(Setting.NO_DICTIONARY) || write.has(Setting.DICTIONARY_SIZE))) {
            return statement;
        }
        Map<String, String> options = new HashMap<>(CollectionConverters.asJava(files.options()));
        write.get(Setting.NO_DICTIONARY).stream()
                .flatMap(names -> Stream.of(names.split(",")))
                .forEach(column -> options.put(ParquetOutputFormat.ENABLE_DICTIONARY + "#" + column, "false"));
        write.get(Setting.DICTIONARY_SIZE)
                .ifPresent(bytes -> options.put(ParquetOutputFormat.DICTIONARY_PAGE_SIZE, bytes.toString()));
        return CaseClasses.with(statement, "options", Scala.map(options));
    }

    private static Optional<Table> table(LogicalPlan statement, String format) {
        return statement instanceof V2WriteCommand write
                        && write.table() instanceof DataSourceV2Relation relation
                        && relation.table().getClass().getName().startsWith(format)
                ? Optional.of(relation.table())
                : Optional.empty();
    }

    private static WriteTarget of(Table table, boolean shuffles) {
        boolean byColumns =
                Stream.of(table.partitioning()).allMatch(by -> by.name().equals("identity"));
        return new WriteTarget(
                Stream.of(table.partitioning())
                        .filter(any -> byColumns)
                        .map(by -> String.join(".", by.references()[0].fieldNames()))
                        .toList(),
                shuffles ? FileWrite.Tasks.OF_FORMAT : byColumns ? FileWrite.Tasks.OPEN : FileWrite.Tasks.FIXED,
                List.of());
    }

    /** Delta runs a write's query by itself, as a query like any other. This is the statement with a query that tells of its write. */
    static LogicalPlan announced(LogicalPlan statement) {
        if (statement instanceof SaveIntoDataSourceCommand save
                && save.dataSource().getClass().getName().startsWith(DELTA)) {
            Map<String, String> options = new CaseInsensitiveStringMap(CollectionConverters.asJava(save.options()));
            List<String> partitions = Optional.ofNullable(options.get(DataSourceUtils.PARTITIONING_COLUMNS_KEY()))
                    .map(names -> Scala.list(DataSourceUtils.decodePartitioningColumns(names)))
                    .orElse(List.of());
            return CaseClasses.with(
                    statement,
                    "query",
                    new WriteTarget(
                                    partitions,
                                    isOptimized(options) ? FileWrite.Tasks.OF_FORMAT : FileWrite.Tasks.OPEN,
                                    List.of())
                            .on(save.query()));
        }
        return table(statement, DELTA)
                .flatMap(table -> CaseClasses.argument(statement, "analyzedQuery")
                        .flatMap(query -> Scala.optional((Option<?>) query))
                        .map(query -> CaseClasses.with(
                                statement,
                                "analyzedQuery",
                                Option.apply(of(table, isOptimized(table.properties()))
                                        .on((LogicalPlan) query)))))
                .orElse(statement);
    }

    /** Whether Delta shuffles the rows by itself. */
    private static boolean isOptimized(Map<String, String> options) {
        return Stream.concat(
                        options.entrySet().stream(),
                        CollectionConverters.asJava(SQLConf.get().getAllConfs()).entrySet().stream())
                .anyMatch(option -> option.getKey().toLowerCase(Locale.ROOT).matches(".*optimizewrite([.]enabled)?")
                        && SessionOptions.isTrue(option.getValue()));
    }

    private LogicalPlan on(LogicalPlan query) {
        LogicalPlan own = CaseClasses.copy(query);
        own.setAnalyzed();
        own.setTagValue(OF_QUERY, this);
        return own;
    }

    /** Of a plan that is built on an {@link #announced} query, or that gives the rows of a Delta {@code MERGE}. */
    static Optional<WriteTarget> announcedIn(LogicalPlan plan) {
        return Trees.nodes(plan)
                .flatMap(node -> Scala.optional(node.getTagValue(OF_QUERY)).stream())
                .findFirst()
                .or(() -> Optional.of(new WriteTarget(List.of(), FileWrite.Tasks.FIXED, List.of()))
                        .filter(any -> isOutputOfMerge(plan)));
    }

    /** Its other join, which finds the files to replace, ends in an aggregate. */
    private static boolean isOutputOfMerge(LogicalPlan plan) {
        LogicalPlan node = plan;
        boolean counts = false;
        for (;
                node.children().size() == 1 && !(node instanceof Aggregate);
                node = node.children().head()) {
            counts |= node.expressions().exists(value -> value.exists(ExpressionTraits::isDeltasCounter));
        }
        return counts && node instanceof Join;
    }
}
