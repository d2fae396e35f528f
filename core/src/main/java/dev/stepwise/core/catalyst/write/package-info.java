/** What a write needs of Spark's internals: its rows as an RDD, their shuffle, file writers, and the catalog. */
@NullMarked
package dev.stepwise.core.catalyst.write;

import org.jspecify.annotations.NullMarked;
