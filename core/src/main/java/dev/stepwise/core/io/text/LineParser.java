package dev.stepwise.core.io.text;

import java.io.Serializable;
import java.util.Optional;
import java.util.function.BiFunction;
import org.apache.spark.sql.Row;
import org.jspecify.annotations.Nullable;

/** Makes lines of the rows that one of Spark's readers gives. */
interface LineParser extends Serializable {
    /** One row of a file. What is wrong with it is an {@link IllegalArgumentException}. */
    interface Line {
        String text();

        void checkShape();

        /** Of the declared column at this position. */
        @Nullable
        Object value(int column);
    }

    /** For one task, which gets each file's rows in order. It is empty for a row that holds no data. */
    BiFunction<String, Row, Optional<Line>> start();
}
