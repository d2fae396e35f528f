package dev.stepwise.core.plan.type;

import java.io.Serializable;

/**
 * One field of a row class.
 *
 * @param property its name in Java
 * @param column its name in Spark
 */
public record Field(String property, String column, Type type, boolean nullable) implements Serializable {
    public Field withType(Type other) {
        return new Field(property, column, other, nullable);
    }
}
