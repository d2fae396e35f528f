package dev.stepwise.tests.write;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.base.Strings;
import dev.stepwise.annotations.Digits;
import dev.stepwise.annotations.Table;
import dev.stepwise.core.write.Written;
import dev.stepwise.dsl.Stepwise;
import dev.stepwise.dsl.query.Writing;
import dev.stepwise.dsl.table.Binding;
import dev.stepwise.dsl.table.Cols;
import dev.stepwise.dsl.table.Sink;
import dev.stepwise.dsl.table.TableType;
import dev.stepwise.testkit.LocalSpark;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Random rows, rich in what formats trip over, read back as they were written. */
@ExtendWith(LocalSpark.class)
class RoundTripTest {
    private static final int ROWS = 1500;
    private static final ObjectMapper JSON = new ObjectMapper().findAndRegisterModules();
    private static final List<String> SCRAPS = List.of(
            "",
            " ",
            "'",
            "\"",
            ",",
            ";",
            "\t",
            "\n",
            "\r",
            "\r\n",
            "=",
            "+",
            "-",
            "@",
            "\\",
            "#",
            "1",
            "0.5",
            "a",
            "å",
            "😀",
            "\0",
            "\uFEFF",
            "\uFFFD",
            "\uFFFF",
            "\u2028",
            "null",
            "%",
            "/",
            "*",
            ", text",
            "+47-22334455",
            "a,b\n1,2\n");

    @Table
    @SuppressWarnings("ArrayRecordComponent")
    record Flat(
            @Nullable String text,
            byte @Nullable [] bytes,
            @Nullable Long whole,
            @Nullable Float single,
            @Nullable Double wide,
            @Nullable @Digits(precision = 38, scale = 10) BigDecimal exact,
            @Nullable Boolean flag,
            @Nullable LocalDate day,
            @Nullable LocalDateTime clock,
            @Nullable Instant moment,
            @Nullable String last) {}

    @Table
    record Nest(Flat inner, List<@Nullable String> notes, Map<String, Double> scores) {}

    @Table
    record Alone(@Nullable String text) {}

    @Table
    record Filed(long id, @Nullable String key) {}

    @TempDir
    Path folder;

    private final Random random = new Random(Long.getLong("seed", 15));
    private final Stepwise stepwise;

    RoundTripTest(SparkSession spark) {
        spark.conf().set("spark.sql.session.timeZone", "America/St_Johns");
        this.stepwise = Stepwise.on(spark);
    }

    private String text() {
        return IntStream.range(0, random.nextInt(5))
                .mapToObj(i -> SCRAPS.get(random.nextInt(SCRAPS.size())))
                .collect(joining());
    }

    private double wide() {
        List<Double> odd = List.of(-0.0, 0.0, Double.NaN, Double.NEGATIVE_INFINITY, Double.MIN_VALUE, 1.234, 1e22);
        return random.nextBoolean() ? odd.get(random.nextInt(odd.size())) : Double.longBitsToDouble(random.nextLong());
    }

    /** From the year 1 to 12000, but not in the days that ORC lacks. */
    private LocalDateTime clock() {
        LocalDateTime time =
                LocalDateTime.of(1, 1, 2, 0, 0).plus(random.nextLong(378_000_000_000_000_000L), ChronoUnit.MICROS);
        return time.getYear() == 1582 ? clock() : time;
    }

    private Flat flat() {
        double nulls = random.nextInt(10) == 0 ? 1 : 0.2;
        UnaryOperator<Object> maybe = value -> random.nextDouble() < nulls ? null : value;
        byte[] bytes = new byte[random.nextInt(4)];
        random.nextBytes(bytes);
        return new Flat(
                (String) maybe.apply(text()),
                (byte[]) maybe.apply(bytes),
                (Long) maybe.apply(random.nextLong() >> random.nextInt(64)),
                (Float) maybe.apply(random.nextBoolean() ? (float) wide() : Float.intBitsToFloat(random.nextInt())),
                (Double) maybe.apply(wide()),
                (BigDecimal) maybe.apply(new BigDecimal(new BigInteger(random.nextInt(120), random).negate(), 10)),
                (Boolean) maybe.apply(random.nextBoolean()),
                (LocalDate) maybe.apply(clock().toLocalDate()),
                (LocalDateTime) maybe.apply(clock()),
                (Instant) maybe.apply(clock().toInstant(ZoneOffset.UTC)),
                (String) maybe.apply(text()));
    }

