package dev.stepwise.tests.tables;

import static dev.stepwise.dsl.Dsl.*;
import static dev.stepwise.tests.tables.ArrivalTable.ARRIVAL;
import static dev.stepwise.tests.tables.MemoTable.MEMO;
import static dev.stepwise.tests.tables.TickTable.TICK;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stepwise.annotations.Table;
import dev.stepwise.dsl.Stepwise;
import dev.stepwise.dsl.table.Declarations;
import dev.stepwise.testkit.LocalSpark;
import dev.stepwise.tests.support.FinalPlan;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Instant;
import java.time.LocalDateTime;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.io.LocalOutputFile;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** Files as DuckDB and pandas write them. */
@Tag("every-spark")
@ExtendWith(LocalSpark.class)
class ForeignParquetTest {
    private static final String TOKEN = "00112233-4455-6677-8899-aabbccddeeff";
    private static final String ODD_COLUMNS = """
            SELECT 1::BIGINT AS id, 'n' AS note, TIMESTAMP_NS '1969-12-31 23:59:59.000001' AS seen, '%1$s'::UUID AS token,
                TIME '13:05:00' AS opens, INTERVAL 1 DAY AS wait, 4294967295::UINTEGER AS size, 1::UBIGINT AS huge,
                'b'::ENUM('a', 'b') AS grade, '{}'::JSON AS extra,
                {'tokens': ['%1$s'::UUID, NULL], 'wait': INTERVAL 1 DAY, 'closes': TIME '00:00:10.25'} AS stop
            """.formatted(TOKEN);

    @Table
    record Memo(long id, @Nullable String note) {}

    @Table
    record Halt(List<@Nullable String> tokens, String closes) {}

    @Table
    record Arrival(
            long id,
            LocalDateTime seen,
            String token,
            String opens,
            long size,
            String grade,
            String extra,
            Halt stop) {}

    @Table
    record Tick(@Nullable Instant at) {}

    @Table
    record RawTick(@Nullable Long at) {}

    @Table
    record Misfit(Instant seen, long opens, String size, long absent) {}

    @Table
    record Labelled(long id, @Nullable List<String> labels) {}

    @TempDir
    Path folder;

    private final SparkSession spark;
    private final Stepwise stepwise;

    ForeignParquetTest(SparkSession spark) {
        this.spark = spark;
        this.stepwise = Stepwise.on(spark);
    }

    private String duck(String name, String sql) throws SQLException {
        try (Connection duck = DriverManager.getConnection("jdbc:duckdb:");
                Statement statement = duck.createStatement()) {
            statement.execute("COPY (" + sql + ") TO '" + folder.resolve(name) + "' (FORMAT parquet)");
        }
        return folder.toString();
    }

    private String write(String name, String columns, boolean statistics, Consumer<Group> fill) throws IOException {
        MessageType schema = MessageTypeParser.parseMessageType("message m {" + columns + "}");
        Group row = new SimpleGroup(schema);
        fill.accept(row);
        try (ParquetWriter<Group> writer = ExampleParquetWriter.builder(new LocalOutputFile(folder.resolve(name)))
                .withType(schema)
                .withStatisticsEnabled(statistics)
                .build()) {
            writer.write(row);
        }
        return folder.toString();
    }

    @Test
    void aColumnThatIsNotDeclaredNeverStopsTheRead() throws SQLException, IOException {
        duck("a.parquet", ODD_COLUMNS);
        String path = write(
                "b.parquet",
                "required int64 id; required binary note (STRING); required fixed_len_byte_array(2) half (FLOAT16);",
                true,
                row -> row.append("id", 2L).append("note", "m").append("half", Binary.fromString("ab")));

        assertThat(stepwise.list(MEMO.parquet(path))).containsExactlyInAnyOrder(new Memo(1, "n"), new Memo(2, "m"));
        assertThat(stepwise.list(MEMO.format("parquet", Map.of("path", path, "pathGlobFilter", "a.*"))))
                .containsExactly(new Memo(1, "n"));
    }

    @Test
    void declaredColumnsAreReadExactlyInOneScanThatTakesFilters() throws SQLException {
        var arrivals = from(ARRIVAL.parquet(duck("a.parquet", ODD_COLUMNS))).where(a -> a.id.gt(0));

        assertThat(stepwise.list(arrivals))
                .containsExactly(new Arrival(
                        1,
                        LocalDateTime.parse("1969-12-31T23:59:59.000001"),
                        TOKEN,
                        "13:05:00",
                        4_294_967_295L,
                        "b",
                        "{}",
                        new Halt(Arrays.asList(TOKEN, null), "00:00:10.25")));
        assertThat(FinalPlan.run(stepwise.dataFrame(arrivals)).all(FileSourceScanExec.class))
                .singleElement()
                .satisfies(scan ->
                        assertThat(scan.metadata().apply("PushedFilters")).contains("GreaterThan(id,0)"));
    }

