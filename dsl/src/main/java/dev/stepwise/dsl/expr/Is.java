package dev.stepwise.dsl.expr;

/**
 * Names a class among another's type arguments, always as {@code Is<? super X>}. javac infers {@code X} from that, but does not enter it
 * in search of a common supertype. Without it, that search would not end for {@code List.of(o.day, o.note)}.
 */
public interface Is<X> {}