    private <R, C extends Cols<R, ?>> void assertReadsBack(
            TableType<R, C> table, Supplier<R> row, int count, String format, UnaryOperator<Writing<C>> options) {
        List<R> rows = Stream.generate(row).limit(count).toList();
        String path = folder.resolve(UUID.randomUUID().toString()).toString();

        stepwise.write(
                table.list(rows),
                switch (format) {
                    case "csv" -> Sink.csv(path);
                    case "csv for Windows" -> Sink.csv(path).option("sep", ";").option("lineSep", "\r\n");
                    default -> Sink.format(format, path);
                },
                options);

        Binding<C> stored = switch (format) {
            case "csv", "csv for Windows" -> table.csv(path);
            case "json" -> table.json(path);
            case "orc" -> table.orc(path);
            default -> table.parquet(path);
        };
        List<String> read = new ArrayList<>(
                stepwise.list(stored).stream().map(RoundTripTest::spelt).toList());
        assertThat(rows.stream()
                        .map(RoundTripTest::spelt)
                        .filter(written -> !read.remove(written))
                        .limit(3))
                .as("rows that are lost")
                .isEmpty();
        assertThat(read).isEmpty();
    }

    private static String spelt(Object row) {
        return assertDoesNotThrow(() -> JSON.writeValueAsString(row));
    }

    @ParameterizedTest
    @ValueSource(strings = {"parquet", "orc", "json", "csv", "csv for Windows"})
    void anyValueReadsBack(String format) {
        assertReadsBack(FlatTable.FLAT, this::flat, ROWS, format, w -> w);
        assertReadsBack(
                AloneTable.ALONE, () -> new Alone(random.nextInt(5) == 0 ? null : text()), ROWS, format, w -> w);
        if (!format.startsWith("csv")) {
            assertReadsBack(
                    NestTable.NEST,
                    () -> new Nest(flat(), Arrays.asList(text(), null), Map.of(text(), wide())),
                    ROWS,
                    format,
                    w -> w);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"parquet", "csv"})
    void anyTextReadsBackFromAPartitionsName(String format) {
        assertReadsBack(
                FiledTable.FILED,
                () -> new Filed(random.nextLong(), Strings.emptyToNull(text().replaceAll("[^\\p{ASCII}]|\0", ""))),
                25,
                format,
                w -> w.partitionBy(f -> f.key));
    }

    @Test
    void noCsvCellStartsAsAFormula() throws IOException {
        List<Flat> rows = Stream.generate(this::flat).limit(ROWS).toList();
        Written written = stepwise.write(FlatTable.FLAT.list(rows), Sink.csv(folder.toString()));
        List<String> cells = Pattern.compile("\\G(\"(?:[^\"]|\"\")*+\"|[^,\"\r\n]*+)[,\n]")
                .matcher(Files.readString(Path.of(URI.create(written.files().get(0)))))
                .results()
                .map(cell -> cell.group(1).replaceAll("\\A\"|\"\\z", ""))
                .toList();

        assertThat(cells)
                .hasSize((ROWS + 1) * Flat.class.getRecordComponents().length)
                .filteredOn(cell -> cell.matches("(?s)[-+=@\t\r].*"))
                .isNotEmpty()
                .allMatch(
                        cell -> cell.matches("[-+][0-9 .,]*(E-?\\d+)?|-Infinity|\\+1\\d{4}-[-+\\d:.T]*"),
                        "a number or a day");
    }

    @Test
    void aValueThatAFormatWouldChangeFailsTheWrite() {
        Binding<FlatCols> gap = FlatTable.FLAT.list(List.of(
                new Flat("€", null, null, null, null, null, null, LocalDate.of(1582, 10, 10), null, null, null)));
        String path = folder.toString();

        assertThatThrownBy(() -> stepwise.write(gap, Sink.orc(path)))
                .hasMessageContaining("'1582-10-10' in the column 'day' would not read back");
        Flat lastSecond =
                new Flat(null, null, null, null, null, null, null, null, null, Instant.ofEpochMilli(-500), null);
        assertThatThrownBy(() -> stepwise.write(FlatTable.FLAT.list(List.of(lastSecond)), Sink.orc(path)))
                .hasMessageContaining("in the column 'moment' would not read back");
        assertThatThrownBy(() -> stepwise.write(
                        FiledTable.FILED.list(List.of(new Filed(1, "x._COPYING_"))),
                        Sink.parquet(path),
                        w -> w.partitionBy(f -> f.key)))
                .hasMessageContaining("a folder that Spark skips");
        assertThatThrownBy(() -> stepwise.write(gap, Sink.csv(path).option("encoding", "ISO-8859-1")))
                .hasMessageContaining("cannot be written in ISO-8859-1");
        for (String lost : Arrays.asList("a\nb", "", " ", "NA", null)) {
            assertThatThrownBy(() -> stepwise.write(
                            AloneTable.ALONE.list(List.of(new Alone(lost))),
                            Sink.format("csv", path).option("nullValue", "NA")))
                    .hasMessageContaining("would not read back unchanged");
        }
    }
}
