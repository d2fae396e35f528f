package dev.stepwise.core.plan.expr;

import dev.stepwise.core.plan.type.Type;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** The operators that work on one row at a time. Most are an SQL function of the name given here. */
public enum Scalar implements Operator.BuiltIn {
    EQ("="),
    EQ_NULL_SAFE("<=>"),
    LT("<"),
    LE("<="),
    GT(">"),
    GE(">="),
    IN("in"),
    AND("and"),
    OR("or"),
    NOT("not"),
    IS_NULL("isnull"),
    IS_NOT_NULL("isnotnull"),
    COALESCE("coalesce"),
    /** Conditions and values in turn, then the value for no match. */
    CASE("case"),
    GREATEST("greatest"),
    LEAST("least"),

    /** A conversion that succeeds for every value. */
    CAST("cast"),
    /** A conversion that gives null where it cannot succeed. */
    TRY_CAST("try_cast"),

    PLUS("+"),
    MINUS("-"),
    TIMES("*"),
    DIVIDE("/"),
    /** A decimal quotient, rounded once to the scale of the result type. */
    DIVIDE_TO_SCALE("/"),
    REMAINDER("%"),
    /** Of longs, without its fraction. */
    QUOTIENT("div"),
    /** Of a double. */
    ABS("abs"),
    ROUND("round"),
    RINT("rint"),
    FLOOR("floor"),
    CEIL("ceil"),
    SQRT("sqrt"),
    POWER("power"),
    EXP("exp"),
    LN("ln"),
    IS_NAN("isnan"),
    SHIFT_LEFT("shiftleft"),
    SHIFT_RIGHT("shiftright"),
    BIT_AND("&"),
    BIT_COUNT("bit_count"),
    /** Never negative. The divisor is a positive constant. */
    FLOOR_MOD("pmod"),

    UPPER("upper"),
    LOWER("lower"),
    TRIM("trim"),
    LENGTH("length"),
    SUBSTRING("substring"),
    CONCAT("concat"),
    REPLACE("replace"),
    PAD_LEFT("lpad"),
    PAD_RIGHT("rpad"),
    POSITION("instr"),
    SPLIT("split"),
    LIKE("like"),
    STARTS_WITH("startswith"),
    ENDS_WITH("endswith"),
    CONTAINS("contains"),
    MATCHES("rlike"),
    REGEX_EXTRACT("regexp_extract"),
    REGEX_REPLACE("regexp_replace"),

    YEAR("year"),
    QUARTER("quarter"),
    MONTH("month"),
    DAY_OF_MONTH("dayofmonth"),
    DAY_OF_YEAR("dayofyear"),
    WEEK_OF_YEAR("weekofyear"),
    /** From 0 for Monday. */
    WEEKDAY("weekday"),
    HOUR("hour"),
    MINUTE("minute"),
    SECOND("second"),
    ADD_DAYS("date_add"),
    ADD_MONTHS("add_months"),
    DAYS_BETWEEN("datediff"),
    TRUNCATE_DATE("trunc"),
    LAST_DAY("last_day"),
    ADD_SECONDS("add_seconds"),
    EPOCH_DAY("unix_date"),
    EPOCH_SECONDS("unix_seconds"),
    EPOCH_MILLIS("unix_millis"),
    EPOCH_MICROS("unix_micros"),
    OF_EPOCH_MICROS("timestamp_micros"),
    /** An instant and a zone to the date and time there. */
    AT_ZONE("at_zone"),
    /** A date and time and a zone to the instant. */
    TO_INSTANT("to_instant"),
    /** Text and a constant pattern to a day or time of the result's type; null where the text does not fit. */
    PARSE_TIME("parse_time"),
    /** A date and time and a constant pattern to text; or an instant, the pattern and a constant zone. */
    FORMAT_TIME("format_time"),

    STRUCT("struct"),
    LIST("array"),
    /** The longs from the first argument up to the second, which is no less and not far off. */
    SEQUENCE("sequence"),
    SIZE("cardinality"),
    LIST_GET("get"),
    LIST_CONTAINS("array_contains"),
    LIST_SORT("sort_array"),
    LIST_DISTINCT("array_distinct"),
    LIST_JOIN("array_join"),
    /** Two lists of one length to a list of pairs, under the field names of the result's type. */
    LIST_ZIP("arrays_zip"),
    MAP_GET("try_element_at"),
    MAP_CONTAINS("map_contains_key"),
    MAP_KEYS("map_keys"),
    MAP_VALUES("map_values");

