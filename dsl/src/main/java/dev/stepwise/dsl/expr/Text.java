package dev.stepwise.dsl.expr;

import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Expressions;
import dev.stepwise.core.plan.expr.Scalar;
import dev.stepwise.core.plan.type.Type;
import dev.stepwise.core.plan.type.Type.Atom;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;

/**
 * The operations of {@link Str} and {@link StrOpt}. Positions count from 1, as in SQL.
 *
 * @param <I> the class of a whole number with this one's nullability, and {@code L} that of a list of strings
 */
public abstract class Text<P, S, B, I, L> extends Value<String, P, S, StrOpt<P>, Str<P>, B> {
    Text(Expression expression) {
        super(expression);
    }

    public final S upper() {
        return text(Scalar.UPPER);
    }

    public final S lower() {
        return text(Scalar.LOWER);
    }

    /** Without leading and trailing spaces. */
    public final S trim() {
        return text(Scalar.TRIM);
    }

    public final I length() {
        return as(Kind.INT, call(Scalar.LENGTH, Atom.INT));
    }

    public final S substring(int position, int length) {
        return text(Scalar.SUBSTRING, Expressions.intLiteral(position), Expressions.intLiteral(length));
    }

    public final S concat(String suffix) {
        return text(Scalar.CONCAT, Operands.literal(suffix));
    }

    public final S concat(Required<String, P> suffix) {
        return text(Scalar.CONCAT, suffix.expression());
    }

    public final StrOpt<P> concat(Expr<String, P> suffix) {
        return new StrOpt<>(call(Scalar.CONCAT, Atom.STRING, suffix.expression()));
    }

    /** {@code prefix || this}. */
    public final S prepend(String prefix) {
        return same(Scalar.CONCAT.of(Atom.STRING, Operands.literal(prefix), expression()));
    }

    public final S replace(String target, String replacement) {
        return text(Scalar.REPLACE, Operands.literal(target), Operands.literal(replacement));
    }

    /** To exactly this length: a longer string is cut, as in SQL. */
    public final S padLeft(int length, String padding) {
        return text(Scalar.PAD_LEFT, Expressions.intLiteral(length), Operands.literal(padding));
    }

    public final S padRight(int length, String padding) {
        return text(Scalar.PAD_RIGHT, Expressions.intLiteral(length), Operands.literal(padding));
    }

    /** Of the first occurrence; 0 if there is none. */
    public final I positionOf(String part) {
        return as(Kind.INT, call(Scalar.POSITION, Atom.INT, Operands.literal(part)));
    }

    /** At each occurrence of the separator, which is plain text. */
    public final L split(String separator) {
        return as(
                Kind.listOf(Kind.STR, true),
                call(Scalar.SPLIT, new Type.ListOf(Atom.STRING, false), Operands.literal(Pattern.quote(separator))));
    }

    /** SQL's pattern, with {@code %} and {@code _}. */
    public final B like(String pattern) {
        return test(Scalar.LIKE, Operands.literal(pattern));
    }

    public final B startsWith(String prefix) {
        return test(Scalar.STARTS_WITH, Operands.literal(prefix));
    }

    public final BoolOpt<P> startsWith(Expr<String, P> prefix) {
        return new BoolOpt<>(call(Scalar.STARTS_WITH, Atom.BOOLEAN, prefix.expression()));
    }

    public final B endsWith(String suffix) {
        return test(Scalar.ENDS_WITH, Operands.literal(suffix));
    }

    public final B contains(String part) {
        return test(Scalar.CONTAINS, Operands.literal(part));
    }

    public final BoolOpt<P> contains(Expr<String, P> part) {
        return new BoolOpt<>(call(Scalar.CONTAINS, Atom.BOOLEAN, part.expression()));
    }

    /** {@code RLIKE}: whether the Java regular expression matches anywhere. */
    public final B matches(String regex) {
        return test(Scalar.MATCHES, regex(regex, 0));
    }

    /** A group of the first match; empty if there is no match. */
    public final S extract(String regex, int group) {
        return text(Scalar.REGEX_EXTRACT, regex(regex, group), Expressions.intLiteral(group));
    }

    /** The replacement may refer to groups, as {@code $1}. */
    public final S replaceAll(String regex, String replacement) {
        return text(Scalar.REGEX_REPLACE, regex(regex, 0), Operands.literal(replacement));
    }

    private S text(Scalar function, Expression... more) {
        return same(call(function, Atom.STRING, more));
    }

    private B test(Scalar function, Expression argument) {
        return as(Kind.BOOL, call(function, Atom.BOOLEAN, argument));
    }

    private static Expression regex(String regex, int group) {
        try {
            return group >= 0 && group <= Pattern.compile(regex).matcher("").groupCount()
                    ? Operands.literal(regex)
                    : CallSite.mistake(Atom.STRING, "'" + regex + "' has no group " + group);
        } catch (PatternSyntaxException e) {
            return CallSite.mistake(Atom.STRING, "'" + regex + "' is no regular expression: " + e.getDescription());
        }
    }
}
