/** Column types and the description of a table class, free of Spark. */
@NullMarked
package dev.stepwise.core.plan.type;

import org.jspecify.annotations.NullMarked;
