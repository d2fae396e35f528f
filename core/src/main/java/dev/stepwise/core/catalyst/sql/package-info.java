/** Takes any query out of Spark's optimiser as a plan of steps, and puts the tuned plan back. */
@NullMarked
package dev.stepwise.core.catalyst.sql;

import org.jspecify.annotations.NullMarked;
