package dev.stepwise.dsl.expr;

import dev.stepwise.core.Internal;
import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.dsl.internal.ListElement;
import java.util.Optional;
import java.util.function.Function;

/**
 * Puts an expression into the Java class of its kind.
 *
 * @param element of a list
 * @hidden
 */
@Internal
public record Kind(
        Function<Expression, Object> required, Function<Expression, Object> nullable, Optional<ListElement> element) {
    public static final Kind INT = new Kind(Int::new, IntOpt::new);
    public static final Kind DEC = new Kind(Dec::new, DecOpt::new);
    public static final Kind DBL = new Kind(Dbl::new, DblOpt::new);
    public static final Kind STR = new Kind(Str::new, StrOpt::new);
    public static final Kind BOOL = new Kind(Bool::new, BoolOpt::new);
    public static final Kind DAY = new Kind(Day::new, DayOpt::new);
    public static final Kind DATE_TIME = new Kind(DateTime::new, DateTimeOpt::new);
    public static final Kind MOMENT = new Kind(Moment::new, MomentOpt::new);
    public static final Kind VAL = new Kind(Val::new, ValOpt::new);
    public static final Kind DICT = new Kind(Dict::new, DictOpt::new);

    public Kind(Function<Expression, Object> required, Function<Expression, Object> nullable) {
        this(required, nullable, Optional.empty());
    }

    public static Kind listOf(Kind kind, boolean required) {
        ListElement element = new ListElement(kind, required);
        return new Kind(list -> new Lst<>(list, element), list -> new LstOpt<>(list, element), Optional.of(element));
    }

    /** Phases are erased, so the cast holds wherever the kind and the nullability do. */
    @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"})
    public <X> X typed(Expression expression, boolean isRequired) {
        return (X) (isRequired ? required : nullable).apply(expression);
    }
}
