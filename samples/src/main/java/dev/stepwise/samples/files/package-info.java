/** Commands that read a user's own files. */
@NullMarked
package dev.stepwise.samples.files;

import org.jspecify.annotations.NullMarked;
