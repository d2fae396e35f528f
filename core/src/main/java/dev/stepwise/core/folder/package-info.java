/** Adds and removes the files of a plain folder as one change, and lists them whole. docs/architecture.md has the protocol. */
@NullMarked
package dev.stepwise.core.folder;

import org.jspecify.annotations.NullMarked;
