/** The terms in which explanations and reports say what was decided for a step, and why. */
@NullMarked
package dev.stepwise.core.decision;

import org.jspecify.annotations.NullMarked;
