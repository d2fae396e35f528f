package dev.stepwise.core.tosql;

import dev.stepwise.core.plan.Plans;
import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Scalar;
import dev.stepwise.core.plan.type.Type;
import java.time.LocalDate;
import java.util.List;
import java.util.stream.Stream;

/** Writes a function of one row: by its name, unless Spark has none that means the same. */
final class Functions {
    private static final Sql EPOCH =
            Literals.of(new Expression.Literal(LocalDate.EPOCH.atStartOfDay(), Type.Atom.DATE_TIME));

    private Functions() {}

    static Sql write(Scalar function, List<Sql> arguments) {
        return switch (function) {
            case ADD_SECONDS -> later("SECOND", arguments.get(1), arguments.get(0));
            // Spark's own casts between instants and local times go through the session's zone. These do not.
            case AT_ZONE ->
                Sql.call("convert_timezone", Literals.text("UTC"), arguments.get(1), inUtc(arguments.get(0)));
            case TO_INSTANT -> instant(arguments.get(0), arguments.get(1));
            default -> Sql.call(function.sql(), arguments);
        };
    }

    static Sql inUtc(Sql instant) {
        return later("MICROSECOND", Sql.call("unix_micros", instant), EPOCH);
    }

    private static Sql later(String unit, Sql amount, Sql time) {
        return Sql.call("timestampadd", Sql.primary(unit), amount, time);
    }

    private static Sql instant(Sql time, Sql zone) {
        return Sql.call(
                "make_timestamp_ltz",
                Plans.concat(
                        Stream.of("year", "month", "day", "hour", "minute")
                                .map(field -> Sql.call(field, time))
                                .toList(),
                        List.of(Sql.call("date_part", Literals.text("SECOND"), time), zone)));
    }
}
