package dev.stepwise.core.profile;

/** Consecutive rows of one row group or stripe. */
record Run(int rowGroup, long first, int rows) {}
