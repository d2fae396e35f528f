package dev.stepwise.core.stats;

/** Some files, and their bytes together. */
public record StoredFiles(int count, double bytes) {}
