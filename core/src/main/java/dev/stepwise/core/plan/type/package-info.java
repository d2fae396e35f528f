/** Column types and the description of a table class, free of Spark. */
@Internal
@NullMarked
package dev.stepwise.core.plan.type;

import dev.stepwise.core.Internal;
import org.jspecify.annotations.NullMarked;
