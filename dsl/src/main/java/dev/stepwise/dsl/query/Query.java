package dev.stepwise.dsl.query;

import dev.stepwise.core.plan.Copies;
import dev.stepwise.core.plan.Join;
import dev.stepwise.core.plan.Label;
import dev.stepwise.core.plan.Scan;
import dev.stepwise.core.plan.Step;
import dev.stepwise.core.plan.Transform;
import dev.stepwise.core.plan.expr.Slot;
import dev.stepwise.core.plan.type.TableSpec;
import dev.stepwise.dsl.internal.Codegen;
import dev.stepwise.dsl.internal.Definition;
import dev.stepwise.dsl.internal.Internals;
import dev.stepwise.dsl.table.Cols;
import dev.stepwise.dsl.table.Copy;
import dev.stepwise.dsl.table.RowType;
import dev.stepwise.dsl.table.Source;
import dev.stepwise.dsl.tuning.Tuning;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/**
 * Rows with the columns {@code A}. A query is an immutable description: building one runs nothing, and it can be run,
 * extended or used as a source any number of times.
 */
public class Query<A> extends Join1<A> implements Source<A> {
    Query(Relation relation) {
        super(relation);
    }

    public final QueryStep<A, Tuning> distinct() {
        return step("distinct", label -> SetSteps.distinct(relation, label));
    }

    /** {@code UNION ALL}. To combine rows of another class by name, convert them with {@link #as} first. */
    public final QueryStep<A, Tuning> unionAll(Source<A> other) {
        Step rows = copyOf(other);
        return step("union", label -> SetSteps.unionAll(relation, rows, label));
    }

    /** {@code UNION}, which removes duplicates. */
    public final QueryStep<A, Tuning> union(Source<A> other) {
        Step rows = copyOf(other);
        return step("union", label -> SetSteps.distinct(SetSteps.unionAll(relation, rows, label.helper()), label));
    }

    /** {@code INTERSECT}: the distinct rows that are in both. */
    public final QueryStep<A, Tuning> intersect(Source<A> other) {
        Step rows = copyOf(other);
        return step("intersect", label -> SetSteps.matching(relation, rows, Join.Kind.SEMI, label));
    }

    /** {@code EXCEPT}: the distinct rows that are not in the other. */
    public final QueryStep<A, Tuning> except(Source<A> other) {
        Step rows = copyOf(other);
        return step("except", label -> SetSteps.matching(relation, rows, Join.Kind.ANTI, label));
    }

    /** These rows as another class, each of whose fields is copied from the field of its name. */
    public final <X> QueryStep<X, Tuning> as(RowType<?, X> type) {
        return select(row -> new Copy<X>(Codegen.copy(type, (Cols<?, ?>) row)) {});
    }

    /**
     * A step that is written against Spark's own API. The function gets this query's rows under their column names, once,
     * when the query is prepared; what it returns is bound to {@code type} by column name.
     */
    public final <X> QueryStep<X, Tuning> transform(RowType<?, X> type, Function<Dataset<Row>, Dataset<?>> function) {
        Definition shape = Internals.definitionOf(type);
        TableSpec result = new TableSpec(shape.row().toString(), shape.settledRow(), TableSpec.Facts.NONE);
        List<Slot> output = Scan.of(result, Optional.empty(), "").output();
        return step(
                "transform",
                label -> Relation.of(
                        new Transform(label, relation.plan(), relation.origin().row(), function, result, output),
                        shape));
    }

    private static Step copyOf(Source<?> source) {
        return Copies.reusing(Internals.originOf(source).plan());
    }

    private static <X> QueryStep<X, Tuning> step(String kind, Function<Label, Relation> build) {
        return new QueryStep<>(Pending.of(kind, build), Tuning.NONE);
    }
}
