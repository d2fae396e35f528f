package dev.stepwise.core.write;

import dev.stepwise.core.explain.Explanation;
import java.util.List;

/**
 * What a write did.
 *
 * @param files the paths of the data files that it added
 * @param explanation the query's steps, and last the step {@code write}
 */
public record Written(long rows, List<String> files, Explanation explanation) {}
