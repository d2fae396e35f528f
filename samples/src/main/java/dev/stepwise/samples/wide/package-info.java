/** A production-sized job: ten tables joined into sixty columns, which feed three outputs. */
@NullMarked
package dev.stepwise.samples.wide;

import org.jspecify.annotations.NullMarked;
