package dev.stepwise.core.write;

import dev.stepwise.core.log.Secrets;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Where rows are written, and with which of the format's options. */
public sealed interface Destination {
    Map<String, String> options();

    /** Files of one of Spark's formats. {@code inert} keeps a spreadsheet from running their text. */
    record Folder(String format, String path, Map<String, String> options, boolean inert) implements Destination {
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
