/**
 * Reaches the parts of Spark whose shape differs between the supported versions.
 * A change that cannot be made throws a {@link java.lang.LinkageError}.
 */
@Internal
@NullMarked
package dev.stepwise.core.version;

import dev.stepwise.core.Internal;
import org.jspecify.annotations.NullMarked;
