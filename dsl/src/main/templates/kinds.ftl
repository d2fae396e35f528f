<#-- The two classes of each kind of expression. Their operations are in the base classes under src/main/java.
     In a base, S is the class itself, and ~ marks a class that is nullable when this one is. -->
<@pp.dropOutputFile />
<#assign kinds = {
  "Int": {"java": "Long", "what": "A whole number", "base": "Whole<P, S, Bool~<P>, Dbl~<P>>", "mean": "Dbl", "to": ["Dec", "Dbl", "Str"]},
  "Dec": {"java": "BigDecimal", "what": "A decimal", "base": "Exact<P, S, Bool~<P>>", "mean": "Dec", "to": ["Int", "Dbl", "Str"]},
  "Dbl": {"java": "Double", "what": "A floating-point number", "base": "Floating<P, S, Bool~<P>>", "mean": "Dbl", "to": ["Int", "Digits", "Str"]},
  "Str": {"java": "String", "what": "A string", "base": "Text<P, S, Bool~<P>, Int~<P>, Lst~<String, Str<PerRow>, P>>",
          "to": ["Int", "Digits", "Dbl", "Bool", "Day", "DateTime"]},
  "Bool": {"java": "Boolean", "what": "A condition", "base": "Logic<P, S>", "to": ["Str"]},
  "Day": {"java": "LocalDate", "what": "A date", "base": "Daily<P, S, Bool~<P>, Int~<P>>", "to": ["DateTime", "Str"]},
  "DateTime": {"java": "LocalDateTime", "what": "A date and time", "base": "Clocked<P, S, Bool~<P>, Int~<P>, Moment~<P>>", "to": ["Day", "Str"]},
  "Moment": {"java": "Instant", "what": "An instant", "base": "Timed<P, S, Bool~<P>, Int~<P>, DateTime~<P>>", "to": []},
  "Val": {"java": "T", "params": "T, ", "what": "An enum, bytes, or any value whose kind the {@code to} methods can recover,",
          "base": "Value<T, P, S, ValOpt<T, P>, Val<T, P>, Bool~<P>>", "to": ["Int", "Dec", "Dbl", "Str", "Bool", "Day", "DateTime"]},
  "Lst": {"java": "List<T>", "params": "T, E, ", "what": "A list", "base": "Listed<T, E, P, S, Bool~<P>, Int~<P>, Str~<P>>", "to": []},
  "Dict": {"java": "Map<K, V>", "params": "K, V, ", "what": "A map", "base": "Mapped<K, V, P, S, Bool~<P>, Int~<P>>", "to": []}
}>
<#assign targets = {"Int": "LONG", "Dbl": "DOUBLE", "Str": "STRING", "Bool": "BOOLEAN", "Day": "DATE", "DateTime": "DATE_TIME"}>
<#function class name opt phase="P">
  <#return name + opt + "<" + (kinds[name].params!"") + phase + ">">
</#function>
<#function twins name opt>
  <#return ["P", class(name, opt, "Grouped"), class(name, "Opt", "Total"), class(name, opt, "Windowed"), class(name, "Opt", "Windowed")]?join(", ")>
</#function>
<#list kinds as name, kind>
<#list ["", "Opt"] as opt>
<@pp.changeOutputFile name="/dev/stepwise/dsl/expr/${name}${opt}.java" />
package dev.stepwise.dsl.expr;

import dev.stepwise.core.plan.expr.*;
import dev.stepwise.core.plan.type.*;
import dev.stepwise.dsl.phase.*;
import java.math.BigDecimal;
import java.time.*;
import java.util.*;
import java.util.function.Function;

/** ${kind.what} that ${(opt == "")?then("is never", "may be")} null. */
public final class ${class(name, opt)}
        extends ${kind.base?replace("\\bS\\b", class(name, opt), "r")?replace("~", opt)}
        implements ${(opt == "")?then("Required", "")}RowKind<${kind.java}, P, ${class(name, opt, "PerRow")}, ${class(name, "Opt", "PerRow")}>,
<#if kind.mean??>
                Summable<${twins(name, opt)}>,
                Averageable<${twins(kind.mean, opt)}>,
</#if>
                Twins<${twins(name, opt)}> {
<#if name == "Lst">
    ${name}${opt}(Expression expression, Function<Expression, Object> elements) {
        super(expression, elements);
    }
<#else>
    ${name}${opt}(Expression expression) {
        super(expression);
    }

    @Override
    public Kind kind() {
        return Kind.${(name == "DateTime")?then("DATE_TIME", name?upper_case)};
    }
</#if>
<#list kind.to as to>
<#if to == "Dec">

    /** The same number as a decimal. */
    public Dec${opt}<P> toDec() {
        return new Dec${opt}<>(Casts.strict(expression(), NumberTypes.asDecimal(expression().type())));
    }
<#else>
<#assign result = (to == "Digits")?then("Dec", to)
         parameters = (to == "Digits")?then("int precision, int scale", "")
         type = (to == "Digits")?then("new Type.Decimal(precision, scale)", "Type.Atom." + (targets[to]!""))>

    /** SQL's {@code CAST}. A value that cannot be converted fails the query. */
    public ${result}${opt}<P> to${result}(${parameters}) {
        return new ${result}${opt}<>(Casts.strict(expression(), ${type}));
    }
<#if name == "Str">

    /** SQL's {@code TRY_CAST}: null where the text cannot be converted. */
    public ${result}Opt<P> to${result}OrNull(${parameters}) {
        return new ${result}Opt<>(Casts.orNull(expression(), ${type}));
    }
</#if>
</#if>
</#list>
<#if name == "Dec">
<#list ["", "Opt"] as otherOpt>
<#assign result = "Dec" + (opt + otherOpt != "")?then("Opt", "")>

    /** The quotient, rounded half up to {@code scale} fraction digits. */
    public ${result}<P> div(Int${otherOpt}<P> divisor, int scale) {
        return new ${result}<>(Operands.quotient(expression(), divisor.expression(), scale));
    }
</#list>
</#if>
<#if name == "Int" || name == "Dec">
<#list {"plus": "PLUS", "minus": "MINUS", "times": "TIMES", "div": "DIVIDE"} as method, operator>
<#list ["", "Opt"] as otherOpt>
<#assign result = "Dec" + (opt + otherOpt != "")?then("Opt", "")>

    /** A whole number and a decimal give a decimal. */
    public ${result}<P> ${method}(${(name == "Int")?then("Dec", "Int")}${otherOpt}<P> other) {
        return new ${result}<>(with(Scalar.${operator}, other.expression()));
    }
</#list>
</#list>
</#if>
}
</#list>
</#list>
