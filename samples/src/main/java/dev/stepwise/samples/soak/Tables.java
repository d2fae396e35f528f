package dev.stepwise.samples.soak;

import static dev.stepwise.samples.soak.CellTable.CELL;
import static org.apache.spark.sql.functions.col;

import com.google.common.base.Suppliers;
import dev.stepwise.annotations.Digits;
import dev.stepwise.annotations.Result;
import dev.stepwise.annotations.Table;
import dev.stepwise.dsl.Dsl;
import dev.stepwise.dsl.table.Source;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.api.java.UDF0;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataTypes;
import org.jspecify.annotations.Nullable;

/**
 * The tables of a run of seeds: nulls, duplicates, hot keys, NaN, negative zero and extreme values, behind each kind of binding. The column
 * {@code txt} is a number exactly where {@code kind} is 0, so that parsing it fails unless something guards it.
 */
final class Tables {
    static final long HOT_KEY = 1;
    static final String HOT_TEXT = "a";
    static final LocalDate HOT_DAY = LocalDate.of(2026, 3, 1);

    /** Just too large to pass for tiny, so that it is really sampled. */
    private static final int LARGE = 50_000;

    private static final String LIST = "list";
    private static final List<Long> KEYS = List.of(0L, 2L, 3L, 63L, 64L, -1L, Long.MIN_VALUE, Long.MAX_VALUE);
    private static final List<String> TEXTS = List.of("", HOT_TEXT, HOT_TEXT, HOT_TEXT, "A", "abc", "åabc\n", "å");
    private static final List<Double> DOUBLES = List.of(Double.NaN, 0.0, -0.0, 1.5, -2.0, Double.NEGATIVE_INFINITY);
    private static final List<String> AMOUNTS = List.of("0.01", "-7.50", "12.00", "99999999999999999.99");

    @Result
    record Point(long x, @Nullable String tag) {}

    /** In some runs {@code c} is collated without regard to case. */
    @Table
    record Cell(
            long id,
            int kind,
            @Nullable String txt,
            @Nullable Long k,
            @Nullable Long v,
            @Nullable String s,
            @Nullable String c,
            @Nullable Double d,
            @Nullable @Digits(precision = 30, scale = 2) BigDecimal m,
            @Nullable LocalDate day,
            @Nullable List<Long> tags,
            @Nullable Point at) {}

    private final Random random;
    private final SparkSession spark;
    private final boolean collated;
    private final List<Built> small = new ArrayList<>();
    private final Supplier<Built> large;
    private final Dataset<Row> local;

    Tables(SparkSession spark, Path folder, long seed) {
        this.random = Choices.random(seed);
        this.spark = spark;
        this.collated = random.nextInt(4) == 0;
        this.local = rows(40);
        Built files = parquet("parquet", rows(60).repartition(3), 60, folder);
        Built partitioned = parquet("partitioned", rows(50), 50, folder, "kind");
        Dataset<Row> stored = spark.read().parquet(folder.resolve("parquet").toString());
        stored.createOrReplaceTempView("parquetPath");
        small.add(Built.table(CELL.parquet(folder.resolve("parquet").toString()), "parquetPath", 60));
        small.addAll(List.of(files, files, files, partitioned, partitioned, dataset("local", local, 40)));
        small.add(collated ? files : Built.table(CELL.list(cells(30)), LIST, 30));
        small.add(dataset("nearlyEmpty", rows(random.nextInt(2)), 1));
        small.add(dataset("sorted", stored.orderBy(col("id").desc()), 60)
                .unplaced()
                .inOrder(Built.Order.OF_SOURCE));
        this.large = Suppliers.memoize(() -> parquet("large", rows(LARGE), LARGE, folder))::get;
    }

    private Tables(Tables bound) {
        this.random = bound.random;
        this.spark = bound.spark;
        this.collated = bound.collated;
        this.local = bound.local;
        bound.small.forEach(table -> small.add(asView(table)));
        this.large = () -> asView(bound.large.get());
    }

    /** The same tables, each bound to the view of its name, so that a query's SQL can tell them apart. */
    Tables asViews() {
        return new Tables(this);
    }

    private static Built asView(Built table) {
        return table.text().equals(LIST)
                ? table
                : new Built(
                        Dsl.from(CELL.catalog(table.text())),
                        table.text(),
                        table.order(),
                        table.placed(),
                        table.rows());
    }

    Built any(Random choice) {
        return choice.nextInt(60) == 0 ? large.get() : Choices.of(choice, small);
    }

    /** Local rows whose key is drawn anew at each read. */
    Source<CellCols> withRandomKeys() {
        UDF0<@Nullable Long> key = () -> ThreadLocalRandom.current().nextInt(3) == 0
                ? null
                : (Long) ThreadLocalRandom.current().nextLong(3);
        Dataset<Row> rows = local.withColumn(
                "k", functions.udf(key, DataTypes.LongType).asNondeterministic().apply());
        rows.createOrReplaceTempView("cell");
        return CELL.dataset(rows);
    }

    /** Bound as a Dataset, which spares each query the listing. */
    private Built parquet(String name, Dataset<Row> rows, int count, Path folder, String... partitions) {
        rows.write().partitionBy(partitions).parquet(folder.resolve(name).toString());
        return dataset(name, spark.read().parquet(folder.resolve(name).toString()), count);
    }

    private static Built dataset(String name, Dataset<Row> rows, int count) {
        rows.createOrReplaceTempView(name);
        return Built.table(CELL.dataset(rows), name, count);
    }

    private Dataset<Row> rows(int count) {
        Dataset<Row> rows = spark.createDataset(cells(count), CELL.encoder()).toDF();
        return collated ? rows.withColumn("c", functions.collate(col("c"), "UTF8_LCASE")) : rows;
    }

    private List<Cell> cells(int count) {
        return LongStream.range(0, count).mapToObj(id -> cell(id, count)).toList();
    }

    private Cell cell(long id, int count) {
        int kind = random.nextInt(3);
        long rare = count == LARGE ? random.nextLong(count / 4) : Choices.of(random, KEYS);
        return new Cell(
                id,
                kind,
                kind == 0 ? Integer.toString(random.nextInt(5)) : "junk",
                orNull(random.nextInt(3) == 0 ? HOT_KEY : rare),
                orNull(random.nextLong(-3, 6)),
                orNull(Choices.of(random, TEXTS)),
                orNull(Choices.of(random, collated ? List.of("x", "X", "y", "Y", "z") : List.of("x", "y", "z"))),
                orNull(Choices.of(random, DOUBLES)),
                orNull(new BigDecimal(Choices.of(random, AMOUNTS))),
                orNull(HOT_DAY.plusDays(random.nextBoolean() ? 0 : random.nextInt(-40, 40))),
                orNull(random.longs(random.nextInt(4), 0, 4).boxed().toList()),
                orNull(new Point(random.nextInt(4), orNull(Choices.of(random, TEXTS)))));
    }

    private <T> @Nullable T orNull(T value) {
        return random.nextInt(6) == 0 ? null : value;
    }
}
