/** How declared types, values and columns correspond to Spark's. */
@NullMarked
package dev.stepwise.core.schema;

import org.jspecify.annotations.NullMarked;
