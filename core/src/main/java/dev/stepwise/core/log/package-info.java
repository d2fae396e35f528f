/** What Stepwise tells the log. */
@Internal
@NullMarked
package dev.stepwise.core.log;

import dev.stepwise.core.Internal;
import org.jspecify.annotations.NullMarked;
