/** Brings a plan into the shape that Spark would give it anyway, so that estimates and decisions match what runs. */
@Internal
@NullMarked
package dev.stepwise.core.planner.normalize;

import dev.stepwise.core.Internal;
import org.jspecify.annotations.NullMarked;
