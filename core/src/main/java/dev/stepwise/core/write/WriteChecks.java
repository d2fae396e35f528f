package dev.stepwise.core.write;

import static java.util.stream.Collectors.joining;

import dev.stepwise.core.QueryException;
import dev.stepwise.core.plan.type.Type;
import dev.stepwise.core.schema.ColumnNames;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;

/** Refuses a write, before anything is stored, that would put rows where they do not belong. */
record WriteChecks(WriteRequest request, List<String> names, List<String> partitionColumns) {
    /** Spark gives the folder of nulls this name, and puts empty text there too. */
    private static final String NULL_FOLDER = "__HIVE_DEFAULT_PARTITION__";

    void ofRequest() {
        List<String> problems = new ArrayList<>();
        for (String column : partitionColumns) {
            Type type = type(column);
            if (!(type.isInteger()
                    || type instanceof Type.Enumeration
                    || Set.of(Type.Atom.STRING, Type.Atom.DATE, Type.Atom.BOOLEAN)
                            .contains(type))) {
                problems.add("cannot partition by '" + column + "', a " + type
                        + "; a folder's name holds only whole numbers, days, text, enums and booleans exactly");
            }
        }
        if (partitionColumns.size() == names.size()) {
            problems.add("every column is a partition column, which leaves the files nothing to hold");
        }
        request.replaced()
                .filter(test -> !test.isDeterministic()
                        || test.slots().isEmpty()
                        || !test.slots().stream()
                                .allMatch(slot -> partitionColumns.contains(
                                        names.get(request.output().indexOf(slot)))))
                .ifPresent(test ->
                        problems.add("replacePartitions(...) must test partition columns and nothing else; they are "
                                + partitionColumns));
        QueryException.throwIfAny(problems.stream()
                .map(problem -> request.site() + ": " + problem)
                .toList());
    }

    void ofRows(Dataset<Row> rows) {
        request.replaced()
                .ifPresent(test -> refuse(
                        rows.where(functions.not(request.compile(rows.sparkSession(), test, names)
                                .eqNullSafe(true))),
                        partitionColumns,
                        "is outside the partitions that replacePartitions(...) declares"));
        partitionColumns.stream()
                .filter(column -> type(column) == Type.Atom.STRING)
                .forEach(column -> refuse(
                        rows.where(ColumnNames.quoted(column).isin("", NULL_FOLDER)),
                        List.of(column),
                        "would be read back with a null there; use nullIf(\"\") or another text"));
        if (!request.mergeKey().isEmpty()) {
            List<String> key = request.mergeKey().stream().map(names::get).toList();
            refuse(
                    rows.groupBy(ColumnNames.quoted(key))
                            .agg(functions.count("*").as("_stepwise_rows"))
                            .where(functions.col("_stepwise_rows").gt(1)),
                    key,
                    "is not the only one with its merge key");
        }
    }

    private void refuse(Dataset<Row> wrong, List<String> shown, String problem) {
        wrong.select(ColumnNames.quoted(shown)).takeAsList(1).forEach(row -> {
            throw new QueryException(request.site() + ": a row with "
                    + IntStream.range(0, shown.size())
                            .mapToObj(i -> shown.get(i) + " '" + row.get(i) + "'")
                            .collect(joining(", "))
                    + " " + problem + ". Nothing was written.");
        });
    }

    private Type type(String column) {
        return request.output().get(names.indexOf(column)).type();
    }
}
