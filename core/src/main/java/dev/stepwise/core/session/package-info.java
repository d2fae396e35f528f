/** What differs between a classic session and one of Spark Connect, and what a session's options say. */
@Internal
@NullMarked
package dev.stepwise.core.session;

import dev.stepwise.core.Internal;
import org.jspecify.annotations.NullMarked;
