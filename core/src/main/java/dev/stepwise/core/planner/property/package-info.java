/** What holds of a plan whatever its estimates say. Each property is stated once, and every pass and rule asks here. */
@NullMarked
package dev.stepwise.core.planner.property;

import org.jspecify.annotations.NullMarked;
