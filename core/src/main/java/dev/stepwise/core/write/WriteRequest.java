package dev.stepwise.core.write;

import static java.util.stream.Collectors.toSet;

import dev.stepwise.core.Internal;
import dev.stepwise.core.compile.ExpressionCompiler;
import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Slot;
import dev.stepwise.core.plan.expr.SortKey;
import dev.stepwise.core.plan.type.Field;
import dev.stepwise.core.plan.type.Type;
import dev.stepwise.core.schema.ColumnNames;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.functions;
import org.immutables.value.Value;

/**
 * What a write does, in terms of the query's output.
 *
 * @hidden
 */
@Internal
@Value.Immutable
@Value.Style(jdkOnly = true, passAnnotations = Internal.class)
public interface WriteRequest {
    /** What becomes of the data that is already there. */
    enum Operation {
        CREATE,
        APPEND,
        REPLACE_ALL,
        REPLACE_PARTITIONS,
        REPLACE_WRITTEN_PARTITIONS,
        MERGE;

        boolean replaces() {
            return this == REPLACE_ALL || this == REPLACE_PARTITIONS || this == REPLACE_WRITTEN_PARTITIONS;
        }
    }

    /** The caller's file and line. */
    String site();

    List<Slot> output();

    /** The same columns, with their names. */
    List<Field> fields();

    @Value.Default
    default Operation operation() {
        return Operation.CREATE;
    }

    /** Empty leaves it to the session's option. */
    OptionalLong fileBytes();

    /** Positions in the output. */
    List<Integer> partitionBy();

    List<Integer> mergeKey();

    List<SortKey> orderInFiles();

    /** The test of the partitions that are replaced. */
    Optional<Expression> replaced();

    @Value.Default
    default boolean addsColumns() {
        return false;
    }

    default List<String> names() {
        return fields().stream().map(Field::column).toList();
    }

    default List<String> namesOf(List<Integer> positions) {
        return positions.stream().map(names()::get).toList();
    }

    default Type typeOf(String name) {
        return output().get(names().indexOf(name)).type();
    }

    /** The columns that are declared so. */
    default Set<String> nullable() {
        return fields().stream().filter(Field::nullable).map(Field::column).collect(toSet());
    }

    /** Over a Dataset that has the output's columns. */
    default Column compile(SparkSession spark, Expression expression) {
        return ExpressionCompiler.compile(
                spark, expression, slot -> ColumnNames.quoted(names().get(output().indexOf(slot))));
    }

    /** True of the rows that it replaces, where it does not go by the partitions that it writes. */
    default Column replacedRows(SparkSession spark) {
        return replaced().map(test -> compile(spark, test)).orElse(functions.lit(true));
    }
}
