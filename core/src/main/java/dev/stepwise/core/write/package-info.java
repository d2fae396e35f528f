/** Writes a query's rows: sizes the files, and commits them without putting old data at risk. */
@NullMarked
package dev.stepwise.core.write;

import org.jspecify.annotations.NullMarked;
