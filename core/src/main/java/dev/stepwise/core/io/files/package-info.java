/** Files that are read as one table although their columns differ, and Parquet and ORC as such. */
@Internal
@NullMarked
package dev.stepwise.core.io.files;

import dev.stepwise.core.Internal;
import org.jspecify.annotations.NullMarked;
