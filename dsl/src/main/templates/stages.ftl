<#-- The stages of a query over one to sixteen tables. What they do is in RowSteps, GroupSteps, ExplodeSteps and JoinSteps. -->
<@pp.dropOutputFile />
<#assign most = 16 letters = ["A", "B", "C", "D", "E", "F", "G", "H", "I", "J", "L", "M", "O", "Q", "S", "U"]
         ordinals = ["first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth", "eleventh", "twelfth",
                     "thirteenth", "fourteenth", "fifteenth", "sixteenth"]>
<#function tables n suffix="">
  <#return letters[0..<n]?map(letter -> letter + suffix)?join(", ")>
</#function>
<#function call function n>
  <#return "row -> " + function + ".apply(" + (0..<n)?map(i -> "row.get(" + i + ")")?join(", ") + ")">
</#function>
<#function step n>
  <#return (n == 1)?then("QueryStep", "JoinStep" + n)>
</#function>
<#function stage n>
  <#return (n == 1)?then("Query", "Join" + n)>
</#function>
<#macro file name>
<@pp.changeOutputFile name="/dev/stepwise/dsl/query/${name}.java" />
package dev.stepwise.dsl.query;

import dev.stepwise.core.plan.Join;
import dev.stepwise.core.tosql.SqlText;
import dev.stepwise.dsl.expr.*;
import dev.stepwise.dsl.function.*;
import dev.stepwise.dsl.internal.*;
import dev.stepwise.dsl.phase.*;
import dev.stepwise.dsl.table.*;
import dev.stepwise.dsl.tuning.*;
import java.util.List;
import java.util.function.*;

