/** Leads a query through every layer, on one session. */
@Internal
@NullMarked
package dev.stepwise.core.engine;

import dev.stepwise.core.Internal;
import org.jspecify.annotations.NullMarked;
