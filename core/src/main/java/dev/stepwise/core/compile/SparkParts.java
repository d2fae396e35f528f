package dev.stepwise.core.compile;

import dev.stepwise.core.plan.Boundary;
import java.util.List;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** How the parts that a plan has taken over from Spark go back into a Dataset. */
public final class SparkParts {
    private SparkParts() {}

    /** The template of an {@code Operator.OfSpark}. */
    public interface Call {
        Column of(List<Column> arguments);
    }

    /** The operator of a {@link Boundary}. */
    public interface Node extends Boundary.Kept {
        /** Columns go in and come out by position. */
        Dataset<Row> over(SparkSession spark, List<Dataset<Row>> inputs);
    }
}
