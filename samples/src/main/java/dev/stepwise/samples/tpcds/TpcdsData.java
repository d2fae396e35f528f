package dev.stepwise.samples.tpcds;

import com.google.common.collect.Iterables;
import io.trino.tpcds.Results;
import io.trino.tpcds.Session;
import io.trino.tpcds.Table;
import io.trino.tpcds.column.Column;
import io.trino.tpcds.column.ColumnType;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.apache.spark.api.java.function.FlatMapFunction;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;

/** Generates TPC-DS as Parquet, with decimal money columns and plain strings. */
public final class TpcdsData {
    public static final List<String> TABLES = Table.getBaseTables().stream()
            .filter(table -> table != Table.DBGEN_VERSION)
            .map(Table::getName)
            .toList();

    public static final Map<String, String> DAYS_OF_FACTS = Map.of(
            "store_sales", "ss_sold_date_sk",
            "store_returns", "sr_returned_date_sk",
            "catalog_sales", "cs_sold_date_sk",
            "catalog_returns", "cr_returned_date_sk",
            "web_sales", "ws_sold_date_sk",
            "web_returns", "wr_returned_date_sk",
            "inventory", "inv_date_sk");

    private TpcdsData() {}

    /** Skips each table that is already there. */
    public static void generate(SparkSession spark, Path folder, double scale) {
        for (String name : TABLES) {
            Table table = Table.getTable(name);
            StructType text = DataTypes.createStructType(Arrays.stream(table.getColumns())
                    .map(column -> DataTypes.createStructField(name(column), DataTypes.StringType, true))
                    .toList());
            // The generator splits only tables of a million rows or more, and gives the rest to its first file.
            int files =
                    table.hasChild() || table.isChild() || table == Table.INVENTORY ? (int) Math.ceil(2 * scale) : 1;
            FlatMapFunction<Long, Row> generator = file -> rows(table, scale, file.intValue() + 1, files);
            spark.range(0, files, 1, files)
                    .flatMap(generator, Encoders.row(text))
                    .select(Arrays.stream(table.getColumns())
                            .map(column -> functions.col(name(column)).cast(type(column.getType())))
                            .toArray(org.apache.spark.sql.Column[]::new))
                    .write()
                    .mode("ignore")
                    .parquet(folder.resolve(name).toString());
        }
    }

    /** Spark's queries follow an older edition of the specification in this one name. */
    private static String name(Column column) {
        return column.getName().equals("c_last_review_date_sk") ? "c_last_review_date" : column.getName();
    }

    private static DataType type(ColumnType type) {
        return switch (type.getBase()) {
            case IDENTIFIER -> DataTypes.LongType;
            case INTEGER -> DataTypes.IntegerType;
            case DATE -> DataTypes.DateType;
            case DECIMAL ->
                DataTypes.createDecimalType(
                        type.getPrecision().orElseThrow(), type.getScale().orElseThrow());
            case CHAR, VARCHAR, TIME -> DataTypes.StringType;
        };
    }

    private static Iterator<Row> rows(Table table, double scale, int file, int files) {
        Session session = Session.getDefaultSession()
                .withScale(scale)
                .withTable(table)
                .withParallelism(files)
                .withChunkNumber(file);
        return Iterables.transform(
                        Results.constructResults(table, session),
                        rows -> RowFactory.create(rows.get(0).toArray()))
                .iterator();
    }
}
