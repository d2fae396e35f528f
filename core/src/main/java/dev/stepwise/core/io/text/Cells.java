package dev.stepwise.core.io.text;

import static com.google.common.base.Preconditions.checkArgument;

import dev.stepwise.core.plan.type.Type;
import dev.stepwise.core.schema.ColumnNames;
import java.io.Serializable;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.text.ParsePosition;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** Reads the text of one cell as a declared type. Text that could mean two values is refused, never guessed at. */
final class Cells implements Serializable {
    private static final int LONGEST_NUMBER = 400;
    private static final Pattern GROUPED_BY_COMMA = Pattern.compile("[-+]?[1-9]\\d{0,2}(,\\d{3})+(\\.\\d*)?");
    private static final Pattern GROUPED_BY_POINT = Pattern.compile("[-+]?[1-9]\\d{0,2}(\\.\\d{3})+(,\\d*)?");
    private static final Pattern GROUPING_SPACE = Pattern.compile("(?<=\\d)\\h(?=\\d{3}(?!\\d))");
    private static final Pattern BOOKKEEPERS_MINUS = Pattern.compile("^\\((\\d[^()]*)\\)$|^(\\d[^-]*)-$");
    private static final Pattern ONE_GROUP = Pattern.compile("[-+]?[1-9]\\d{0,2}[.,]\\d{3}");
    private static final Pattern DAY_OR_MONTH = Pattern.compile("(\\d{1,2})[-./]\\d");
    private static final Pattern DAY_AND_TIME = Pattern.compile("(.+?)[T ](\\d{1,2}:\\d.*)");
    private static final List<DateTimeFormatter> DAYS = Stream.of(
                    "uuuu-M-d",
                    "uuuu/M/d",
                    "uuuu.M.d",
                    "uuuuMMdd",
                    "d.M.uuuu",
                    "d/M/uuuu",
                    "M/d/uuuu",
                    "d-M-uuuu",
                    "M-d-uuuu",
                    "d MMM uuuu",
                    "d MMMM uuuu",
                    "d-MMM-uuuu",
                    "MMM d, uuuu",
                    "MMMM d, uuuu")
            .map(Cells::formatter)
            .toList();
    private static final DateTimeFormatter TIME = formatter("H:mm[:ss[.SSSSSS][.SSS]]");

    private final @Nullable String datePattern;
    private final @Nullable Character decimalMark;
    private final char separator;

    Cells(CsvOptions options, char separator) {
        this.datePattern = options.datePattern();
        this.decimalMark = options.decimalMark();
        this.separator = separator;
    }

    /** For what a program wrote, in which a point is a decimal point. */
    static Cells ofMachineText() {
        return new Cells(new CsvOptions(null, "UTF-8", null, '.', 0), ',');
    }

    /** For messages. */
    static String brief(String text) {
        return StringUtils.abbreviate(text, 80);
    }

    /**
     * Null for a blank cell that is not text. Throws an {@link IllegalArgumentException} that names the value.
     *
     * @param convention told how the cell was read, where other cells of its column must be read the same way
     */
    @Nullable
    Object read(@Nullable String cell, Type type, Consumer<String> convention) {
        if (cell == null || (cell.isBlank() && type != Type.Atom.STRING)) {
            return null;
        }
        try {
            return typed(cell, type, convention);
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException("the value '" + brief(cell) + "' " + e.getMessage(), e);
        }
    }

    private Object typed(String cell, Type type, Consumer<String> convention) {
        if (cell.indexOf('\uFFFD') >= 0) {
            throw new IllegalArgumentException(
                    "is not in the expected encoding; name the file's with Csv.encoding(...)");
        }
        String text = cell.strip();
        try {
            if (type instanceof Type.Decimal decimal) {
                return decimal.exactly(number(text, convention)).orElseThrow(ArithmeticException::new);
            }
            if (type instanceof Type.Enumeration enumeration) {
                return enumeration
                        .names()
                        .get(ColumnNames.findSame(text, enumeration.names()).orElseThrow(ArithmeticException::new));
            }
            return switch ((Type.Atom) type) {
                case BOOLEAN -> truth(text.toLowerCase(Locale.ROOT));
                case BYTE -> (Object) number(text, convention).byteValueExact();
                case SHORT -> (Object) number(text, convention).shortValueExact();
                case INT -> (Object) number(text, convention).intValueExact();
                case LONG -> (Object) number(text, convention).longValueExact();
                case FLOAT -> (Object) Float.parseFloat(floating(text, convention));
                case DOUBLE -> (Object) Double.parseDouble(floating(text, convention));
                case DATE ->
                    Optional.of(dateTime(text, convention))
                            .filter(t -> t.toLocalTime().equals(LocalTime.MIDNIGHT))
                            .orElseThrow(ArithmeticException::new)
                            .toLocalDate();
                case DATE_TIME -> dateTime(text, convention);
                case INSTANT ->
                    OffsetDateTime.parse(text.replaceFirst(" ", "T")).toInstant();
                case BINARY -> cell.getBytes(StandardCharsets.UTF_8);
                case STRING, NULL -> cell;
            };
        } catch (ArithmeticException | NumberFormatException | DateTimeException e) {
            throw new IllegalArgumentException(
                    "is no " + type
                            + (type == Type.Atom.INSTANT
                                    ? " with an offset, such as 2026-03-04T10:00:00Z"
                                    : type == Type.Atom.DATE
                                            ? "; if it is one in another spelling, name that with Csv.datePattern(...)"
                                            : ""),
                    e);
        }
    }

