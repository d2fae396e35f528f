package dev.stepwise.core.planner.cluster;

/**
 * What an engine's operators take, in nanoseconds of one core. {@code samples/run calibrate} measures them on another machine.
 *
 * @param stage from the end of one stage to the first row of the next, while every core waits
 * @param plannedStep for Spark to plan one step once more
 * @param openedFile to open it and read its footer
 * @param writtenFile to create, close and commit it, and for its readers to open it
 * @param decodedValue to read a value from Parquet
 * @param decodedByte for each byte of a text beyond that
 * @param passedRow for a filter's test, or a join's output
 * @param shuffledRow to write and to read it
 * @param networkByte over one executor's link, on a cluster
 * @param spilledByte to write and to read what does not fit a task's memory
 * @param comparison one of those that sort a row
 * @param hashedRow to put it into a task's hash table
 * @param broadcastRow for the driver to collect it and build its table
 * @param lookup of one whole number, in a table that fits the processor's cache
 * @param keyByte for any other key, which is written into a row, hashed and compared
 * @param cacheMiss what a lookup in a larger table adds
 * @param aggregatedValue to add it to its group
 * @param windowRow beyond its shuffle and sort
 */
public record Prices(
        double stage,
        double plannedStep,
        double openedFile,
        double writtenFile,
        double decodedValue,
        double decodedByte,
        double passedRow,
        double shuffledRow,
        double shuffledByte,
        double networkByte,
        double spilledByte,
        double comparison,
        double hashedRow,
        double broadcastRow,
        double lookup,
        double keyByte,
        double cacheMiss,
        double aggregatedValue,
        double windowRow) {

    /** Of two Arm cores. The network is taken to carry ten gigabits a second, and the prices that {@code calibrate} does not print are estimates. */
    public static final Prices SPARK =
            new Prices(120e6, 3e6, 5e6, 25e6, 20, 2, 15, 200, 3, 0.8, 4, 11, 180, 350, 25, 3.5, 130, 5, 300);

    /** On the same cores. */
    public static final Prices COMET =
            new Prices(70e6, 5e6, 2e6, 25e6, 7, 1.5, 4, 10, 1.3, 0.8, 2, 3, 50, 90, 8, 0.7, 25, 3, 150);
}
