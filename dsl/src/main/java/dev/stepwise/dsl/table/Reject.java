package dev.stepwise.dsl.table;

import dev.stepwise.annotations.Table;

/**
 * A row of a text file that could not be read.
 *
 * @param text the row, with its file's separator
 */
@Table
public record Reject(String file, String text, String reason) {}
