package dev.stepwise.core.profile;

import dev.stepwise.core.plan.type.Type;
import java.util.List;
import java.util.Optional;

/** Some rows of a source, read column by column. */
interface Sample {
    /** How many rows each run has. The rows of a run are neighbours in the source. */
    List<Integer> runs();

    /** The share of the source's rows that are in the sample. */
    double fraction();

    /** Run after run; empty where it cannot be read. */
    Optional<SampledColumn> column(int position, Type type);
}
