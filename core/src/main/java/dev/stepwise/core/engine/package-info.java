/** Leads a query through every layer, on one session. */
@NullMarked
package dev.stepwise.core.engine;

import org.jspecify.annotations.NullMarked;
