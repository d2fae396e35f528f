package dev.stepwise.core.plan.expr;

/** The operators that work on one row at a time. Most are an SQL function of the name given here. */
public enum Scalar implements Operator {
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
    /** True, in a way that stops Spark from moving any filter or join across the filter that holds it. */
    FENCE("fence"),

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
    EPOCH_MICROS("unix_micros"),
    OF_EPOCH_MICROS("timestamp_micros"),
    /** An instant and a zone to the date and time there. */
    AT_ZONE("at_zone"),
    /** A date and time and a zone to the instant. */
    TO_INSTANT("to_instant"),

    STRUCT("struct"),
    LIST("array"),
    SIZE("cardinality"),
    LIST_GET("get"),
    LIST_CONTAINS("array_contains"),
    LIST_SORT("sort_array"),
    LIST_DISTINCT("array_distinct"),
    LIST_JOIN("array_join"),
    MAP_GET("try_element_at"),
    MAP_CONTAINS("map_contains_key"),
    MAP_KEYS("map_keys"),
    MAP_VALUES("map_values");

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

    @Override
    public boolean canFail() {
        return switch (this) {
            case FENCE, ADD_DAYS, ADD_MONTHS, ADD_SECONDS, AT_ZONE, TO_INSTANT, REGEX_REPLACE -> true;
            default -> isArithmetic();
        };
    }
}
