/** Typed expressions. Each kind has a class that is never null, such as {@code Str}, and one that may be, {@code StrOpt}. */
@NullMarked
package dev.stepwise.dsl.expr;

import org.jspecify.annotations.NullMarked;