    /** Java matches a repeated group by recursion, so a long text overflows the stack, and backtracking may never end. */
    private static final Pattern REPEATED_GROUP = Pattern.compile("(\\)|\\\\[RX])\\s*[*+{]");

    private final String sql;

    Scalar(String sql) {
        this.sql = sql;
    }

    public String sql() {
        return sql;
    }

    public boolean isArithmetic() {
        return switch (this) {
            case PLUS, MINUS, TIMES, DIVIDE, DIVIDE_TO_SCALE, REMAINDER -> true;
            default -> false;
        };
    }

    /** Whether this is a regular expression whose stack and time have no useful bound. */
    public boolean backtracks(List<Expression> arguments) {
        return (this == MATCHES || this == REGEX_EXTRACT || this == REGEX_REPLACE)
                && pattern(arguments).filter(regex -> !backtracks(regex)).isEmpty();
    }

    public static boolean backtracks(String regex) {
        return REPEATED_GROUP.matcher(regex).find();
    }

    @Override
    public boolean canFail(List<Expression> arguments, Type result) {
        return switch (this) {
            // Floats do not overflow, and neither do decimals whose type was not cut to 38 digits.
            case PLUS, MINUS, TIMES -> !result.isFloating() && !hasSpareDigits(result);
            case ROUND, FLOOR, CEIL -> !arguments.get(0).type().isFloating() && !hasSpareDigits(result);
            // The farthest days have more microseconds than a long holds.
            case CAST -> result == Type.Atom.DATE_TIME && arguments.get(0).type() == Type.Atom.DATE;
            // Spark refuses a misplaced escape only when it meets a row.
            case LIKE -> pattern(arguments).filter(like -> !like.contains("\\")).isEmpty();
            case MATCHES -> backtracks(arguments);
            case REGEX_EXTRACT -> backtracks(arguments) || !(arguments.get(2) instanceof Expression.Literal);
            case DIVIDE,
                    DIVIDE_TO_SCALE,
                    REMAINDER,
                    QUOTIENT,
                    REGEX_REPLACE,
                    ADD_DAYS,
                    ADD_MONTHS,
                    ADD_SECONDS,
                    AT_ZONE,
                    TO_INSTANT -> true;
            case EQ,
                    EQ_NULL_SAFE,
                    LT,
                    LE,
                    GT,
                    GE,
                    IN,
                    AND,
                    OR,
                    NOT,
                    IS_NULL,
                    IS_NOT_NULL,
                    COALESCE,
                    CASE,
                    GREATEST,
                    LEAST,
                    TRY_CAST,
                    ABS,
                    RINT,
                    SQRT,
                    POWER,
                    EXP,
                    LN,
                    IS_NAN,
                    SHIFT_LEFT,
                    SHIFT_RIGHT,
                    BIT_AND,
                    BIT_COUNT,
                    FLOOR_MOD,
                    UPPER,
                    LOWER,
                    TRIM,
                    LENGTH,
                    SUBSTRING,
                    CONCAT,
                    REPLACE,
                    PAD_LEFT,
                    PAD_RIGHT,
                    POSITION,
                    SPLIT,
                    STARTS_WITH,
                    ENDS_WITH,
                    CONTAINS,
                    YEAR,
                    QUARTER,
                    MONTH,
                    DAY_OF_MONTH,
                    DAY_OF_YEAR,
                    WEEK_OF_YEAR,
                    WEEKDAY,
                    HOUR,
                    MINUTE,
                    SECOND,
                    DAYS_BETWEEN,
                    TRUNCATE_DATE,
                    LAST_DAY,
                    EPOCH_DAY,
                    EPOCH_SECONDS,
                    EPOCH_MILLIS,
                    EPOCH_MICROS,
                    OF_EPOCH_MICROS,
                    PARSE_TIME,
                    FORMAT_TIME,
                    STRUCT,
                    LIST,
                    SEQUENCE,
                    SIZE,
                    LIST_GET,
                    LIST_CONTAINS,
                    LIST_SORT,
                    LIST_DISTINCT,
                    LIST_JOIN,
                    LIST_ZIP,
                    MAP_GET,
                    MAP_CONTAINS,
                    MAP_KEYS,
                    MAP_VALUES -> false;
        };
    }

    private static boolean hasSpareDigits(Type type) {
        return type instanceof Type.Decimal decimal && decimal.precision() < Type.Decimal.MAX_PRECISION;
    }

    private static Optional<String> pattern(List<Expression> arguments) {
        return arguments.get(1) instanceof Expression.Literal literal && literal.value() instanceof String text
                ? Optional.of(text)
                : Optional.empty();
    }
}
