<#-- The two classes of each kind of expression. Their operations are in the base classes under src/main/java, and in operations.ftl.
     In a base, S is the class itself, and ~ marks a class that is nullable when this one is. -->
<@pp.dropOutputFile />
<#import "operations.ftl" as table>
<#assign kinds = {
  "Int": {"java": "Long", "what": "A whole number", "base": "Whole<P, S, Bool~<P>, Dbl~<P>>", "mean": "Dbl", "to": ["Int", "Dec", "Dbl", "Str"]},
  "Dec": {"java": "BigDecimal", "what": "A decimal", "base": "Exact<P, S, Bool~<P>>", "mean": "Dec", "to": ["Int", "Dec", "Dbl", "Str"]},
  "Dbl": {"java": "Double", "what": "A floating-point number", "base": "Floating<P, S, Bool~<P>>", "mean": "Dbl", "to": ["Int", "Digits", "Dbl", "Str"]},
  "Str": {"java": "String", "what": "A string", "base": "Text<P, S, Bool~<P>, Int~<P>>",
          "to": ["Int", "Digits", "Dbl", "Str", "Bool", "Day", "DateTime", "Moment", "Uuid"]},
  "Bool": {"java": "Boolean", "what": "A condition", "base": "Logic<P, S>", "to": ["Str", "Bool"]},
  "Day": {"java": "LocalDate", "what": "A date", "base": "Daily<P, S, Bool~<P>, Int~<P>>", "to": ["Day", "DateTime", "Str"]},
  "DateTime": {"java": "LocalDateTime", "what": "A date and time", "base": "Clocked<P, S, Bool~<P>, Int~<P>>", "to": ["Day", "DateTime", "Str"]},
  "Moment": {"java": "Instant", "what": "An instant", "base": "Timed<P, S, Bool~<P>, Int~<P>>", "to": []},
  "Val": {"java": "T", "params": "T, ", "what": "An enum, a UUID, bytes, or any value whose kind the {@code to} methods can recover,",
          "base": "Value<T, T, P, S, ValOpt<T, P>, Val<T, P>, Bool~<P>>", "to": ["Int", "Dec", "Dbl", "Str", "Bool", "Day", "DateTime", "Moment"]},
  "Lst": {"java": "List<T>", "params": "T, E, ", "what": "A list", "base": "Listed<T, E, P, S, Bool~<P>, Int~<P>>", "to": []},
  "Dict": {"java": "Map<K, V>", "params": "K, V, ", "what": "A map", "base": "Mapped<K, V, P, S, Bool~<P>, Int~<P>>", "to": []}
}>
<#assign targets = {"Int": "LONG", "Dbl": "DOUBLE", "Str": "STRING", "Bool": "BOOLEAN", "Day": "DATE", "DateTime": "DATE_TIME", "Moment": "INSTANT"}>
<#assign numbers = ["Int", "Dec", "Dbl"] arithmetic = {"plus": "PLUS", "minus": "MINUS", "times": "TIMES", "div": "DIVIDE"}>
<#function class name opt phase="P">
  <#return name + opt + "<" + (kinds[name].params!"") + phase + ">">
</#function>
<#function twins name opt>
  <#return "P, " + [class(name, opt, "Grouped"), class(name, "Opt", "Grouped"), class(name, "Opt", "Total"),
            class(name, opt, "Windowed"), class(name, "Opt", "Windowed")]?map(twin -> "Is<? super ${twin}>")?join(", ")>
</#function>
<#-- The kind that arithmetic on two kinds of number has. -->
<#function wider a b method="plus">
  <#return (method == "div" && a == "Int" && b == "Int")?then("Dbl", numbers[[numbers?seq_index_of(a), numbers?seq_index_of(b)]?max])>
</#function>
<#-- One overload. Bit i of `columns` makes parameter i a column, of the interface `form`. -->
<#macro overload operation opt columns form>
<#local declared = [] passed = []>
<#list operation.parameters as parameter>
<#local type = parameter?keep_before(" ") name = parameter?keep_after(" ") isColumn = (columns / (parameter?index + 1))?int % 2 == 1>
<#if !table.arguments[type]??>
<#if isColumn><#return></#if>
<#local declared += [parameter?remove_beginning("java.lang.")?remove_beginning("java.time.")] passed += [name]>
<#elseif isColumn>
<#local declared += ["${form}<${table.arguments[type].column}, P> ${name}"] passed += [(table.arguments[type].value!"expressionOf(%)")?replace("%", name)]>
<#else>
<#local declared += [parameter] passed += [(table.arguments[type].literal!"Operands.literal(%)")?replace("%", name)]>
</#if>
</#list>
<#local nullable = (form == "Expr")?then("Opt", opt)
        result = operation.result?contains("<")?then(operation.result?replace("<", nullable + "<", "f"), operation.result + nullable + "<")>

<#if operation.doc != "">
    /** ${operation.doc} */
</#if>
    public ${result}P> ${operation.name}(${declared?join(", ")}) {
        return derived${(form == "Expr")?then("OrNull", "")}(${operation.name}Of(${passed?join(", ")}));
    }
