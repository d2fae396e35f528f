package dev.stepwise.core.io.files;

import dev.stepwise.core.catalyst.FileTypes;
import dev.stepwise.core.schema.StoredType;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.orc.ColumnStatistics;
import org.apache.orc.OrcFile;
import org.apache.orc.Reader;
import org.apache.orc.TypeDescription;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;

/** The footers of ORC files. */
record OrcFooters() implements FooterReader {
    @Override
    public String schemaText(Path file, Configuration hadoop) throws IOException {
        return stored(file, hadoop).toJson();
    }

    @Override
    public StructType schema(SparkSession spark, Path file, Configuration hadoop) throws IOException {
        TypeDescription row = stored(file, hadoop);
        return DataTypes.createStructType(IntStream.range(0, row.getChildren().size())
                .mapToObj(i -> DataTypes.createStructField(
                        row.getFieldNames().get(i), type(row.getChildren().get(i)), true))
                .toList());
    }

    @Override
    public Map<String, List<Boolean>> nullLeaves(Path file, Configuration hadoop, Set<String> columns)
            throws IOException {
        try (Reader reader = open(file, hadoop)) {
            TypeDescription row = reader.getSchema();
            ColumnStatistics[] statistics = reader.getStatistics();
            Map<String, List<Boolean>> leaves = new HashMap<>();
            for (String name : columns) {
                TypeDescription column =
                        row.getChildren().get(row.getFieldNames().indexOf(name));
                leaves.put(
                        name,
                        IntStream.rangeClosed(column.getId(), column.getMaximumId())
                                .filter(id -> row.findSubtype(id).getCategory().isPrimitive())
                                // A writer that counts nothing leaves the count of rows at zero too.
                                .mapToObj(id -> id < statistics.length
                                        && statistics[0].getNumberOfValues() == reader.getNumberOfRows()
                                        && statistics[id].getNumberOfValues() == 0)
                                .toList());
            }
            return leaves;
        }
    }

    private static DataType type(TypeDescription column) {
        try {
            return FileTypes.ofOrc(column);
        } catch (Exception unsupported) {
            // Spark throws checked exceptions without declaring them.
            return StoredType.unreadable(column.toString());
        }
    }

    private static TypeDescription stored(Path file, Configuration hadoop) throws IOException {
        try (Reader reader = open(file, hadoop)) {
            return reader.getSchema();
        }
    }

    private static Reader open(Path file, Configuration hadoop) throws IOException {
        return OrcFile.createReader(file, OrcFile.readerOptions(hadoop));
    }
}
