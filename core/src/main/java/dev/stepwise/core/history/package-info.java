/** What earlier runs of a query sampled and measured, and when that still holds. */
@Internal
@NullMarked
package dev.stepwise.core.history;

import dev.stepwise.core.Internal;
import org.jspecify.annotations.NullMarked;
