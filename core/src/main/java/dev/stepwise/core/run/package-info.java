/** The stages and shuffles that one action ran. */
@NullMarked
package dev.stepwise.core.run;

import org.jspecify.annotations.NullMarked;
