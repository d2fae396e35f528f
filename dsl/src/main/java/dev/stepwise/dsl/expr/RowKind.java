package dev.stepwise.dsl.expr;

/** Names a kind's classes as a column of a later step: {@code R} as it is, {@code RO} nullable. */
public interface RowKind<T, P, R, RO> extends Expr<T, P> {
    /** For Stepwise's own use. */
    default Kind rowKind() {
        return kind();
    }
}
