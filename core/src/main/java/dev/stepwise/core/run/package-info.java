/** What one action measured, in terms of the plan's steps. */
@NullMarked
package dev.stepwise.core.run;

import org.jspecify.annotations.NullMarked;
