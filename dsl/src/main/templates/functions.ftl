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

import dev.stepwise.dsl.expr.*;
import dev.stepwise.dsl.phase.*;
import dev.stepwise.dsl.table.*;
import java.util.List;
import org.apache.spark.sql.Column;

</#macro>
<#list 1..6 as n>
<#assign self = "Fields${n}<${each(n, '#')}, ${each(n, '#N')}>">
<@file "function" "Fields" + n />
/** The columns of {@code row(...)} with ${n} value${(n == 1)?then("", "s")}. Such a row is collected as a list. */
public final class ${self} extends Cols<List<Object>, Fields${n}<${each(n, "#N")}, ${each(n, "#N")}>> {
<#list 0..<n as i>
    public final ${letters[i]} ${names[i]};
</#list>

    Fields${n}(Columns columns, List<Kind> kinds) {
        super(columns);
<#list 0..<n as i>
        ${names[i]} = columns.get(${i}, kinds.get(${i}));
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
            ${each(n, "RowKind<?, ? extends In<F>, #, #N> %")}) {
        return new Complete<>(TupleShape.of(Fields${n}::new, List.of(${each(n, "%")})));
    }
</#list>
}
<@file "function" "Escapes" />
/** The ways out to Java and to Spark's own functions. Methods such as {@code toStr()} give a result its kind back. */
public abstract class Escapes extends Aggregates {
    Escapes() {}
<#list 1..4 as n>
<#list {"call": "Required", "callOrNull": "Expr"} as method, argument>

<#if method == "call">
    /** A Java function of non-null values. It runs on the executors, perhaps more than once for a row; null is an error. */
<#else>
    /** A Java function that may return null. Where an argument is null, so is the result, without a call. */
</#if>
    public static <${each(n, "#")}, R, P> Val${(method == "call")?then("", "Opt")}<R, P> ${method}(
            Class<R> result, Fn${n}<${each(n, "#")}, R> function, ${each(n, argument + "<#, P> %")}) {
        return UserCode.lambda(
                result, ${(method == "call")?c}, values -> function.apply(${each(n, "UserCode.cast(values.get(@))")}), ${each(n, "%")});
    }
</#list>

    /** Any Spark function of one row's values. Its type is checked against {@code result} when the query is prepared. */
    public static <R, P> ValOpt<R, P> sparkColumn(
            Class<R> result, Fn${n}<${each(n, "Column")}, Column> function, ${each(n, "Expr<?, P> %")}) {
        return UserCode.sparkColumn(result, columns -> function.apply(${each(n, "columns.get(@)")}), ${each(n, "%")});
    }
</#list>
}
