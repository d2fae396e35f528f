package dev.stepwise.core.profile;

import dev.stepwise.core.compile.ExpressionCompiler;
import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Expressions;
import dev.stepwise.core.plan.expr.Slot;
import dev.stepwise.core.schema.ColumnNames;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.functions;

/**
 * Picks out the filters of a table that may spare whole files.
 *
 * @param partitions the positions of the columns that such filters read
 * @param scans the filters of each of the query's scans of the table
 */
record Pruning(List<Slot> columns, Collection<Integer> partitions, List<List<Expression>> scans) {
    List<Expression> of(List<Expression> filters) {
        return filters.stream().filter(this::prunes).toList();
    }

    List<Expression> others(List<Expression> filters) {
        return filters.stream().filter(filter -> !prunes(filter)).toList();
    }

    private boolean prunes(Expression filter) {
        return filter.isDeterministic()
                && !filter.slots().isEmpty()
                && filter.slots().stream().map(columns::indexOf).allMatch(partitions::contains);
    }

    /** Those of one scan, if no scan reads the whole table. Its partitions then stand for the table, whose others nobody will list. */
    List<Expression> ofQuery() {
        return scans.isEmpty() || scans.stream().anyMatch(filters -> of(filters).isEmpty())
                ? List.of()
                : of(scans.get(0));
    }

    /** Over columns that are named by position. */
    Optional<Column> condition(SparkSession spark, List<Expression> pruning) {
        String[] names = ColumnNames.positional(columns.size());
        return pruning.isEmpty()
                ? Optional.empty()
                : Optional.of(ExpressionCompiler.compile(
                        spark, Expressions.and(pruning), slot -> functions.col(names[columns.indexOf(slot)])));
    }
}
