package dev.stepwise.core.profile;

import dev.stepwise.core.plan.expr.Expression;
import java.util.List;
import java.util.Optional;

/** A {@link Partner} in terms of the first scans of both tables. */
record Link(List<Expression> key, Answers other, List<Expression> otherKey, List<Expression> otherFilters) {

    /** Empty unless the other table is read whole. */
    Optional<SampledJoin> join(TableReader own, List<Expression> filters) {
        TableReader small = other.reader();
        return !small.isReadWhole(otherFilters)
                ? Optional.empty()
                : keyIn(small, otherKey, otherFilters)
                        .filter(KeyedRows::isWhole)
                        .flatMap(partners -> keyIn(own, key, filters).map(rows -> new SampledJoin(rows, partners)));
    }

    /** The rows of a table that is read whole, filtered or not, whose key lies within the range of the other's. */
    Optional<KeyedRows> near(TableReader own, List<Expression> filters) {
        return !own.isReadWhole(filters)
                ? Optional.empty()
                : keyIn(other.reader(), otherKey, otherFilters)
                        .flatMap(range -> own.sample(key, filters)
                                .flatMap(sample -> sample.keyedRows(key, List.of()))
                                .map(rows -> rows.near(range)));
    }

    private static Optional<KeyedRows> keyIn(TableReader table, List<Expression> key, List<Expression> filters) {
        return table.sample(key, filters).flatMap(sample -> sample.keyedRows(key, table.unpruned(filters)));
    }
}
