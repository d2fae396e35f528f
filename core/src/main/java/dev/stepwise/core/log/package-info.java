/** What Stepwise tells the log. */
@NullMarked
package dev.stepwise.core.log;

import org.jspecify.annotations.NullMarked;
