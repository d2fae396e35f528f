/** Turns a result's columns into those that a destination stores, exactly or not at all. */
@Internal
@NullMarked
package dev.stepwise.core.write.value;

import dev.stepwise.core.Internal;
import org.jspecify.annotations.NullMarked;
