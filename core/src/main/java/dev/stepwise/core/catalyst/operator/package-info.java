/** Operators that Spark lacks: a cheap call from generated code, and sums of decimals in machine integers. */
@Internal
@NullMarked
package dev.stepwise.core.catalyst.operator;

import dev.stepwise.core.Internal;
import org.jspecify.annotations.NullMarked;
