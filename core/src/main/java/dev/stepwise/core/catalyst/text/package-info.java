/** Lets Spark scan files whose text Stepwise parses itself. */
@NullMarked
package dev.stepwise.core.catalyst.text;

import org.jspecify.annotations.NullMarked;
