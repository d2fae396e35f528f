/** What was decided and why, for people and for tests. */
@NullMarked
package dev.stepwise.core.explain;

import org.jspecify.annotations.NullMarked;
