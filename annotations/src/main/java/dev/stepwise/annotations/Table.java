package dev.stepwise.annotations;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Marks a record or an Immutables value type as the row of a table. For {@code Order} this generates
 * {@code OrderTable.ORDER}, which binds it to data and builds it as query output, and its columns {@code OrderCols} and
 * {@code OrderOpt}. A field is non-null unless it is {@code @Nullable} or an {@code Optional}.
 */
@Documented
@Retention(RetentionPolicy.CLASS)
@Target(ElementType.TYPE)
public @interface Table {
    /** The name in explanations and errors. By default the class's, in snake case. */
    String name() default "";

    /** Guides the planner where it cannot measure the source. It never changes a result. */
    long expectedRows() default 0;
}
