/** How declared types, values and columns correspond to Spark's. */
@Internal
@NullMarked
package dev.stepwise.core.schema;

import dev.stepwise.core.Internal;
import org.jspecify.annotations.NullMarked;
