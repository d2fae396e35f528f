/** Follows the actions that run over a compiled query, and traces Spark's operators and metrics back to its steps. */
@NullMarked
package dev.stepwise.core.catalyst.watch;

import org.jspecify.annotations.NullMarked;
