package dev.stepwise.core.tosql;

import static java.util.Objects.requireNonNull;

import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Scalar;
import dev.stepwise.core.plan.type.Type;
import dev.stepwise.core.tosql.Sql.Precedence;
import java.util.Optional;
import java.util.regex.Pattern;

/** Reads and writes times by a pattern, in forms that do not go through the session's time zone. */
record TimePatterns(ExpressionWriter expressions) {
    /** Quoted text, or a run of one letter. */
    private static final Pattern PART = Pattern.compile("'[^']*'|([A-Za-z])\\1*");

    private static final Pattern READABLE =
            Pattern.compile("G{1,4}|y{1,6}|[ML]{1,4}|D+|d+|a|h+|K+|k+|H+|m+|s+|S+|VV|z+|O+|X+|x+|Z+");
    private static final Pattern WRITABLE = Pattern.compile(READABLE + "|E{1,4}|[Qq]{1,4}|F");

    static boolean isCall(Expression call) {
        return call.is(Scalar.PARSE_TIME) || call.is(Scalar.FORMAT_TIME);
    }

    /** The first letters of the call's pattern that Spark's patterns lack. */
    static Optional<String> unknownLetters(Expression call) {
        Pattern known = call.is(Scalar.PARSE_TIME) ? READABLE : WRITABLE;
        return PART.matcher(pattern(call))
                .results()
                .map(part -> part.group())
                .filter(part -> !part.startsWith("'") && !known.matcher(part).matches())
                .findFirst();
    }

    /** Spark spells Java's {@code uuuu} as {@code yyyy}. */
    private static String pattern(Expression call) {
        return PART.matcher((String) requireNonNull(((Expression.Literal) call.argument(1)).value()))
                .replaceAll(part -> "u".equals(part.group(1)) ? part.group().replace('u', 'y') : "$0");
    }

    /** Fails where the text does not fit. */
    Sql parse(Expression call) {
        String function = call.type() == Type.Atom.INSTANT ? "to_timestamp_ltz" : "to_timestamp_ntz";
        return typed(Sql.call(function, stripped(call), Literals.text(pattern(call))), call.type());
    }

    /** Spark has this only for instants, so a local time is read as one in UTC. */
    Sql parseOrNull(Expression call) {
        if (call.type() == Type.Atom.INSTANT) {
            return Sql.call("try_to_timestamp", stripped(call), Literals.text(pattern(call)));
        }
        Sql instant = Sql.call(
                "try_to_timestamp",
                stripped(call).infix("||", Precedence.SUM, Literals.text("Z")),
                Literals.text(pattern(call) + "X"));
        return typed(Functions.inUtc(instant), call.type());
    }

    private Sql stripped(Expression call) {
        return Sql.call("btrim", expressions.write(call.argument(0)), Literals.text(" \t\r\n"));
    }

    private static Sql typed(Sql time, Type type) {
        return type == Type.Atom.DATE ? time.cast(type) : time;
    }

    /** {@code date_format} would move a time that the session's zone skips, and takes no other zone. The JSON writer does neither. */
    Sql format(Expression call) {
        Expression time = call.argument(0);
        Sql pattern = Literals.text(pattern(call));
        if (time.is(Scalar.CAST) && time.argument(0).type() == Type.Atom.DATE) {
            return Sql.call("date_format", expressions.write(time.argument(0)), pattern);
        }
        Sql options = time.type() == Type.Atom.INSTANT
                ? Sql.call(
                        "map",
                        Literals.text("timestampFormat"),
                        pattern,
                        Literals.text("timeZone"),
                        expressions.write(call.argument(2)))
                : Sql.call("map", Literals.text("timestampNTZFormat"), pattern);
        Sql record = Sql.call("named_struct", Literals.text("t"), expressions.write(time));
        return Sql.call("get_json_object", Sql.call("to_json", record, options), Literals.text("$.t"));
    }
}
