/** Finds the data files of the tables that Spark reads, and keeps the reads of one query to one state of each table. */
@NullMarked
package dev.stepwise.core.catalyst.table;

import org.jspecify.annotations.NullMarked;
