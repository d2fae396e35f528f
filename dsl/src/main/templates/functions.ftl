<#-- Rows without a declared class, and the ways out to Java and Spark, for each number of arguments. -->
<@pp.dropOutputFile />
<#assign letters = ["A", "B", "C", "D", "E", "G"] names = ["first", "second", "third", "fourth", "fifth", "sixth"]>
<#-- The pattern once for each of n arguments, with # for its type variable, % for its name and @ for its index. -->
<#function each n pattern>
  <#return (0..<n)?map(i -> pattern?replace("#", letters[i])?replace("%", names[i])?replace("@", i?c))?join(", ")>
</#function>
<#macro file folder name>
<@pp.changeOutputFile name="/dev/stepwise/dsl/${folder}/${name}.java" />
package dev.stepwise.dsl.${folder};

import dev.stepwise.core.plan.expr.Operator;
import dev.stepwise.dsl.expr.*;
import dev.stepwise.dsl.internal.*;
import dev.stepwise.dsl.phase.*;
import dev.stepwise.dsl.table.*;
import java.util.List;
import org.apache.spark.sql.Column;

</#macro>
<#list 1..6 as n>
<#assign self = "Fields${n}<${each(n, '#')}, ${each(n, '#N')}>">
<@file "function" "Fields" + n />
/** The columns of {@code row(...)} with ${n} value${(n == 1)?then("", "s")}. Such a row is collected as a list. */
public final class ${self} extends Codegen.ColumnsBase
        implements RowCols<List<Object>, ${self}, Fields${n}<${each(n, "#N")}, ${each(n, "#N")}>> {
<#list 0..<n as i>
    public final ${letters[i]} ${names[i]};
</#list>

    Fields${n}(Codegen.Values columns) {
        super(columns);
<#list 0..<n as i>
        ${names[i]} = columns.get(${i});
</#list>
    }
}
</#list>
<@file "function" "Tuples" />
/** Rows for small intermediate results, which need no declared class. */
public abstract class Tuples extends Escapes {
    protected Tuples() {}
<#list 1..6 as n>

    /** An output row whose columns the next step sees as {@code first}, {@code second} and so on. */
    public static <F, ${each(n, "#")}, ${each(n, "#N")}> Complete<Fields${n}<${each(n, "#")}, ${each(n, "#N")}>, F> row(
            ${each(n, "Selectable<? extends In<F>, Is<? super #>, Is<? super #N>> %")}) {
        List<String> names = List.of(${each(n, '"%"')});
        return Codegen.row(Fields${n}::new, names, names, ${each(n, "%")});
    }
</#list>

    /** Only a mistake gets here, which javac then reports in a few lines. */
    public static UngroupedColumnNeedsKey row(Selectable<?, ?, ?>... mistaken) {
        return new UngroupedColumnNeedsKey();
    }

    /** Only a mistake gets here, which javac then reports in a few lines. */
    public static PlainValueNeedsVal row(Object... mistaken) {
        return new PlainValueNeedsVal();
    }

    /** Only a mistake gets here, which javac then reports in a few lines. */
    public static MoreThanSixValuesNeedColumnsEnum row(${each(6, "RowKind<?, ?, ?, ?> %")}, RowKind<?, ?, ?, ?> seventh, RowKind<?, ?, ?, ?>... more) {
        return new MoreThanSixValuesNeedColumnsEnum();
    }
}
<@file "function" "Escapes" />
/** The ways out to Java and to Spark's own functions. */
public abstract class Escapes extends Aggregates {
    Escapes() {}
<#list 1..4 as n>
<#list {"call": "Required", "callOrNull": "Expr"} as method, argument>
<#assign required = method == "call" parameters = "Fn${n}<${each(n, '#')}, R> function, ${each(n, argument + '<#, P> %')}">

<#if required>
    /** A Java function of non-null values. It runs on the executors, perhaps more than once for a row; null is an error. */
<#else>
    /** A Java function that may return null. Where an argument is null, so is the result, without a call. */
</#if>
    public static <${each(n, "#")}, R, P, X> X ${method}(Returns<R, P, ${required?then("X, ?", "?, X")}> result, ${parameters}) {
        return UserCode.lambda(
                result, ${required?c}, values -> function.apply(${each(n, "UserCode.cast(values.get(@))")}), ${each(n, "%")});
    }

    /** Short for {@code asVal(result)}. */
    public static <${each(n, "#")}, R, P> Val${required?then("", "Opt")}<R, P> ${method}(Class<R> result, ${parameters}) {
        return ${method}(ResultTypes.<R, P>asVal(result), function, ${each(n, "%")});
    }
</#list>
<#assign parameters = "Fn${n}<${each(n, 'Column')}, Column> function, ${each(n, 'Expr<?, P> %')}">

    /** Any Spark function of one row's values. Its type is checked against {@code result} when the query is prepared. */
    public static <P, X> X sparkColumn(Returns<?, P, ?, X> result, ${parameters}) {
        return UserCode.sparkColumn(result, Operator.SparkColumn.Reads.ROW,
                columns -> function.apply(${each(n, "columns.get(@)")}), call -> call, ${each(n, "%")});
    }

    /** Short for {@code asVal(result)}. */
    public static <R, P> ValOpt<R, P> sparkColumn(Class<R> result, ${parameters}) {
        return sparkColumn(ResultTypes.<R, P>asVal(result), function, ${each(n, "%")});
    }
</#list>
}
