/** Turns a result's columns into those that a destination stores, exactly or not at all. */
@NullMarked
package dev.stepwise.core.write.value;

import org.jspecify.annotations.NullMarked;
