/** Support for tests of code that uses Spark and Stepwise. */
@NullMarked
package dev.stepwise.testkit;

import org.jspecify.annotations.NullMarked;
