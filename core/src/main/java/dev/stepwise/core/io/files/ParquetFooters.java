package dev.stepwise.core.io.files;

import static java.util.stream.Collectors.toSet;

import dev.stepwise.core.catalyst.FileTypes;
import dev.stepwise.core.schema.StoredType;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.parquet.HadoopReadOptions;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.format.converter.ParquetMetadataConverter;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.hadoop.metadata.ColumnPath;
import org.apache.parquet.hadoop.metadata.FileMetaData;
import org.apache.parquet.hadoop.metadata.ParquetMetadata;
import org.apache.parquet.hadoop.util.HadoopInputFile;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimeUnit;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.Type;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** The footers of Parquet files. */
record ParquetFooters() implements FooterReader {
    private static final String SPARKS_SCHEMA = "org.apache.spark.sql.parquet.row.metadata";

    @Override
    public String schemaText(Path file, Configuration hadoop) throws IOException {
        return head(file, hadoop).getSchema().toString();
    }

    @Override
    public StructType schema(SparkSession spark, Path file, Configuration hadoop) throws IOException {
        FileMetaData head = head(file, hadoop);
        Map<String, StructField> written = writtenBySpark(head);
        return DataTypes.createStructType(head.getSchema().getFields().stream()
                .map(column -> Optional.ofNullable(written.get(column.getName()))
                        .filter(field ->
                                leaves(column).allMatch(leaf -> kind(leaf).isEmpty()))
                        .orElseGet(() -> DataTypes.createStructField(column.getName(), type(spark, column), true)))
                .toList());
    }

    @Override
    public Map<String, List<Boolean>> nullLeaves(Path file, Configuration hadoop, Set<String> columns)
            throws IOException {
        ParquetMetadata footer = footer(file, hadoop, ParquetMetadataConverter.NO_FILTER);
        Set<ColumnPath> filled = footer.getBlocks().stream()
                .flatMap(group -> group.getColumns().stream())
                .filter(chunk -> columns.contains(chunk.getPath().toArray()[0]) && !isNull(chunk))
                .map(ColumnChunkMetaData::getPath)
                .collect(toSet());
        Map<String, List<Boolean>> leaves = new HashMap<>();
        for (String[] path : footer.getFileMetaData().getSchema().getPaths()) {
            if (columns.contains(path[0])) {
                leaves.computeIfAbsent(path[0], name -> new ArrayList<>()).add(!filled.contains(ColumnPath.get(path)));
            }
        }
        return leaves;
    }

    private static boolean isNull(ColumnChunkMetaData chunk) {
        Statistics<?> statistics = chunk.getStatistics();
        return chunk.getValueCount() == 0 || (statistics != null && statistics.getNumNulls() == chunk.getValueCount());
    }

    /** Only Spark's own note of the schema tells of collations, intervals and user-defined types. Spark, too, ignores one that it cannot parse. */
    private static Map<String, StructField> writtenBySpark(FileMetaData head) {
        Map<String, StructField> fields = new HashMap<>();
        try {
            Stream.ofNullable(head.getKeyValueMetaData().get(SPARKS_SCHEMA))
                    .flatMap(json -> Stream.of(((StructType) DataType.fromJson(json)).fields()))
                    .forEach(field -> fields.put(field.name(), field));
            return fields;
        } catch (Exception unknown) {
            return Map.of();
        }
    }

    private static DataType type(SparkSession spark, Type column) {
        DataType raw;
        try {
            raw = FileTypes.ofParquet(spark, plain(column));
        } catch (Exception unsupported) {
            // Spark throws checked exceptions without declaring them.
            return StoredType.unreadable(column.toString().strip().replaceAll("\\s+", " "));
        }
        List<PrimitiveType> stored = leaves(column).toList();
        if (stored.size() != StoredType.leaves(raw).size()) {
            // A variant is one value to Spark, and several leaves to Parquet.
            return StoredType.unreadable(raw.simpleString());
        }
        Iterator<PrimitiveType> next = stored.iterator();
        return StoredType.withLeaves(raw, type -> {
            PrimitiveType leaf = next.next();
            return kind(leaf)
                    .<DataType>map(kind -> new StoredType(
                            kind, leaf.getLogicalTypeAnnotation().toString().toLowerCase(Locale.ROOT), type))
                    .orElse(type);
        });
    }

