/** Everything that touches Spark's internals. The same class files must link against every supported version. */
@NullMarked
package dev.stepwise.core.catalyst;

import org.jspecify.annotations.NullMarked;
