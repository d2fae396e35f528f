/** The steps of a query, as an immutable tree that knows nothing of Spark. */
@Internal
@NullMarked
package dev.stepwise.core.plan;

import dev.stepwise.core.Internal;
import org.jspecify.annotations.NullMarked;
