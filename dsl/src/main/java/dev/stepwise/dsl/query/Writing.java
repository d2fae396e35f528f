package dev.stepwise.dsl.query;

import static com.google.common.base.Preconditions.checkArgument;

import dev.stepwise.core.Internal;
import dev.stepwise.core.QueryException;
import dev.stepwise.core.plan.Label;
import dev.stepwise.core.plan.Output;
import dev.stepwise.core.plan.Plans;
import dev.stepwise.core.plan.Project;
import dev.stepwise.core.plan.check.Mistakes;
import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Expressions;
import dev.stepwise.core.plan.expr.Scalar;
import dev.stepwise.core.plan.expr.SortKey;
import dev.stepwise.core.session.SessionOptions;
import dev.stepwise.core.write.ImmutableWriteRequest;
import dev.stepwise.core.write.WriteRequest;
import dev.stepwise.core.write.WriteRequest.Operation;
import dev.stepwise.dsl.expr.Expr;
import dev.stepwise.dsl.expr.Sort;
import dev.stepwise.dsl.internal.CallSite;
import dev.stepwise.dsl.internal.Internals;
import dev.stepwise.dsl.internal.Origin;
import dev.stepwise.dsl.phase.PerRow;
import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.apache.spark.network.util.JavaUtils;

/** The options of a write whose rows have the columns {@code C}. Each method returns a new value. */
public final class Writing<C> {

    private final Relation rows;
    private final ImmutableWriteRequest request;

    private Writing(Relation rows, ImmutableWriteRequest request) {
        this.rows = rows;
        this.request = request;
    }

    /** @hidden */
    @Internal
    public static <C> WriteRequest request(Origin origin, UnaryOperator<Writing<C>> options) {
        ImmutableWriteRequest plain = ImmutableWriteRequest.builder()
                .site(CallSite.here())
                .output(origin.plan().output())
                .fields(origin.row().fields())
                .build();
        return options.apply(new Writing<>(Relation.of(origin.plan(), origin.shape()), plain)).request;
    }

    /** Adds to the data that is there. Without one of the operations, a write fails where there is data. */
    public Writing<C> append() {
        return doing(Operation.APPEND, request);
    }

    /** Puts the rows in place of everything that is there. */
    public Writing<C> replaceAll() {
        return doing(Operation.REPLACE_ALL, request);
    }

    /** Replaces every partition that passes the test, also one for which there are no rows. A row outside them is an error. */
    public Writing<C> replacePartitions(Function<C, ? extends Expr<Boolean, PerRow>> declared) {
        return doing(
                Operation.REPLACE_PARTITIONS,
                request.withReplaced(checked(rows.expression(row -> declared.apply(row.get(0))))));
    }

    /** Replaces the partitions for which the result has rows, and leaves the others. */
    public Writing<C> replacePartitions() {
        return doing(Operation.REPLACE_WRITTEN_PARTITIONS, request);
    }

    /** Lets the result have nullable columns that the destination lacks. They are added to it, and are null in its old rows. */
    public Writing<C> addColumns() {
        return new Writing<>(rows, request.withAddsColumns(true));
    }

    /** In a Delta or Iceberg table, updates the rows that have the same key and adds the others. Repeat it for a longer key. */
    public Writing<C> mergeBy(Function<C, ? extends Expr<?, PerRow>> column) {
        return doing(Operation.MERGE, request.withMergeKey(and(request.mergeKey(), column)));
    }

    /** Keeps the rows of each value in a folder of their own. Repeat it for further levels. An existing table has its own. */
    public Writing<C> partitionBy(Function<C, ? extends Expr<?, PerRow>> column) {
        return new Writing<>(rows, request.withPartitionBy(and(request.partitionBy(), column)));
    }

    /** Orders the rows of each file. */
    public Writing<C> sortWithinFiles(Function<C, ? extends Sort<PerRow>> order) {
        Relation.Answer<Sort<PerRow>> answer = rows.ask(row -> order.apply(row.get(0)));
        return new Writing<>(
                rows,
                request.withOrderInFiles(Internals.sortKeysOf(answer.value()).stream()
                        .map(key -> new SortKey(checked(answer.resolve(key.value())), key.direction()))
                        .toList()));
    }

    /** The target size on disk, such as {@code "64m"}; by default, that of {@code spark.stepwise.write.fileSize}. */
    public Writing<C> fileSize(String size) {
        long bytes = JavaUtils.byteStringAsBytes(size);
        checkArgument(
                bytes >= SessionOptions.SMALLEST_FILE,
                "the file size '" + size + "' is below 16k; give it a unit, as in 128m");
        return new Writing<>(rows, request.withFileBytes(bytes));
    }

    private Writing<C> doing(Operation operation, ImmutableWriteRequest changed) {
        if (request.operation() != Operation.CREATE
                && (request.operation() != operation || operation == Operation.REPLACE_PARTITIONS)) {
            throw new QueryException(
                    request.site() + ": a write has one of append, replaceAll, replacePartitions and mergeBy");
        }
        return new Writing<>(rows, changed.withOperation(operation));
    }

    private List<Integer> and(List<Integer> positions, Function<C, ? extends Expr<?, PerRow>> column) {
        Expression value = rows.expression(row -> column.apply(row.get(0)));
        // Every whole number is widened to a long for computing.
        Expression bare = value.is(Scalar.CAST)
                        && value.type().isInteger()
                        && value.argument(0).type().isInteger()
                ? value.argument(0)
                : value;
        int position = Expressions.refs(request.output()).indexOf(bare);
        if (position < 0 || positions.contains(position)) {
            throw new QueryException(
                    request.site()
                            + ": partitionBy and mergeBy take a column of the result, each once; compute a value in select(...) first");
        }
        return Plans.concat(positions, List.of(position));
    }

    private Expression checked(Expression value) {
        QueryException.throwIfAny(
                Mistakes.in(new Project(Label.of("write", request.site()), rows.plan(), List.of(Output.of(value)))));
        if (value.nodes().anyMatch(Expression.Subquery.class::isInstance)) {
            throw new QueryException(request.site() + ": a write's options cannot hold a subquery");
        }
        return value;
    }
}
