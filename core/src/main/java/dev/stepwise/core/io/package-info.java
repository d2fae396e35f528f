/** Opens the places that tables are bound to. */
@Internal
@NullMarked
package dev.stepwise.core.io;

import dev.stepwise.core.Internal;
import org.jspecify.annotations.NullMarked;
