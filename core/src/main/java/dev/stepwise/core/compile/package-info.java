/** Turns a plan and its decisions into a Dataset, through Spark's public API alone. */
@Internal
@NullMarked
package dev.stepwise.core.compile;

import dev.stepwise.core.Internal;
import org.jspecify.annotations.NullMarked;
