package dev.stepwise.dsl.query;

import static com.google.common.base.Preconditions.checkArgument;

import dev.stepwise.core.plan.Copies;
import dev.stepwise.core.plan.Join;
import dev.stepwise.core.plan.Label;
import dev.stepwise.core.plan.Limit;
import dev.stepwise.core.plan.Scan;
import dev.stepwise.core.plan.Sorting;
import dev.stepwise.core.plan.Step;
import dev.stepwise.core.plan.Transform;
import dev.stepwise.core.plan.expr.Slot;
import dev.stepwise.core.plan.expr.SortKey;
import dev.stepwise.core.plan.type.TableSpec;
import dev.stepwise.core.tosql.SqlText;
import dev.stepwise.dsl.expr.Sort;
import dev.stepwise.dsl.function.Fn1;
import dev.stepwise.dsl.phase.PerRow;
import dev.stepwise.dsl.table.Cols;
import dev.stepwise.dsl.table.Copy;
import dev.stepwise.dsl.table.RowType;
import dev.stepwise.dsl.table.Selection;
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

    @Override
    public final Origin origin() {
        return new Origin(relation.plan(), relation.sides().get(0).shape());
    }

    /** {@code ORDER BY}. Only {@code where}, {@code limit} and a {@code select} without windows keep the order. */
    public final QueryStep<A, Tuning> orderBy(Fn1<A, Sort<PerRow>> order) {
        Relation.Answer<Sort<PerRow>> answer = relation.ask(arguments -> order.apply(arguments.get(0)));
        List<SortKey> keys = answer.value().sortKeys().stream()
                .map(key -> new SortKey(answer.resolve(key.value()), key.direction()))
                .toList();
        return step("order", label -> relation.withPlan(new Sorting(label, relation.plan(), keys)));
    }

    public final QueryStep<A, Tuning> limit(int rows) {
        checkArgument(rows >= 0, "a limit cannot be negative");
        return step("limit", label -> relation.withPlan(new Limit(label, relation.plan(), rows)));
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
        return select(row -> new Copy<X>(type.copying((Cols<?, ?>) row)) {});
    }

    /**
     * A step that is written against Spark's own API. The function gets this query's rows under their column names, once,
     * when the query is prepared; what it returns is bound to {@code type} by column name.
     */
    public final <X> QueryStep<X, Tuning> transform(RowType<?, X> type, Function<Dataset<Row>, Dataset<?>> function) {
        TableSpec result = new TableSpec(type.row().toString(), Selection.settled(type.row()), TableSpec.Facts.NONE);
        List<Slot> output = Scan.of(result, Optional.empty(), "").output();
        return step(
                "transform",
                label -> Relation.of(
                        new Transform(label, relation.plan(), origin().row(), function, result, output), type));
    }

    /**
     * This query as Spark SQL that returns the same rows. It needs no session, and reads each table as a view of the table's name, unless
     * that is bound to a catalog's table or to a list.
     *
     * @throws dev.stepwise.core.QueryException if the query has a mistake, or a part that SQL cannot say, such as a Java function
     */
    public final String toSql() {
        return SqlText.of(relation.plan(), origin().row());
    }

    private static Step copyOf(Source<?> source) {
        return Copies.reusing(source.origin().plan());
    }

    private static <X> QueryStep<X, Tuning> step(String kind, Function<Label, Relation> build) {
        return new QueryStep<>(Pending.of(kind, build), Tuning.NONE);
    }
}