    private static Stream<PrimitiveType> leaves(Type type) {
        return type.isPrimitive()
                ? Stream.of(type.asPrimitiveType())
                : type.asGroupType().getFields().stream().flatMap(ParquetFooters::leaves);
    }

    /** Without the annotations that have a {@link #kind}. */
    private static Type plain(Type type) {
        if (!type.isPrimitive()) {
            return type.asGroupType()
                    .withNewFields(type.asGroupType().getFields().stream()
                            .map(ParquetFooters::plain)
                            .toList());
        }
        PrimitiveType leaf = type.asPrimitiveType();
        return kind(leaf).isEmpty()
                ? leaf
                : new PrimitiveType(
                        leaf.getRepetition(), leaf.getPrimitiveTypeName(), leaf.getTypeLength(), leaf.getName());
    }

    /** Empty for a type that every version of Spark reads. */
    private static Optional<StoredType.Kind> kind(PrimitiveType leaf) {
        LogicalTypeAnnotation meaning = leaf.getLogicalTypeAnnotation();
        if (meaning instanceof LogicalTypeAnnotation.TimestampLogicalTypeAnnotation time) {
            return Optional.of(time.isAdjustedToUTC() ? StoredType.Kind.NANO_INSTANT : StoredType.Kind.NANO_DATE_TIME)
                    .filter(kind -> time.getUnit() == TimeUnit.NANOS);
        }
        if (meaning instanceof LogicalTypeAnnotation.TimeLogicalTypeAnnotation time) {
            return Optional.of(
                    switch (time.getUnit()) {
                        case MILLIS -> StoredType.Kind.TIME_MILLIS;
                        case MICROS -> StoredType.Kind.TIME_MICROS;
                        case NANOS -> StoredType.Kind.TIME_NANOS;
                    });
        }
        if (meaning instanceof LogicalTypeAnnotation.UUIDLogicalTypeAnnotation) {
            return Optional.of(StoredType.Kind.UUID);
        }
        // By name, since the Parquet of Spark 4.0 has no class for the null type.
        if (String.valueOf(meaning).equals("UNKNOWN")) {
            return Optional.of(StoredType.Kind.NULLS);
        }
        boolean usual = meaning == null
                || meaning instanceof LogicalTypeAnnotation.IntLogicalTypeAnnotation
                || meaning instanceof LogicalTypeAnnotation.DateLogicalTypeAnnotation
                || meaning instanceof LogicalTypeAnnotation.StringLogicalTypeAnnotation
                || meaning instanceof LogicalTypeAnnotation.EnumLogicalTypeAnnotation
                || meaning instanceof LogicalTypeAnnotation.JsonLogicalTypeAnnotation
                || meaning instanceof LogicalTypeAnnotation.BsonLogicalTypeAnnotation
                || (meaning instanceof LogicalTypeAnnotation.DecimalLogicalTypeAnnotation decimal
                        && decimal.getPrecision() <= DecimalType.MAX_PRECISION());
        return usual ? Optional.empty() : Optional.of(StoredType.Kind.OTHER);
    }

    private static FileMetaData head(Path file, Configuration hadoop) throws IOException {
        return footer(file, hadoop, ParquetMetadataConverter.SKIP_ROW_GROUPS).getFileMetaData();
    }

    private static ParquetMetadata footer(
            Path file, Configuration hadoop, ParquetMetadataConverter.MetadataFilter rowGroups) throws IOException {
        try (ParquetFileReader reader = ParquetFileReader.open(
                HadoopInputFile.fromPath(file, hadoop),
                HadoopReadOptions.builder(hadoop, file)
                        .withMetadataFilter(rowGroups)
                        .build())) {
            return reader.getFooter();
        }
    }
}
