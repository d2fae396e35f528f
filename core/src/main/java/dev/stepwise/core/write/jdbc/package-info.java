/** Loads rows into a database's table. */
@Internal
@NullMarked
package dev.stepwise.core.write.jdbc;

import dev.stepwise.core.Internal;
import org.jspecify.annotations.NullMarked;
