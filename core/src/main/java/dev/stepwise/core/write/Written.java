package dev.stepwise.core.write;

import dev.stepwise.core.explain.Explanation;
import dev.stepwise.core.plan.Quantities;
import dev.stepwise.core.report.Report;
import java.util.List;
import java.util.function.Supplier;

/** What a write did. */
public final class Written {
    private final long rows;
    private final List<String> files;
    private final Explanation explanation;
    private final Supplier<Report> report;

    Written(long rows, List<String> files, Explanation explanation, Supplier<Report> report) {
        this.rows = rows;
        this.files = List.copyOf(files);
        this.explanation = explanation;
        this.report = report;
    }

    public long rows() {
        return rows;
    }

    /** The paths of the data files that it added. */
    public List<String> files() {
        return files;
    }

    /** The query's steps, and last the step {@code write}. */
    public Explanation explanation() {
        return explanation;
    }

    /** The query's steps, and last the step {@code write}, with the stages of both. */
    public Report report() {
        return report.get();
    }

    @Override
    public String toString() {
        return "wrote " + rows + " rows" + (files.isEmpty() ? "" : " to " + Quantities.counted(files.size(), "file"));
    }
}
