package dev.stepwise.samples.tpch;

import com.google.common.collect.Iterables;
import dev.stepwise.dsl.Stepwise;
import io.trino.tpch.TpchColumn;
import io.trino.tpch.TpchEntity;
import io.trino.tpch.TpchTable;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.sql.Date;
import java.time.LocalDate;
import java.util.Iterator;
import java.util.List;
import org.apache.spark.api.java.function.FlatMapFunction;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;

/** Generates TPC-H as Parquet, with decimal money columns, and binds the tables to it. */
public final class TpchData {
    public static final List<String> TABLES =
            TpchTable.getTables().stream().map(TpchTable::getTableName).toList();

    private TpchData() {}

    /** Skips each table that is already there. */
    public static void generate(SparkSession spark, Path folder, double scale) {
        for (String name : TABLES) {
            StructType schema = DataTypes.createStructType(TpchTable.getTable(name).getColumns().stream()
                    .map(column -> DataTypes.createStructField(column.getColumnName(), type(column), true))
                    .toList());
            int files = (int) Math.ceil(scale
                    * (name.equals("lineitem") ? 2 : name.equals("nation") || name.equals("region") ? 1e-9 : 0.5));
            FlatMapFunction<Long, Row> generator =
                    file -> rows(TpchTable.getTable(name), scale, file.intValue() + 1, files);
            spark.range(0, files, 1, files)
                    .flatMap(generator, Encoders.row(schema))
                    .write()
                    .mode("ignore")
                    .parquet(folder.resolve(name).toString());
        }
    }

    /** To the catalog's tables or views of the specification's names. */
    public static Stepwise bind(SparkSession spark) {
        return Stepwise.on(spark)
                .with(
                        CustomerTable.CUSTOMER.catalog("customer"),
                        OrdersTable.ORDERS.catalog("orders"),
                        LineitemTable.LINEITEM.catalog("lineitem"),
                        PartTable.PART.catalog("part"),
                        PartsuppTable.PARTSUPP.catalog("partsupp"),
                        SupplierTable.SUPPLIER.catalog("supplier"),
                        NationTable.NATION.catalog("nation"),
                        RegionTable.REGION.catalog("region"));
    }

    private static DataType type(TpchColumn<?> column) {
        return switch (column.getType().getBase()) {
            case IDENTIFIER -> DataTypes.LongType;
            case INTEGER -> DataTypes.IntegerType;
            case DATE -> DataTypes.DateType;
            case DOUBLE -> DataTypes.createDecimalType(12, 2);
            case VARCHAR -> DataTypes.StringType;
        };
    }

    private static <E extends TpchEntity> Iterator<Row> rows(TpchTable<E> table, double scale, int file, int files) {
        return Iterables.transform(
                        table.createGenerator(scale, file, files),
                        entity -> RowFactory.create(table.getColumns().stream()
                                .map(column -> value(column, entity))
                                .toArray()))
                .iterator();
    }

    private static <E extends TpchEntity> Object value(TpchColumn<E> column, E entity) {
        return switch (column.getType().getBase()) {
            case IDENTIFIER -> column.getIdentifier(entity);
            case INTEGER -> column.getInteger(entity);
            case DATE -> Date.valueOf(LocalDate.ofEpochDay(column.getDate(entity)));
            case DOUBLE -> BigDecimal.valueOf(Math.round(column.getDouble(entity) * 100), 2);
            case VARCHAR -> column.getString(entity);
        };
    }
}