</#macro>
<#macro conversions name opt>
<#list kinds[name].to as to>
<#local result = (to == "Digits")?then("Dec", to)
        method = "to" + result
        required = (to == "Uuid")?then("Val${opt}<UUID, P>", "${result}${opt}<P>")
        nullable = (to == "Uuid")?then("ValOpt<UUID, P>", "${result}Opt<P>")
        parameters = (to == "Digits")?then("int precision, int scale", "")
        type = {"Digits": "new Type.Decimal(precision, scale)", "Uuid": "new Type.Uuid()",
                "Dec": "NumberTypes.asDecimal(expression.type())"}[to]!("Type.Atom." + targets[to])>

    /** SQL's {@code CAST}. A value that cannot be converted fails the query. */
    public ${required} ${method}(${parameters}) {
        return derived(Casts.strict(expression, ${type}));
    }
<#if name == "Str" && to != "Str">

    /** SQL's {@code TRY_CAST}: null where the text cannot be converted. */
    public ${nullable} ${method}OrNull(${parameters}) {
        return derivedOrNull(Casts.orNull(expression, ${type}));
    }
<#if ["Day", "DateTime", "Moment"]?seq_contains(to)>

    /** By a pattern of {@link java.time.format.DateTimeFormatter}, such as {@code dd/MM/yyyy}. Text that does not fit fails the query. */
    public ${required} ${method}(String pattern) {
        return derived(time(pattern, ${type}));
    }

    /** The same, but null where the text does not fit. */
    public ${nullable} ${method}OrNull(String pattern) {
        return derivedOrNull(TimeTexts.parsed(expression, pattern, ${type}));
    }
</#if>
</#if>
</#list>
</#macro>
<#macro mixed name opt>
<#list arithmetic as method, operator>
<#list numbers?filter(other -> other != name) as other>

    /** Of two kinds of number, the result is a double if one is, and otherwise a decimal. */
    public ${wider(name, other)}${opt}<P> ${method}(${other}<P> other) {
        return derived(with(Scalar.${operator}, other.expression));
    }
</#list>
<#if name != "Dbl">

    /** {@code R} is the nullable class of the wider kind. */
    public <R extends Computed<BoolOpt<P>>> R ${method}(
            NullableNumber<?, P, ${(name == "Dec")?then("?, ?, R", (method == "div")?then("?, R, ?", "R, ?, ?"))?replace("R", "Is<? super R>")}> other) {
        return derivedOrNull(with(Scalar.${operator}, expressionOf(other)));
    }
</#if>
<#if name == "Int">
<#list {"double": "Dbl", "BigDecimal": "Dec"} as type, result>

    public ${result}${opt}<P> ${method}(${type} value) {
        return derived(with(Scalar.${operator}, Operands.literal(value)));
    }
</#list>
</#if>
</#list>
</#macro>
<#list kinds as name, kind>
<#list ["", "Opt"] as opt>
<@pp.changeOutputFile name="/dev/stepwise/dsl/expr/${name}${opt}.java" />
package dev.stepwise.dsl.expr;

import static dev.stepwise.dsl.internal.Internals.expressionOf;

import dev.stepwise.core.plan.expr.*;
import dev.stepwise.core.plan.type.*;
import dev.stepwise.dsl.internal.*;
import dev.stepwise.dsl.phase.*;
import dev.stepwise.dsl.table.*;
import java.math.BigDecimal;
import java.time.*;
import java.time.temporal.ChronoUnit;
import java.util.*;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;

/** ${kind.what} that ${(opt == "")?then("is never", "may be")} null. */
public final class ${class(name, opt)}
        extends ${kind.base?replace("\\bS\\b", class(name, opt), "r")?replace("~", opt)}
        implements ${(opt == "")?then("Required", "")}RowKind<${kind.java}, P, Is<? super ${class(name, opt, "PerRow")}>, Is<? super ${class(name, "Opt", "PerRow")}>>,
<#if kind.mean??>
<#if opt != "">
                NullableNumber<${kind.java}, P, ${[wider("Int", name), wider("Int", name, "div"), wider("Dec", name)]?map(result -> "Is<? super ${result}Opt<P>>")?join(", ")}>,
</#if>
                Summable<${twins(name, opt)}>,
                Averageable<${twins(kind.mean, opt)}>,
</#if>
                Twins<${twins(name, opt)}> {
<#if name == "Lst">
    ${name}${opt}(Expression expression, ListElement element) {
        super(expression, element);
    }

    /** {@code TRANSFORM}: a value for each element, such as one of its fields. The function may also read the row's columns. */
    public <V, X> Lst${opt}<V, X, P> map(Function<E, RowKind<V, PerRow, Is<? super X>, ?>> value) {
        return mapped(value);
    }
<#else>
    ${name}${opt}(Expression expression) {
        super(expression${(name == "Val")?then(", Kind.VAL", "")});
    }
</#if>
<#if name == "Val">

    /** The columns of a record, such as a list's element or a map's value. */
    public <C extends Cols<T, N>, N> ${(opt == "")?then("C", "N")} as(RowType<T, C> type) {
        return derived(expression);
    }
<#elseif name == "Str">

    /** {@code FROM_JSON}, by the rules for JSON files. Text that does not fit the type fails the query. */
    public <X> X parseJson(Returns<?, P, ${(opt == "")?then("X, ?", "?, X")}> type) {
        return json(type, false).typed();
    }
</#if>
<#list table.operations[name]![] as operation>
<@overload operation opt 0 "Required" />
<#list 1..<[1, 2, 4][operation.parameters?size] as columns>
<@overload operation opt columns "Required" />
<@overload operation opt columns "Expr" />
</#list>
</#list>
<@conversions name opt />
<#if kind.mean??>
<@mixed name opt />
</#if>
}
</#list>
</#list>
