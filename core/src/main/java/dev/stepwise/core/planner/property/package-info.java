/** What holds of a plan whatever its estimates say. Each property is stated once, and every pass and rule asks here. */
@Internal
@NullMarked
package dev.stepwise.core.planner.property;

import dev.stepwise.core.Internal;
import org.jspecify.annotations.NullMarked;
