/** Everything from the plan onwards. Only {@link dev.stepwise.core.QueryException} and the explanation are for users. */
@NullMarked
package dev.stepwise.core;

import org.jspecify.annotations.NullMarked;
