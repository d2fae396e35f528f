package dev.stepwise.core.write;

import dev.stepwise.core.Internal;
import dev.stepwise.core.QueryException;
import dev.stepwise.core.log.Secrets;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Where rows are written, and with which of the format's options.
 *
 * @hidden
 */
@Internal
public sealed interface Destination {
    Map<String, String> options();

    /** The refusal of a replace whose destination has changed. */
    default QueryException conflict(String when) {
        return new QueryException("another writer changed " + this + " " + when
                + ", and replacing it would lose that change. Nothing was written; run it again.");
    }

    /** A database's table; the options hold its {@code url}. */
    record Database(String table, Map<String, String> options) implements Destination {
        @Override
        public String toString() {
            return "the database's table " + table;
        }
    }

    /** Files of one of Spark's formats. {@code exactCsv} says that their cells follow {@code ExactCsv}. */
    record Folder(String format, String path, Map<String, String> options, boolean exactCsv) implements Destination {
        @Override
        public String toString() {
            return Secrets.paths(List.of(path));
        }
    }

    /** A catalog's table; {@code provider} is its format, should it have to be created. */
    record Table(String name, Optional<String> provider, Map<String, String> options) implements Destination {
        @Override
        public String toString() {
            return "table " + Secrets.paths(List.of(name));
        }
    }
}