    @Test
    void nanosecondsAreNeverRounded() throws IOException {
        String column = "optional int64 at (TIMESTAMP(NANOS,true));";
        write("a.parquet", column, true, row -> {});
        String path = write("b.parquet", column, true, row -> row.add("at", 1_000_002_000L));

        assertThat(stepwise.list(TICK.format("parquet", Map.of(), path)))
                .containsExactlyInAnyOrder(new Tick(null), new Tick(Instant.ofEpochSecond(1, 2000)));

        write("fine.parquet", column, true, row -> row.add("at", 7L));

        assertThatThrownBy(() -> stepwise.list(TICK.parquet(path)))
                .hasMessageContainingAll("fine.parquet", "column 'at'", "declare it as long");
        assertThat(stepwise.list(RawTickTable.RAW_TICK.parquet(path)))
                .containsExactlyInAnyOrder(new RawTick(null), new RawTick(1_000_002_000L), new RawTick(7L));
    }

    @Test
    void everyMismatchIsListedWithItsFileAndRemedy() throws SQLException {
        String path = duck("a.parquet", ODD_COLUMNS);

        for (var misfits :
                List.of(MisfitTable.MISFIT.parquet(path), MisfitTable.MISFIT.format("parquet", Map.of(), path))) {
            assertThatThrownBy(() -> stepwise.list(misfits))
                    .hasMessageContainingAll(
                            "a.parquet",
                            "column 'seen' is timestamp(nanos,false) but is declared instant; declare it as LocalDateTime",
                            "column 'opens' is time(micros,false) but is declared long; declare it as String",
                            "column 'size' is long but is declared string",
                            "column 'absent' is missing",
                            "@Col");
        }
    }

    @Test
    void aRecordIsPrintedForSuchAFile() throws SQLException, IOException {
        Files.createDirectory(folder.resolve("zone=a"));

        assertThat(Declarations.ofParquet("Stop", spark, duck("zone=a/a.parquet", ODD_COLUMNS)))
                .contains(
                        "LocalDateTime seen",
                        "UUID token",
                        "String opens",
                        "List<@Nullable UUID> tokens",
                        "String zone",
                        "// Left out: \"wait\"");
    }

    @Test
    void aColumnOfAnotherTypeIsNullInTheFilesWhereItHasNoValue() throws SQLException {
        duck("a.parquet", "SELECT 1::BIGINT AS id, NULL::DOUBLE AS note, [] AS labels");
        duck("b.parquet", "SELECT 2::BIGINT AS id, 'n' AS note, ['x'] AS labels");
        String path = duck("c.parquet", "SELECT 3::BIGINT AS id, NULL AS note, NULL AS labels");

        for (var memos : List.of(MEMO.parquet(path), MEMO.format("parquet", Map.of(), path))) {
            assertThat(stepwise.list(memos))
                    .containsExactlyInAnyOrder(new Memo(1, null), new Memo(2, "n"), new Memo(3, null));
        }
        assertThat(stepwise.list(LabelledTable.LABELLED.parquet(path)))
                .containsExactlyInAnyOrder(
                        new Labelled(1, List.of()), new Labelled(2, List.of("x")), new Labelled(3, null));

        duck("d.parquet", "SELECT 4::BIGINT AS id, unnest([NULL, 1.5::DOUBLE]) AS note, [] AS labels");

        assertThatThrownBy(() -> stepwise.list(MEMO.parquet(path)))
                .hasMessageContainingAll("d.parquet", "column 'note' is double but is declared string")
                .hasMessageNotContaining("a.parquet");
    }

    @Test
    void withoutStatisticsNoColumnIsTakenForNull() throws IOException {
        String path = write(
                "a.parquet",
                "required int64 id; optional double note;",
                false,
                row -> row.append("id", 1L).append("note", 1.5));

        assertThatThrownBy(() -> stepwise.list(MEMO.parquet(path)))
                .hasMessageContainingAll("a.parquet", "column 'note' is double");
    }

    @Test
    void orcStatisticsProveNullsToo() {
        String path = folder.toString();
        spark.sql("SELECT 1L AS id, CAST(NULL AS DOUBLE) AS note")
                .write()
                .mode("append")
                .orc(path);

        assertThat(stepwise.list(MEMO.orc(path))).containsExactly(new Memo(1, null));

        spark.sql("SELECT 2L AS id, 1D AS note").write().mode("append").orc(path);

        assertThatThrownBy(() -> stepwise.list(MEMO.orc(path))).hasMessageContaining("column 'note' is double");
    }
}
