package dev.stepwise.tests.tables;

import static dev.stepwise.dsl.Dsl.*;
import static dev.stepwise.tests.tables.RemarkTable.REMARK;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import dev.stepwise.annotations.Table;
import dev.stepwise.dsl.Stepwise;
import dev.stepwise.dsl.table.Csv;
import dev.stepwise.dsl.table.Declarations;
import dev.stepwise.dsl.table.Reject;
import dev.stepwise.testkit.LocalSpark;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URI;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.IntStream;
import org.apache.commons.compress.compressors.CompressorStreamFactory;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** From folders and bytes to rows, which goes through Spark's internals. */
@Tag("every-spark")
@ExtendWith(LocalSpark.class)
class TextFilesTest {
    @Table
    record Remark(long customerId, @Nullable String text) {}

    /** Notes each folder that is listed. */
    public static final class Listed extends RawLocalFileSystem {
        static final Queue<String> FOLDERS = new ConcurrentLinkedQueue<>();

        @Override
        public URI getUri() {
            return URI.create("listed:///");
        }

        @Override
        public FileStatus[] listStatus(org.apache.hadoop.fs.Path folder) throws IOException {
            FOLDERS.add(folder.getName());
            return super.listStatus(folder);
        }
    }

    @TempDir
    Path folder;

    private final SparkSession spark;
    private final Stepwise stepwise;

    TextFilesTest(SparkSession spark) {
        this.spark = spark;
        this.stepwise = Stepwise.on(spark);
    }

    private String file(String name, String text) throws IOException {
        Files.createDirectories(folder.resolve(name).getParent());
        return Files.writeString(folder.resolve(name), text).toString();
    }

    @ParameterizedTest
    @CsvSource({"windows-1252, €5", "Shift_JIS, 表ソ", "UTF-16, 😀", "IBM037, Åse"})
    void anyCharsetIsReadOnceItIsNamed(Charset charset, String text) throws IOException {
        Path file = Files.writeString(folder.resolve("remarks.csv"), "Customer ID,text\r\n5," + text + "\r\n", charset);
        Csv files = Csv.files(file.toString());

        assertThatThrownBy(() -> stepwise.list(REMARK.csv(files)))
                .hasMessageContainingAll("remarks.csv", "Csv.encoding");
        assertThat(stepwise.list(REMARK.csv(files.encoding(charset)))).containsExactly(new Remark(5, text));
    }

    @Test
    void noRecordIsDeclaredFromTextInAnotherEncoding() throws IOException {
        Path file = Files.writeString(folder.resolve("remarks.csv"), "customer_id\n5\n", StandardCharsets.UTF_16LE);

        assertThatThrownBy(() -> Declarations.of("Remark", spark, Csv.files(file.toString())))
                .hasMessageContainingAll("remarks.csv", "Csv.encoding");
    }

    @Test
    void theBytesOfAnUndeclaredColumnStopNoRead() throws IOException {
        Files.writeString(folder.resolve("a.csv"), "customerId,blå,text,blå\n5,å,a,\n", StandardCharsets.ISO_8859_1);
        Files.writeString(
                folder.resolve("a.json"), "{\"customerId\":5,\"x\":\"å\",\"text\":\"a\"}", StandardCharsets.ISO_8859_1);

        assertThat(stepwise.list(REMARK.csv(folder + "/a.csv")))
                .isEqualTo(stepwise.list(REMARK.json(folder + "/a.json")))
                .containsExactly(new Remark(5, "a"));
    }

