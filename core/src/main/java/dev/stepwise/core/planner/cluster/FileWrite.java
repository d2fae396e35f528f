package dev.stepwise.core.planner.cluster;

import java.util.List;

/**
 * The write that takes a query's rows.
 *
 * @param partitions the positions in the query's result of the columns by which the files are kept in folders
 * @param parquetColumns the names under which Spark's Parquet writer stores the result's columns; empty unless its dictionaries are ours to choose
 */
public record FileWrite(List<Integer> partitions, Tasks tasks, List<String> parquetColumns) {
    /** Who says which task writes which rows. */
    public enum Tasks {
        /** The planner. */
        OPEN,
        /** The job has asked for a shuffle by the partition columns, and left its number of tasks open. */
        BY_PARTITION,
        /** The planner may merge tasks but add no shuffle, since it does not know how the files are kept apart. */
        FIXED,
        /** The table's format shuffles the rows by itself. */
        OF_FORMAT,
        /** The planner, or else the writer, which can shuffle the rows and cut them by their measured size. */
        MEASURED
    }
}
