/** Loads rows into a database's table. */
@NullMarked
package dev.stepwise.core.write.jdbc;

import org.jspecify.annotations.NullMarked;
