package dev.stepwise.core.schema;

/** Spark takes every path for a pattern. */
public final class Globs {
    private Globs() {}

    /** The pattern that matches only this path. */
    public static String literal(String path) {
        return path.replaceAll("[\\\\*?\\[\\]{}]", "\\\\$0");
    }
}
