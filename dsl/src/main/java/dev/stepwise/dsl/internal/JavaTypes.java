package dev.stepwise.dsl.internal;

import dev.stepwise.core.plan.type.NumberTypes;
import dev.stepwise.core.plan.type.Type;
import dev.stepwise.core.plan.type.Type.Atom;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;

/** The type of the values of a Java class, where it has one that needs no declaration. */
public final class JavaTypes {
    private static final Map<Class<?>, Type> FLAT = Map.ofEntries(
            Map.entry(Byte.class, Atom.BYTE),
            Map.entry(Short.class, Atom.SHORT),
            Map.entry(Integer.class, Atom.INT),
            Map.entry(Long.class, Atom.LONG),
            Map.entry(Float.class, Atom.FLOAT),
            Map.entry(Double.class, Atom.DOUBLE),
            Map.entry(Boolean.class, Atom.BOOLEAN),
            Map.entry(String.class, Atom.STRING),
            Map.entry(byte[].class, Atom.BINARY),
            Map.entry(BigDecimal.class, NumberTypes.GENERAL),
            Map.entry(LocalDate.class, Atom.DATE),
            Map.entry(LocalDateTime.class, Atom.DATE_TIME),
            Map.entry(Instant.class, Atom.INSTANT),
            Map.entry(UUID.class, new Type.Uuid()));

    private JavaTypes() {}

    @SuppressWarnings("unchecked")
    static Optional<Type> of(Class<?> type) {
        return Optional.ofNullable(
                type.isEnum() ? new Type.Enumeration((Class<? extends Enum<?>>) type) : FLAT.get(type));
    }

    /** Only the classes that expressions have, in which every whole number is a Long and every floating one a Double. */
    public static Optional<Type> ofExpression(Class<?> type) {
        return of(type).filter(found -> (!found.isInteger() || found == Atom.LONG) && found != Atom.FLOAT);
    }
}
