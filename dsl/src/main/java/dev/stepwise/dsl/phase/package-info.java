/** Phantom types that say where an expression may stand. None of them has instances. */
@NullMarked
package dev.stepwise.dsl.phase;

import org.jspecify.annotations.NullMarked;
