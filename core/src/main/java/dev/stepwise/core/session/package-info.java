/** What differs between a classic session and one of Spark Connect, and what a session's options say. */
@NullMarked
package dev.stepwise.core.session;

import org.jspecify.annotations.NullMarked;
