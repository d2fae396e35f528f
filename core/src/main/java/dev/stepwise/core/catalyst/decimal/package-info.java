/** Sums and averages of decimals in 64-bit words, where Spark would make a BigDecimal of every value. */
@NullMarked
package dev.stepwise.core.catalyst.decimal;

import org.jspecify.annotations.NullMarked;
