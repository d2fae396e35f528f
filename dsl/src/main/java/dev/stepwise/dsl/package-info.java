/** The entry points: {@link dev.stepwise.dsl.Dsl} builds queries and {@link dev.stepwise.dsl.Stepwise} runs them. */
@NullMarked
package dev.stepwise.dsl;

import org.jspecify.annotations.NullMarked;
