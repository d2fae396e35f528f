/** The Spark Connect client of {@code ConnectTest}. */
@NullMarked
package dev.stepwise.deployment.client;

import org.jspecify.annotations.NullMarked;
