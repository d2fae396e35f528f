/** What each step was expected to do beside what it did, for programs and for people. */
@NullMarked
package dev.stepwise.core.report;

import org.jspecify.annotations.NullMarked;
