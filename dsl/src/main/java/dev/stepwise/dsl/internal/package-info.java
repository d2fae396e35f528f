/** What the typed API is made of. Nothing here is for users. */
@Internal
@NullMarked
package dev.stepwise.dsl.internal;

import dev.stepwise.core.Internal;
import org.jspecify.annotations.NullMarked;
