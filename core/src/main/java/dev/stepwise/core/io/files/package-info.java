/** Files that are read as one table although their columns differ, and Parquet and ORC as such. */
@NullMarked
package dev.stepwise.core.io.files;

import org.jspecify.annotations.NullMarked;
