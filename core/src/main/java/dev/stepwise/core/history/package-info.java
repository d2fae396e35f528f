/** What earlier runs of a query sampled and measured, and when that still holds. */
@NullMarked
package dev.stepwise.core.history;

import org.jspecify.annotations.NullMarked;
