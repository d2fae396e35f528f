/** Lets Spark scan files whose text Stepwise parses itself. */
@Internal
@NullMarked
package dev.stepwise.core.catalyst.text;

import dev.stepwise.core.Internal;
import org.jspecify.annotations.NullMarked;
