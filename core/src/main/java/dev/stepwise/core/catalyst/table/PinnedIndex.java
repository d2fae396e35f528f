package dev.stepwise.core.catalyst.table;

import dev.stepwise.core.catalyst.Trees;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.catalog.ExternalCatalogUtils$;
import org.apache.spark.sql.catalyst.expressions.BasePredicate;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.execution.datasources.CatalogFileIndex;
import org.apache.spark.sql.execution.datasources.FileStatusCache;
import org.apache.spark.sql.execution.datasources.FileStatusWithMetadata;
import org.apache.spark.sql.execution.datasources.InMemoryFileIndex;
import org.apache.spark.sql.execution.datasources.PartitionDirectory;
import org.apache.spark.sql.execution.datasources.PartitionPath;
import org.apache.spark.sql.execution.datasources.PartitionSpec;
import scala.Option;
import scala.collection.immutable.Seq;

/**
 * A catalog's partitioned table as one action sees it. The first scan that could read a partition settles for all others whether it
 * exists, and which files it has. It equals the table's own index, so that cached data is still found.
 */
final class PinnedIndex extends CatalogFileIndex {
    private final SparkSession spark;
    private final CatalogFileIndex live;
    private final Map<InternalRow, PartitionPath> seen = new LinkedHashMap<>();
    private final Map<Path, FileStatus[]> files = new HashMap<>();
    private final List<Predicate<PartitionPath>> asked = new ArrayList<>();

    PinnedIndex(SparkSession spark, CatalogFileIndex index) {
        super(spark, index.table(), index.sizeInBytes());
        this.spark = spark;
        this.live = index instanceof PinnedIndex earlier ? earlier.live : index;
    }

    @Override
    public synchronized InMemoryFileIndex filterPartitions(Seq<Expression> filters) {
        InMemoryFileIndex now = live.filterPartitions(filters);
        Set<InternalRow> present = new HashSet<>();
        Map<InternalRow, FileStatus[]> filesNow = filesOfPartitions(now);
        boolean first = asked.isEmpty();
        for (PartitionPath partition : Trees.list(now.partitionSpec().partitions())) {
            present.add(partition.values());
            if (!seen.containsKey(partition.values()) && asked.stream().noneMatch(test -> test.test(partition))) {
                seen.put(partition.values(), partition);
                files.putIfAbsent(partition.path(), filesNow.getOrDefault(partition.values(), new FileStatus[0]));
            }
        }
        Predicate<PartitionPath> wanted = passing(filters);
        asked.add(wanted);
        return first
                ? now
                : indexOf(seen.values().stream()
                        .filter(partition -> present.contains(partition.values()) || wanted.test(partition))
                        .toList());
    }

    private static Map<InternalRow, FileStatus[]> filesOfPartitions(InMemoryFileIndex index) {
        Seq<Expression> none = Trees.seq(List.of());
        Map<InternalRow, FileStatus[]> files = new HashMap<>();
        for (PartitionDirectory folder : Trees.list(index.listFiles(none, none))) {
            files.put(
                    folder.values(),
                    Trees.list(folder.files()).stream()
                            .map(FileStatusWithMetadata::fileStatus)
                            .toArray(FileStatus[]::new));
        }
        return files;
    }

    private InMemoryFileIndex indexOf(List<PartitionPath> partitions) {
        return new InMemoryFileIndex(
                spark,
                Trees.seq(partitions.stream().map(PartitionPath::path).toList()),
                table().storage().properties(),
                Option.apply(partitionSchema()),
                new Known(Map.copyOf(files)),
                Option.apply(new PartitionSpec(partitionSchema(), Trees.seq(partitions))),
                Option.empty());
    }

    private Predicate<PartitionPath> passing(Seq<Expression> filters) {
        if (filters.isEmpty()) {
            return partition -> true;
        }
        BasePredicate test =
                ExternalCatalogUtils$.MODULE$.generatePartitionPredicateByFilter(table(), partitionSchema(), filters);
        return partition -> {
            try {
                return test.eval(partition.values());
            } catch (RuntimeException failed) {
                // The catalog has listed without failing, so another of the filters spared it this partition.
                return false;
            }
        };
    }

    @Override
    public synchronized void refresh() {
        live.refresh();
        seen.clear();
        files.clear();
        asked.clear();
    }

    /** Answers for every folder, so that none is listed. */
    private static final class Known extends FileStatusCache {
        private final Map<Path, FileStatus[]> files;

        Known(Map<Path, FileStatus[]> files) {
            this.files = files;
        }

        @Override
        public Option<FileStatus[]> getLeafFiles(Path folder) {
            return Option.apply(files.get(folder));
        }

        @Override
        public void putLeafFiles(Path folder, FileStatus[] listed) {}

        @Override
        public void invalidateAll() {}
    }
}