    private static boolean truth(String text) {
        return switch (text) {
            case "true", "yes", "1" -> true;
            case "false", "no", "0" -> false;
            default -> throw new NumberFormatException();
        };
    }

    /** As Java spells it. A decimal has no negative zero. */
    private String floating(String text, Consumer<String> convention) {
        if (text.equals("NaN") || text.endsWith("Infinity")) {
            return text;
        }
        BigDecimal number = number(text, convention);
        return number.signum() == 0 && text.startsWith("-") ? "-0" : number.toString();
    }

    private BigDecimal number(String typed, Consumer<String> convention) {
        checkArgument(typed.length() <= LONGEST_NUMBER, "is too long for a number");
        String text = GROUPING_SPACE
                .matcher(BOOKKEEPERS_MINUS.matcher(typed).replaceFirst("-$1$2").replace('\u2212', '-'))
                .replaceAll("");
        // Where commas separate the cells, a point is a decimal point.
        if (decimalMark == null && ONE_GROUP.matcher(text).matches() && (text.contains(",") || separator == ';')) {
            throw new IllegalArgumentException("could be a fraction or thousands; settle it with Csv.decimalMark(...)");
        }
        boolean commaIsMark = decimalMark != null
                ? decimalMark == ','
                : !GROUPED_BY_COMMA.matcher(text).matches()
                        && (text.contains(",") || text.indexOf('.') != text.lastIndexOf('.'));
        String grouping = commaIsMark ? "." : ",";
        if (text.contains(grouping)
                && !(commaIsMark ? GROUPED_BY_POINT : GROUPED_BY_COMMA)
                        .matcher(text)
                        .matches()) {
            throw new NumberFormatException();
        }
        if (text.contains(",") || text.contains(".")) {
            convention.accept(commaIsMark ? "a decimal comma" : "a decimal point");
        }
        return new BigDecimal(text.replace(grouping, "").replace(',', '.'));
    }

    private LocalDateTime dateTime(String text, Consumer<String> convention) {
        Matcher parts = DAY_AND_TIME.matcher(text);
        if (!parts.matches()) {
            return day(text, convention).atStartOfDay();
        }
        return day(parts.group(1), convention)
                .atTime(LocalTime.parse(
                        parts.group(2), parts.group(2).charAt(1) == ':' ? TIME : DateTimeFormatter.ISO_LOCAL_TIME));
    }

    private LocalDate day(String text, Consumer<String> convention) {
        List<LocalDate> readings = (datePattern == null ? DAYS : List.of(formatter(datePattern.replace('y', 'u'))))
                .stream().flatMap(format -> parsed(text, format)).distinct().toList();
        if (readings.size() > 1) {
            throw new IllegalArgumentException(
                    "could have the day or the month first; settle it with Csv.datePattern(...)");
        }
        LocalDate day = readings.stream().findFirst().orElseThrow(() -> new DateTimeException(text));
        Matcher start = DAY_OR_MONTH.matcher(text);
        if (start.lookingAt() && day.getDayOfMonth() != day.getMonthValue()) {
            convention.accept(
                    Integer.parseInt(start.group(1)) == day.getDayOfMonth() ? "the day first" : "the month first");
        }
        return day;
    }

    private static Stream<LocalDate> parsed(String text, DateTimeFormatter format) {
        ParsePosition position = new ParsePosition(0);
        Object day = format.toFormat(LocalDate::from).parseObject(text, position);
        return day != null && position.getIndex() == text.length() ? Stream.of((LocalDate) day) : Stream.empty();
    }

    private static DateTimeFormatter formatter(String pattern) {
        return new DateTimeFormatterBuilder()
                .parseCaseInsensitive()
                .appendPattern(pattern)
                .toFormatter(Locale.ENGLISH)
                .withResolverStyle(ResolverStyle.STRICT);
    }
}
