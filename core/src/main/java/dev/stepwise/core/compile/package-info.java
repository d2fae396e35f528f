/** Turns a plan and its decisions into a Dataset, through Spark's public API alone. */
@NullMarked
package dev.stepwise.core.compile;

import org.jspecify.annotations.NullMarked;
