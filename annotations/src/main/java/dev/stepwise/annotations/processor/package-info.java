/** Reads annotated classes and writes their descriptors. */
@NullMarked
package dev.stepwise.annotations.processor;

import org.jspecify.annotations.NullMarked;