    @ParameterizedTest
    @CsvSource({"gz, gz", "gzip, gz", "zst, zstd", "zstd, zstd", "bz2, bzip2", "deflate, deflate"})
    void anyOfSparksCodecsIsRead(String ending, String codec) throws Exception {
        assumeFalse(spark.version().startsWith("4.0") && ending.matches("gzip|zstd?"), "Spark 4.1 added it");
        spark.conf().set("spark.sql.files.maxPartitionBytes", 40);
        for (List<String> file : List.of(
                List.of("csv", "customer_id,text\n5,a\n"), List.of("json", "{\"customer_id\":5,\"text\":\"a\"}"))) {
            try (OutputStream out = new CompressorStreamFactory()
                    .createCompressorOutputStream(
                            codec, Files.newOutputStream(folder.resolve(file.get(0) + "." + ending)))) {
                out.write(file.get(1).getBytes(StandardCharsets.UTF_8));
            }
        }

        assertThat(stepwise.list(from(REMARK.csv(folder + "/csv.*")).unionAll(REMARK.json(folder + "/json.*"))))
                .containsExactly(new Remark(5, "a"), new Remark(5, "a"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"lz4", "snappy"})
    void soAreHadoopsFramesAsSparkWritesThem(String codec) {
        spark.sql("SELECT 5 AS customer_id")
                .write()
                .mode("append")
                .option("compression", codec)
                .json(folder.toString());

        assertThat(stepwise.list(REMARK.json(folder.toString()))).containsExactly(new Remark(5, null));
    }

    @Test
    void aSpaceAfterASeparatorIsTextUnlessTheHeaderHasOneToo() throws IOException {
        assertThat(stepwise.list(REMARK.csv(file("remarks.csv", "customer_id,text\n5, text\n"))))
                .containsExactly(new Remark(5, " text"));
    }

    @Test
    void aCompressedFileThatIsCutShortIsNoBadRow() throws Exception {
        spark.conf().set("spark.sql.files.ignoreCorruptFiles", true);
        Path file = folder.resolve("remarks.csv.gz");
        try (OutputStream out =
                new CompressorStreamFactory().createCompressorOutputStream("gz", Files.newOutputStream(file))) {
            out.write(("customer_id,text\n" + lines(50_000, "%d,a")).getBytes(StandardCharsets.UTF_8));
        }
        Files.write(file, Arrays.copyOf(Files.readAllBytes(file), (int) Files.size(file) - 100));

        assertThatThrownBy(() -> stepwise.list(REMARK.csv(file.toString()).accepted()))
                .hasMessageContainingAll("cannot read", "remarks.csv.gz");
    }

    private static String lines(int count, String format) {
        return IntStream.range(0, count).mapToObj(format::formatted).collect(joining("\n"));
    }

    @Test
    void aRejectedRowKeepsItsText() throws IOException {
        String rows = lines(20_000, "x%d,\"\"\"a\"\"\r\nb\"");

        assertThat(stepwise
                        .list(REMARK.csv(file("remarks.csv", "customer_id,text\n" + rows))
                                .rejected())
                        .stream()
                        .map(Reject::text)
                        .collect(joining("\n")))
                .isEqualTo(rows);
    }

    @Test
    void aFileWithoutAHeaderNeedsTheOption() throws IOException {
        Csv files = Csv.files(file("remarks.csv", "5;6\n7;\n"));

        assertThatThrownBy(() -> stepwise.list(REMARK.csv(files)))
                .hasMessageContainingAll("remarks.csv", "'customer_id'", "Csv.withoutHeader");
        assertThat(stepwise.list(REMARK.csv(files.withoutHeader())))
                .containsExactly(new Remark(5, "6"), new Remark(7, null));
        assertThat(stepwise.list(
                        REMARK.csv(files.withoutHeader("customer_id", "other")).mayLack("text")))
                .containsExactly(new Remark(5, null), new Remark(7, null));
    }

    @Test
    void quotesThatABackslashEscapesAreNeverMisread() throws IOException {
        List<String> texts = List.of("say \"hi\"", "5\" disk", "a\", b", "\"", "\"a\" and \\ b");
        String rows = texts.stream()
                .map(text -> "1,\"" + text.replace("\\", "\\\\").replace("\"", "\\\"") + "\"\n")
                .collect(joining());
        Csv files = Csv.files(file("remarks.csv", "customer_id,text\n" + rows));

        assertThat(stepwise.list(REMARK.csv(files).accepted())).isEmpty();
        assertThat(stepwise.list(REMARK.csv(files).rejected()))
                .isNotEmpty()
                .allMatch(row -> row.reason().contains("Csv.escape"));
        assertThat(stepwise.list(REMARK.csv(files.escape('\\'))))
                .map(Remark::text)
                .isEqualTo(texts);
        assertThat(stepwise.list(REMARK.csv(file("path.csv", "customer_id,text\n1,\"\"\"C:\\\"\"\r\nb\"\r\n"))))
                .containsExactly(new Remark(1, "\"C:\\\"\nb"));
    }

    @Test
    void anEmptyFolderHasNoRowsUnlessSparkSkipsWhatItHolds() throws IOException {
        file("customer_id=1/.gitkeep", "");
        String path = folder.toString();

        assertThat(List.of(REMARK.csv(path), REMARK.json(path), REMARK.parquet(path), REMARK.orc(path)))
                .allSatisfy(remarks -> assertThat(stepwise.list(remarks)).isEmpty());
        assertThat(stepwise.list(REMARK.csv(path).rejected())).isEmpty();
        file("2026/remarks.csv", "customer_id\n5\n");
        assertThatThrownBy(() -> stepwise.list(REMARK.csv(path)))
                .hasMessageContainingAll("2026/remarks.csv", "Spark skips");
    }

    @Test
    void theRowsOfAFolderWhoseNameIsNoValueAreBad() throws IOException {
        file("customer_id=5/remarks.csv", "text\na\n");
        file("customer_id=five/remarks.csv", "text\nb\n");
        var remarks = REMARK.csv(folder.toString());

        assertThatThrownBy(() -> stepwise.list(from(remarks).where(m -> m.customerId.gt(0))))
                .hasMessageContainingAll("customer_id=five", "'five' is no long");
        assertThat(stepwise.list(remarks.accepted())).containsExactly(new Remark(5, "a"));
        assertThat(stepwise.list(remarks.rejected())).map(Reject::text).containsExactly("b");
    }

    @Test
    void aQueryListsItsFilesOnce() throws IOException {
        file("customer_id=5/a.csv", "text\na\n");
        file("customer_id=5/b.csv", "other;text\n;b\n");
        file("customer_id=6/c.csv", "text\nc\n");
        spark.conf().set("fs.listed.impl", Listed.class.getName());
        spark.conf().set("spark.sql.sources.useV1SourceList", "");

        assertThat(stepwise.list(from(REMARK.csv("listed://" + folder)).where(m -> m.customerId.eq(5))))
                .containsExactlyInAnyOrder(new Remark(5, "a"), new Remark(5, "b"));
        assertThat(Listed.FOLDERS).containsOnlyOnce("customer_id=5", "customer_id=6");
    }

    @Test
    void filesInFoldersOfUndeclaredColumnsAreRead() throws IOException {
        file("year=2025/a.json", "{\"customer_id\": 5}");
        file("year=2026/b.json", "{\"customer_id\": 6}");

        assertThat(stepwise.list(REMARK.json(folder.toString())))
                .map(Remark::customerId)
                .containsExactlyInAnyOrder(5L, 6L);
    }

    @ParameterizedTest
    @ValueSource(strings = {"csv", "parquet"})
    void aFoldersNameMayEscapeItsLettersOrNot(String format) {
        for (String text : List.of("S%C3%A3o%20Paulo", "%E6%9D%B1%E4%BA%AC", "100%25C3%25A3")) {
            spark.sql("SELECT 5 AS customer_id")
                    .write()
                    .format(format)
                    .option("header", true)
                    .save(folder + "/text=" + text);
        }
        var remarks = format.equals("csv") ? REMARK.csv(folder.toString()) : REMARK.parquet(folder.toString());

        assertThat(stepwise.list(remarks))
                .extracting(Remark::text)
                .containsExactlyInAnyOrder("São Paulo", "東京", "100%C3%A3");
        assertThat(stepwise.list(from(remarks).where(r -> r.text.eq("東京")))).hasSize(1);
    }

    @Test
    void aPointInAWholeNumberBetweenTabsCouldBeThousands() throws Exception {
        Files.writeString(folder.resolve("a.csv"), "customer_id\ttext\n1.000\ta\n");

        assertThatThrownBy(() -> stepwise.list(REMARK.csv(folder.toString()))).hasMessageContaining("decimalMark");
    }

    @Test
    void aPairOfQuotesIsARowOfAFileWithOneColumn() throws Exception {
        Files.writeString(
                Files.createDirectory(folder.resolve("customer_id=5")).resolve("a.csv"), "text\na\n\"\"\n\nb\n");

        assertThat(stepwise.list(REMARK.csv(folder.toString())))
                .extracting(Remark::text)
                .containsExactly("a", null, "b");
    }
}
