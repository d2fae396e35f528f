/** What is verified before a query runs, and the checks that are added to run with it. */
@NullMarked
package dev.stepwise.core.plan.check;

import org.jspecify.annotations.NullMarked;
