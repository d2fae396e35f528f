package dev.stepwise.core.catalyst.table;

import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.execution.datasources.FileIndex;
import org.apache.spark.sql.execution.datasources.PartitionDirectory;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;
import scala.collection.immutable.Seq;

/** An index that goes by the filters of the data that its scan was planned with. Given others, Delta would run its job of listing again. */
public record ListedBy(FileIndex index, Seq<Expression> dataFilters) implements FileIndex {
    @Override
    public Seq<PartitionDirectory> listFiles(Seq<Expression> partitionFilters, Seq<Expression> laterFilters) {
        return index.listFiles(partitionFilters, dataFilters);
    }

    @Override
    public Seq<Path> rootPaths() {
        return index.rootPaths();
    }

    @Override
    public String[] inputFiles() {
        return index.inputFiles();
    }

    @Override
    public void refresh() {
        index.refresh();
    }

    @Override
    public long sizeInBytes() {
        return index.sizeInBytes();
    }

    @Override
    public StructType partitionSchema() {
        return index.partitionSchema();
    }

    /** The scans' own filters tell them apart, and Spark compares those whatever the ids of their columns. */
    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof ListedBy listed && index.equals(listed.index);
    }

    @Override
    public int hashCode() {
        return index.hashCode();
    }

    /** Plans print it, and the filters hold literals. */
    @Override
    public String toString() {
        return index.toString();
    }
}
