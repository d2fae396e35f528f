/** The steps of a query, as an immutable tree that knows nothing of Spark. */
@NullMarked
package dev.stepwise.core.plan;

import org.jspecify.annotations.NullMarked;
