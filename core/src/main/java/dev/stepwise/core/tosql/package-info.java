/** Writes a query, as its user wrote it, as the text of Spark SQL. It needs no session. */
@Internal
@NullMarked
package dev.stepwise.core.tosql;

import dev.stepwise.core.Internal;
import org.jspecify.annotations.NullMarked;
