package dev.stepwise.core.tosql;

import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.type.Type;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.HexFormat;

/** Writes a constant so that Spark reads it with exactly its value and type. */
final class Literals {
    private Literals() {}

    static Sql of(Expression.Literal literal) {
        Object value = literal.value();
        Type type = literal.type();
        if (value == null) {
            return type == Type.Atom.NULL
                    ? Sql.primary("NULL")
                    : Sql.primary("NULL").cast(type);
        }
        if (value instanceof BigDecimal number) {
            Sql digits = Sql.primary(number.toPlainString());
            return !typeOf(number).equals(type)
                    ? digits.cast(type)
                    : number.scale() > 0 ? digits : Sql.primary(digits.text() + "BD");
        }
        if (value instanceof Number number) {
            return type.isInteger() ? whole(number.longValue(), type) : floating(number.doubleValue(), type);
        }
        if (value instanceof Boolean truth) {
            return Sql.primary(truth ? "TRUE" : "FALSE");
        }
        if (value instanceof byte[] bytes) {
            return Sql.primary("X'" + HexFormat.of().formatHex(bytes) + "'");
        }
        if (value instanceof LocalDate day) {
            return Sql.primary("DATE '" + day + "'");
        }
        if (value instanceof LocalDateTime time) {
            return Sql.primary("TIMESTAMP_NTZ '" + dateAndTime(time) + "'");
        }
        if (value instanceof Instant instant) {
            return Sql.primary(
                    "TIMESTAMP_LTZ '" + dateAndTime(LocalDateTime.ofInstant(instant, ZoneOffset.UTC)) + "Z'");
        }
        return text((String) value);
    }

    /** The type that Spark gives these digits. */
    static Type.Decimal typeOf(BigDecimal number) {
        return new Type.Decimal(Math.max(number.precision(), number.scale()), number.scale());
    }

    static Sql text(String value) {
        StringBuilder quoted = new StringBuilder("'");
        for (int i = 0; i < value.length(); i++) {
            char next = value.charAt(i);
            // Spark replaces ${...} by a variable before it parses, also within quotes.
            boolean opensVariable = next == '{' && value.startsWith("$", i - 1);
            if (next == '\'' || next == '\\') {
                quoted.append('\\').append(next);
            } else if (next == '\n' || next == '\t') {
                quoted.append(next == '\n' ? "\\n" : "\\t");
            } else if (opensVariable || next == '`' || isInvisible(next)) {
                quoted.append("\\u").append(HexFormat.of().toHexDigits(next));
            } else {
                quoted.append(next);
            }
        }
        return Sql.primary(quoted.append('\'').toString());
    }

    private static boolean isInvisible(char character) {
        return Character.isISOControl(character) || Character.getType(character) == Character.FORMAT;
    }

    private static Sql whole(long number, Type type) {
        String suffix = type == Type.Atom.BYTE
                ? "Y"
                : type == Type.Atom.SHORT ? "S" : type == Type.Atom.LONG && number == (int) number ? "L" : "";
        return Sql.primary(number + suffix);
    }

    private static Sql floating(double number, Type type) {
        if (!Double.isFinite(number)) {
            return text(Double.toString(number)).cast(type);
        }
        Sql digits = Sql.primary(number + "D");
        return type == Type.Atom.DOUBLE ? digits : digits.cast(type);
    }

    private static String dateAndTime(LocalDateTime time) {
        return time.toLocalDate() + " " + DateTimeFormatter.ISO_LOCAL_TIME.format(time.truncatedTo(ChronoUnit.MICROS));
    }
}
