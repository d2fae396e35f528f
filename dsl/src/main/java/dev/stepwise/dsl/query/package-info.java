/** The stages of a query. Each is immutable and offers only what may follow it. */
@NullMarked
package dev.stepwise.dsl.query;

import org.jspecify.annotations.NullMarked;
