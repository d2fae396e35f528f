package dev.stepwise.core.run;

import dev.stepwise.core.Internal;
import java.util.OptionalLong;

/**
 * What an action wrote.
 *
 * @param files empty where the table's format does not tell Spark
 * @param bytes on disk; 0 for a destination without files
 * @hidden
 */
@Internal
public record WriteRun(long rows, OptionalLong files, long bytes) {}
