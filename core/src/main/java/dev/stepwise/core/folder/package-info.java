/** Adds and removes the files of a plain folder as one change, and lists them whole. docs/architecture.md has the protocol. */
@Internal
@NullMarked
package dev.stepwise.core.folder;

import dev.stepwise.core.Internal;
import org.jspecify.annotations.NullMarked;
