/** Changes a plain folder by renames that can be undone, one writer at a time. */
@NullMarked
package dev.stepwise.core.write.folder;

import org.jspecify.annotations.NullMarked;
