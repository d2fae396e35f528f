/** What a write needs of Spark's internals: its rows as an RDD, their shuffle, file writers, and the catalog. */
@Internal
@NullMarked
package dev.stepwise.core.catalyst.write;

import dev.stepwise.core.Internal;
import org.jspecify.annotations.NullMarked;
