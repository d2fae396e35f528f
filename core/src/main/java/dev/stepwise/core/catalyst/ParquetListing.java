package dev.stepwise.core.catalyst;

import dev.stepwise.core.plan.type.NumberTypes;
import dev.stepwise.core.schema.SparkTypes;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import org.apache.spark.sql.execution.datasources.PartitionDirectory;
import org.apache.spark.sql.execution.datasources.parquet.ParquetFileFormat;
import org.apache.spark.sql.types.StructField;
import org.jspecify.annotations.Nullable;

/** The Parquet files behind a Dataset that only renames, widens and prunes partitions, from Spark's own listing. */
public final class ParquetListing {
    /** A file, and the values that its folder gives to the partition columns. */
    public record DataFile(FileStatus status, Map<String, @Nullable Object> partition) {}

    private final HadoopFsRelation relation;
    private final List<Optional<String>> columns;
    private final List<Expression> pruning;

    private ParquetListing(HadoopFsRelation relation, List<Optional<String>> columns, List<Expression> pruning) {
        this.relation = relation;
        this.columns = columns;
        this.pruning = pruning;
    }

    public static Optional<ParquetListing> of(Dataset<Row> data) {
        LogicalPlan top = data.queryExecution().optimizedPlan();
        LogicalPlan filtered = top instanceof Project project ? project.child() : top;
        LogicalPlan leaf = filtered instanceof Filter filter ? filter.child() : filtered;
        // Subclasses of the format, such as Delta's, may store columns under other names.
        if (!(leaf instanceof LogicalRelation logical
                && logical.relation() instanceof HadoopFsRelation files
                && files.fileFormat().getClass() == ParquetFileFormat.class)) {
            return Optional.empty();
        }
        List<Expression> pruning = filtered instanceof Filter filter
                ? Trees.conjuncts(filter.condition()).toList()
                : List.of();
        Set<String> partitions = Set.of(files.partitionSchema().fieldNames());
        if (!pruning.stream()
                .allMatch(c -> c.deterministic()
                        && Trees.list(c.references().toSeq()).stream().allMatch(a -> partitions.contains(a.name())))) {
            return Optional.empty();
        }
        List<?> outputs = top instanceof Project project ? Trees.list(project.projectList()) : Trees.list(top.output());
        return Optional.of(new ParquetListing(
                files, outputs.stream().map(ParquetListing::storedName).toList(), pruning));
    }

    static Optional<String> storedName(Object output) {
        if (output instanceof Alias alias) {
            return storedName(alias.child());
        }
        if (output instanceof Cast cast
                && SparkTypes.flat(cast.dataType())
                        .flatMap(
                                to -> SparkTypes.flat(cast.child().dataType()).map(from -> NumberTypes.holds(to, from)))
                        .orElse(false)) {
            return storedName(cast.child());
        }
        return output instanceof Attribute attribute ? Optional.of(attribute.name()) : Optional.empty();
    }

    /** The name in the files of the Dataset's column at this position; empty where it is computed. */
    public Optional<String> column(int position) {
        return columns.get(position);
    }

    public boolean isPartition(int position) {
        return column(position)
                .filter(List.of(relation.partitionSchema().fieldNames())::contains)
                .isPresent();
    }

    /** The positions of the bucket columns, if the Dataset has them all. */
    public List<Integer> buckets() {
        List<Integer> positions = relation.bucketSpec().isEmpty()
                ? List.of()
                : Trees.list(relation.bucketSpec().get().bucketColumnNames()).stream()
                        .map(name -> columns.indexOf(Optional.of(name)))
                        .toList();
        return positions.contains(-1) ? List.of() : positions;
    }

    public List<DataFile> files() {
        List<DataFile> files = new ArrayList<>();
        StructField[] fields = relation.partitionSchema().fields();
        for (PartitionDirectory folder :
                Trees.list(relation.location().listFiles(Trees.seq(pruning), Trees.seq(List.<Expression>of())))) {
            Map<String, @Nullable Object> values = new HashMap<>();
            for (int i = 0; i < fields.length; i++) {
                values.put(fields[i].name(), PlainValues.toPlain(folder.values().get(i, fields[i].dataType())));
            }
            Trees.list(folder.files()).forEach(file -> files.add(new DataFile(file.fileStatus(), values)));
        }
        return files;
    }

    public Configuration hadoopConfiguration() {
        return relation.sparkSession().sessionState().newHadoopConfWithOptions(relation.options());
    }
}