</#macro>
<#list 1..most as n>
<#assign all = tables(n) same = "${step(n)}<${all}, Tuning>">
<@file "Join" + n />
/** <#if n == 1>The steps that a {@link Query} shares with joins.<#else>Rows of ${n} joined tables. Each lambda gets the columns of each, in order. As a result, they lie side by side.</#if> */
public <#if n == 1>abstract </#if>class Join${n}<${all}> extends Opaque<#if n != 1> implements Source<Joined${n}<${all}>></#if> {
    final Relation relation;

    Join${n}(Relation relation) {
        super((Origin.Giver) () -> relation.origin(<#if n != 1>Joined${n}::new</#if>));
        this.relation = relation;
    }

    /** {@code WHERE}: keeps the rows for which the condition is true. */
    public final ${same} where(Fn${n}<${all}, Expr<Boolean, PerRow>> condition) {
        return new ${step(n)}<>(RowSteps.where(relation, ${call("condition", n)}), Tuning.NONE);
    }

    /** Filters only if {@code enabled}; otherwise the lambda is not called. */
    public final ${stage(n)}<${all}> whereIf(boolean enabled, Fn${n}<${all}, Expr<Boolean, PerRow>> condition) {
        return enabled ? where(condition) : new ${stage(n)}<>(relation);
    }

    /** {@code QUALIFY}: filters by a window function. */
    public final ${same} qualify(Fn${n}<${all}, Expr<Boolean, Windowed>> condition) {
        return new ${step(n)}<>(RowSteps.qualify(relation, ${call("condition", n)}), Tuning.NONE);
    }

    /** Keeps one row of each partition: the first in the window's order, or any if it has none. */
    public final ${same} onePer(Fn${n}<${all}, WindowAggregates> window) {
        return new ${step(n)}<>(RowSteps.onePer(relation, ${call("window", n)}), Tuning.NONE);
    }

    /** {@code ORDER BY}. Only {@code where}, {@code limit}, and a {@code select} or {@code add} without windows keep the order. */
    public final ${same} orderBy(Fn${n}<${all}, Sort<PerRow>> order) {
        return new ${step(n)}<>(RowSteps.orderBy(relation, ${call("order", n)}), Tuning.NONE);
    }

    public final ${same} limit(int rows) {
        return new ${step(n)}<>(RowSteps.limit(relation, rows), Tuning.NONE);
    }

    /** {@code SELECT}: one row for each row, of plain and window values. */
    public final <X> QueryStep<X, Tuning> select(Fn${n}<${all}, Projection<X, Select>> output) {
        return new QueryStep<>(RowSteps.select(relation, ${call("output", n)}), Tuning.NONE);
    }

    /** {@code GROUP BY} every {@code key(...)} in the output: one row for each group. */
    public final <X> QueryStep<X, Tuning> aggregate(Fn${n}<${all}, Projection<X, Grouped>> output) {
        return new QueryStep<>(GroupSteps.aggregate(relation, ${call("output", n)}, true), Tuning.NONE);
    }

    /** Exactly one row, of aggregates from {@code ALL}. */
    public final <X> QueryStep<X, Tuning> total(Fn${n}<${all}, Projection<X, Total>> output) {
        return new QueryStep<>(GroupSteps.aggregate(relation, ${call("output", n)}, false), Tuning.NONE);
    }

    /**
     * A scalar subquery: an aggregate from {@code ALL}, or a value of the only row, where more than one is an error. Inside another query's
     * lambda, these rows may be filtered by that query's columns.
     *
     * @param <X> the nullable class of the value's kind
     */
    public final <X extends Computed<BoolOpt<PerRow>>> X scalar(Fn${n}<${all}, RowKind<?, ? extends OfScalar, ?, Is<? super X>>> value) {
        return GroupSteps.scalar(relation, ${call("value", n)});
    }

    /** The subquery of {@code IN (SELECT column ...)}. */
    public final <T> ValueSet<T, PerRow> values(Fn${n}<${all}, Expr<T, PerRow>> column) {
        return RowSteps.values(relation, ${call("column", n)});
    }

    /** {@code EXISTS}, as a condition in another query. */
    public final Bool<PerRow> exists() {
        return RowSteps.exists(relation);
    }

    /** {@code NOT EXISTS}. */
    public final Bool<PerRow> notExists() {
        return exists().not();
    }

    /**
     * This query as Spark SQL that returns the same rows. It needs no session, and reads each table as a view of the table's name, unless
     * that is bound to a catalog's table or to a list.
     *
     * @throws dev.stepwise.core.QueryException if the query has a mistake, or a part that SQL cannot say, such as a Java function
     */
    public final String toSql() {
        return SqlText.of(relation.plan(), relation.origin(<#if n != 1>Joined${n}::new</#if>).row());
    }

    /** Applies steps that a method holds: {@code query.apply(Orders::recent)}. */
    public final <R> R apply(Function<? super ${stage(n)}<${all}>, R> steps) {
        return steps.apply(new ${stage(n)}<>(relation));
    }
<#if n < most>
<#assign wider = step(n + 1) on = "On${n + 1}<${all}, X" list = "Listed<?, X, PerRow, ?, ?, ?>">

    /** Adds a row's columns to these. The next lambda gets that row as a further parameter. */
    public final <X> ${wider}<${all}, X, Tuning> add(Fn${n}<${all}, Projection<X, Select>> columns) {
        return new ${wider}<>(RowSteps.add(relation, ${call("columns", n)}), Tuning.NONE);
    }

    /** Adds one column, like {@code withColumn}. The next lambda gets it as a further parameter. */
    public final <X> ${wider}<${all}, X, Tuning> add(String column, Fn${n}<${all}, Selectable<? extends In<Select>, Is<? super X>, ?>> value) {
        return new ${wider}<>(RowSteps.add(relation, column, ${call("value", n)}), Tuning.NONE);
    }

    /** An inner join. */
    public final <X> ${on}, ${wider}<${all}, X, JoinTuning>> join(Source<X> right) {
        return new On${n + 1}<>(JoinSteps.join(relation, Join.Kind.INNER, right), next -> new ${wider}<>(next, JoinTuning.NONE));
    }

    /** Keeps rows without a match; the joined columns are nullable afterwards. For a right join, swap the sides. */
    public final <X extends Cols<?, N>, N> ${on}, ${wider}<${all}, N, JoinTuning>> leftJoin(Source<X> right) {
        return new On${n + 1}<>(JoinSteps.join(relation, Join.Kind.LEFT, right), next -> new ${wider}<>(next, JoinTuning.NONE));
    }

    /** Gives each row the latest or the next row of the other side, or nulls where there is none. */
    public final <X extends Cols<?, N>, N> AsOf${n + 1}<${all}, X, ${wider}<${all}, N, Tuning>> asOfJoin(Source<X> right) {
        return new AsOf${n + 1}<>(AsOfSteps.join(relation, right), next -> new ${wider}<>(next, Tuning.NONE));
    }

    /** Keeps the rows that have a match, each once. */
    public final <X> ${on}, ${step(n)}<${all}, JoinTuning>> semiJoin(Source<X> right) {
        return new On${n + 1}<>(JoinSteps.join(relation, Join.Kind.SEMI, right), next -> new ${step(n)}<>(next, JoinTuning.NONE));
    }

    /** Keeps the rows that have no match. */
    public final <X> ${on}, ${step(n)}<${all}, JoinTuning>> antiJoin(Source<X> right) {
        return new On${n + 1}<>(JoinSteps.join(relation, Join.Kind.ANTI, right), next -> new ${step(n)}<>(next, JoinTuning.NONE));
    }

    /** Every pairing of rows. */
    public final <X> ${wider}<${all}, X, JoinTuning> crossJoin(Source<X> right) {
        return new ${wider}<>(JoinSteps.cross(relation, right), JoinTuning.NONE);
    }

    /** One row for each element of a list, which the next lambda gets as a further parameter. An empty list gives none. */
    public final <X> ${wider}<${all}, X, Tuning> explode(Fn${n}<${all}, ${list}> list) {
        return new ${wider}<>(ExplodeSteps.elements(relation, ${call("list", n)}, false), Tuning.NONE);
    }

    /** The same, but an empty or null list gives one row, with null. */
    public final <X extends Selectable<?, ?, Is<? super N>>, N> ${wider}<${all}, N, Tuning> explodeOuter(Fn${n}<${all}, ${list}> list) {
        return new ${wider}<>(ExplodeSteps.elements(relation, ${call("list", n)}, true), Tuning.NONE);
    }
</#if>
<#if n + 1 < most>
<#assign wider = step(n + 2) map = "Mapped<X, V, PerRow, ?, ?, ?>">

    /** {@code POSEXPLODE}: the next lambda gets the position, from 0, and the element. */
    public final <X> ${wider}<${all}, Int<PerRow>, X, Tuning> explodeNumbered(Fn${n}<${all}, ${list}> list) {
        return new ${wider}<>(ExplodeSteps.numbered(relation, ${call("list", n)}, false), Tuning.NONE);
    }

    /** The same, but an empty or null list gives one row, with nulls. */
    public final <X extends Selectable<?, ?, Is<? super N>>, N> ${wider}<${all}, IntOpt<PerRow>, N, Tuning> explodeNumberedOuter(Fn${n}<${all}, ${list}> list) {
        return new ${wider}<>(ExplodeSteps.numbered(relation, ${call("list", n)}, true), Tuning.NONE);
    }

    /** One row for each entry of a map. The next lambda gets its key and its value. */
    public final <X, V> ${wider}<${all}, Val<X, PerRow>, ValOpt<V, PerRow>, Tuning> explodeMap(Fn${n}<${all}, ${map}> map) {
        return new ${wider}<>(ExplodeSteps.entries(relation, ${call("map", n)}, false), Tuning.NONE);
    }

    /** The same, but an empty or null map gives one row, with nulls. */
    public final <X, V> ${wider}<${all}, ValOpt<X, PerRow>, ValOpt<V, PerRow>, Tuning> explodeMapOuter(Fn${n}<${all}, ${map}> map) {
        return new ${wider}<>(ExplodeSteps.entries(relation, ${call("map", n)}, true), Tuning.NONE);
    }

    /** {@code UNPIVOT INCLUDE NULLS}: one row for each of these {@code columns(...)}. The next lambda gets the column's name and its value. */
    public final <X> ${wider}<${all}, Str<PerRow>, X, Tuning> unpivot(Fn${n}<${all}, Unpivoted<X>> columns) {
        return new ${wider}<>(ExplodeSteps.unpivot(relation, ${call("columns", n)}), Tuning.NONE);
    }
</#if>
}
<@file step(n) />
/** A query whose latest step can be named and tuned, with the options of {@code K}. */
public final class ${step(n)}<${all}, K extends ShuffleTuning<K>> extends ${stage(n)}<${all}> {
    private final Pending step;
    private final K options;

    ${step(n)}(Pending step, K options) {
        super(step.relation());
        this.step = step;
        this.options = options;
    }

    /** The step's name in explanations, warnings and errors. */
    public ${step(n)}<${all}, K> named(String name) {
        return new ${step(n)}<>(step.named(name), options);
    }

    /** Overrides the planner for this step alone: {@code tune(t -> t.partitions(400))}. */
    public ${step(n)}<${all}, K> tune(UnaryOperator<K> tuning) {
        return new ${step(n)}<>(step.tuned(options, tuning), options);
    }
}
<#if n != 1>
<@file "Joined" + n />
/** The rows of ${n} tables as one, where a join is written or is the source of another query. It is collected as a list of all their values. */
public final class Joined${n}<${all}> extends Codegen.ColumnsBase implements Cols<List<Object>, Object> {
<#list 0..<n as i>
    public final ${letters[i]} ${ordinals[i]};
</#list>

    @SuppressWarnings("unchecked")
    Joined${n}(Columns columns, List<Object> rows) {
        super(columns);
<#list 0..<n as i>
        ${ordinals[i]} = (${letters[i]}) rows.get(${i});
</#list>
    }
}
<@file "On" + n />
/** A join that still needs its condition. */
public final class On${n}<${all}, NEXT> {
    private final Function<Relation.Lambda<? extends Typed>, Pending> join;
    private final Function<Pending, NEXT> next;

    On${n}(Function<Relation.Lambda<? extends Typed>, Pending> join, Function<Pending, NEXT> next) {
        this.join = join;
        this.next = next;
    }

    /** {@code ON}. Any condition will do; its equalities between the two sides are the join's keys. */
    public NEXT on(Fn${n}<${all}, Expr<Boolean, PerRow>> condition) {
        Relation.Lambda<Typed> lambda = ${call("condition", n)};
        return next.apply(join.apply(lambda));
    }
<#if n != 2>

    /** The same for a condition on only the first table and the one that is being joined, as a fact table and a dimension have. */
    public NEXT onFirst(Fn2<A, ${letters[n - 1]}, Expr<Boolean, PerRow>> condition) {
        Relation.Lambda<Typed> lambda = row -> condition.apply(row.get(0), row.get(${n - 1}));
        return next.apply(join.apply(lambda));
    }
</#if>
}
<@file "AsOf" + n />
/** An as-of join that still needs its condition. */
public final class AsOf${n}<${all}, NEXT> {
    private final BiFunction<Relation.Lambda<Typed>, Relation.Lambda<Typed>, Pending> join;
    private final Function<Pending, NEXT> next;

    AsOf${n}(BiFunction<Relation.Lambda<Typed>, Relation.Lambda<Typed>, Pending> join, Function<Pending, NEXT> next) {
        this.join = join;
        this.next = next;
    }

    /**
     * Any equalities, and one comparison of the two sides. Of the rows that meet it, the nearest is taken: {@code p.since.le(t.at)} finds
     * the latest, and {@code p.since.gt(t.at)} the next. Of several that are equally near, any one is.
     */
    public NEXT on(Fn${n}<${all}, Expr<Boolean, PerRow>> match) {
        return on(match, (${letters[0..<n]?map(letter -> letter?lower_case)?join(", ")}) -> Scalars.val(true));
    }

    /** The same, where the nearest row is joined only if it also meets the tolerance. */
    public NEXT on(Fn${n}<${all}, Expr<Boolean, PerRow>> match, Fn${n}<${all}, Expr<Boolean, PerRow>> tolerance) {
        return next.apply(join.apply(${call("match", n)}, ${call("tolerance", n)}));
    }
}
</#if>
<@pp.changeOutputFile name="/dev/stepwise/dsl/function/Fn${n}.java" />
package dev.stepwise.dsl.function;

/** A function of ${n} argument${(n == 1)?then("", "s")}. It is serializable so that it can run on executors. */
@FunctionalInterface
public interface Fn${n}<${all}, R> extends java.io.Serializable {
    R apply(${letters[0..<n]?map(letter -> letter + " " + letter?lower_case)?join(", ")});
}
</#list>
<@file "Queries" />
/** The start of a query, and the full joins, which are static because they change the types of the earlier tables too. */
public abstract class Queries extends Tuples {
    protected Queries() {}

    /** {@code FROM}. */
    public static <A> Query<A> from(Source<A> source) {
        return new Query<>(Relation.of(source));
    }
<#list 1..<most as n>

    /** {@code FULL JOIN}: keeps the rows of both sides that have no match; every column is nullable afterwards. */
    public static <${letters[0..n]?map(letter -> letter + " extends Cols<?, " + letter + "N>, " + letter + "N")?join(", ")}>
            On${n + 1}<${tables(n + 1)}, ${step(n + 1)}<${tables(n + 1, "N")}, JoinTuning>> fullJoin(
                    ${(n == 1)?then("Source", "Join" + n)}<${tables(n)}> left, Source<${letters[n]}> right) {
        return new On${n + 1}<>(
                JoinSteps.join(${(n == 1)?then("Relation.of(left)", "left.relation")}, Join.Kind.FULL, right),
                next -> new ${step(n + 1)}<>(next, JoinTuning.NONE));
    }
</#list>
}
