package dev.stepwise.core.write;

import static org.apache.spark.sql.functions.lit;

import dev.stepwise.core.QueryException;
import dev.stepwise.core.plan.type.Type;
import dev.stepwise.core.schema.ColumnNames;
import dev.stepwise.core.write.WriteRequest.Operation;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataTypes;

/** Refuses a write, before anything is stored, that would put rows where they do not belong. */
record WriteChecks(WriteRequest request, List<String> partitionColumns) {
    /** Spark gives the folder of nulls this name, and puts empty text there too. */
    private static final String NULL_FOLDER = "__HIVE_DEFAULT_PARTITION__";

    /** Hadoop ends the name of an unfinished copy so. */
    private static final String UNFINISHED = "._COPYING_";

    /** {@code hiddenPartitions} says that the table is also partitioned by values that it derives. */
    void ofRequest(boolean hiddenPartitions) {
        List<String> problems = new ArrayList<>();
        for (String column : partitionColumns) {
            Type type = request.typeOf(column);
            if (!(type.isInteger()
                    || type.isSpelledOut()
                    || Set.of(Type.Atom.STRING, Type.Atom.DATE, Type.Atom.BOOLEAN)
                            .contains(type))) {
                problems.add("cannot partition by '" + column + "', a " + type
                        + "; a folder's name holds only whole numbers, days, text, enums and booleans exactly");
            }
        }
        if (request.operation() == Operation.REPLACE_WRITTEN_PARTITIONS
                && partitionColumns.isEmpty()
                && !hiddenPartitions) {
            problems.add("replacePartitions() needs partitions; name their columns with partitionBy(...)");
        }
        if (partitionColumns.size() == request.names().size()) {
            problems.add("every column is a partition column, which leaves the files nothing to hold");
        }
        request.replaced()
                .filter(test -> !test.isDeterministic()
                        || test.slots().isEmpty()
                        || !test.slots().stream()
                                .allMatch(slot -> partitionColumns.contains(
                                        request.names().get(request.output().indexOf(slot)))))
                .ifPresent(test ->
                        problems.add("replacePartitions(...) must test partition columns and nothing else; they are "
                                + partitionColumns));

        QueryException.throwIfAny(problems.stream()
                .map(problem -> request.site() + ": " + problem)
                .toList());
    }

    /** The same rows, failing at one that does not belong. The tests are in a column, since Spark might move a filter below a join. */
    Dataset<Row> guarded(Dataset<Row> rows) {
        return rows.select(request.names().stream()
                .map(name -> partitionColumns.contains(name)
                        ? guarded(rows.sparkSession(), name).as(name)
                        : ColumnNames.quoted(name))
                .toArray(Column[]::new));
    }

    private Column guarded(SparkSession spark, String column) {
        Column value = ColumnNames.quoted(column);
        Column checked = request.typeOf(column) == Type.Atom.STRING
                ? functions
                        .when(
                                value.isin("", NULL_FOLDER),
                                failure(
                                        List.of(column),
                                        "would be read back with a null there; use nullIf(\"\") or another text"))
                        .when(
                                value.endsWith(UNFINISHED),
                                failure(List.of(column), "would be in a folder that Spark skips"))
                        .otherwise(value)
                : value;
        return request.replaced()
                .filter(test -> column.equals(partitionColumns.get(0)))
                .map(test -> functions
                        .when(request.compile(spark, test), checked)
                        .otherwise(failure(
                                partitionColumns, "is outside the partitions that replacePartitions(...) declares")))
                .orElse(checked);
    }

    private Column failure(List<String> shown, String problem) {
        Column values = functions.concat_ws(
                ", ",
                shown.stream()
                        .map(name -> functions.concat(
                                lit(name + " '"),
                                functions.coalesce(ColumnNames.quoted(name).cast(DataTypes.StringType), lit("null")),
                                lit("'")))
                        .toArray(Column[]::new));
        return functions.raise_error(functions.concat(
                lit(request.site() + ": a row with "), values, lit(" " + problem + ". Nothing was written.")));
    }
}
