/** Literals, aggregates, windows and the ways out to Java and Spark. {@code Dsl} gathers the static ones for one import. */
@NullMarked
package dev.stepwise.dsl.function;

import org.jspecify.annotations.NullMarked;
