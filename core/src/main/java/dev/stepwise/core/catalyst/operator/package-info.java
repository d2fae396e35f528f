/** Operators that Spark lacks: a cheap call from generated code, and sums of decimals in machine integers. */
@NullMarked
package dev.stepwise.core.catalyst.operator;

import org.jspecify.annotations.NullMarked;
