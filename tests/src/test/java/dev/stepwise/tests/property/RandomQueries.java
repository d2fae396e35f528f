package dev.stepwise.tests.property;

import static dev.stepwise.dsl.Dsl.*;
import static dev.stepwise.dsl.Dsl.row;
import static dev.stepwise.tests.property.CellTable.CELL;

import dev.stepwise.dsl.expr.Expr;
import dev.stepwise.dsl.function.Fn2;
import dev.stepwise.dsl.function.OrderedWindow;
import dev.stepwise.dsl.phase.PerRow;
import dev.stepwise.dsl.query.Query;
import java.math.BigDecimal;
import java.util.List;
import java.util.Random;
import java.util.function.BiFunction;
import java.util.function.Function;

/** Draws queries, each in the DSL and as SQL. Every operation takes and gives the same five columns, so any can follow any. */
record RandomQueries(Random random, RandomTables data) {
    record Drawn(Query<CellCols> query, String sql) {}

    private record Condition(BiFunction<CellCols, CellCols, Expr<Boolean, PerRow>> test, String sql) {}

    private record Key(Function<CellCols, Expr<?, PerRow>> column, String sql) {}

    static final int OPERATIONS = 27;

    private static final List<Condition> JOINS = List.of(
            new Condition((a, b) -> a.k.eq(b.k), "a.k = b.k"),
            new Condition((a, b) -> b.k.eq(a.k), "a.k = b.k"),
            new Condition((a, b) -> a.s.eq(b.s), "a.s = b.s"),
            new Condition((a, b) -> a.d.eq(b.d), "a.d = b.d"),
            new Condition((a, b) -> a.k.eqNullSafe(b.k), "a.k IS NOT DISTINCT FROM b.k"),
            new Condition((a, b) -> a.k.eq(b.k).and(a.s.eq(b.s)), "a.k = b.k AND a.s = b.s"),
            new Condition((a, b) -> a.k.eq(b.k).and(a.v.lt(b.v)), "a.k = b.k AND a.v < b.v"),
            new Condition(
                    (a, b) -> a.k.eq(b.k).and(b.v.gt(0)).and(a.s.ne("a")), "a.k = b.k AND b.v > 0 AND a.s <> 'a'"));

    /** Those that Spark answers by testing many pairs. */
    private static final List<Condition> RANGES = List.of(
            new Condition((a, b) -> a.v.ge(b.k).and(a.v.le(b.v)), "a.v >= b.k AND a.v <= b.v"),
            new Condition(
                    (a, b) -> a.s.eq(b.s).and(b.v.lt(a.k)).and(a.k.le(b.k).or(b.k.isNull())),
                    "a.s = b.s AND b.v < a.k AND (a.k <= b.k OR b.k IS NULL)"),
            new Condition((a, b) -> a.k.le(b.v).and(a.v.gt(b.k)), "a.k <= b.v AND a.v > b.k"),
            new Condition((a, b) -> a.v.minus(b.v).abs().lt(2), "abs(a.v - b.v) < 2"));

    private static final Condition EITHER_KEY = new Condition(
            (a, b) -> a.k.eq(b.v).or(a.s.eq(b.s).and(a.v.eq(b.v))).or(a.d.eq(b.d)),
            "(a.k = b.v OR (a.s = b.s AND a.v = b.v) OR a.d = b.d)");

    private static final String TOTAL_ORDER =
            "v NULLS FIRST, k NULLS FIRST, s NULLS FIRST, d NULLS FIRST, m NULLS FIRST";

    private static final List<Condition> FILTERS = List.of(
            new Condition((a, b) -> a.v.gt(0), "v > 0"),
            new Condition((a, b) -> a.s.like("%abc%_").not(), "s NOT LIKE '%abc%_'"),
            new Condition((a, b) -> a.k.isNull().or(a.s.eq("a")), "k IS NULL OR s = 'a'"),
            new Condition((a, b) -> a.k.le(2).and(a.m.isNotNull()), "k <= 2 AND m IS NOT NULL"),
            new Condition((a, b) -> a.d.ge(0).not(), "NOT d >= 0"));

    private static final List<Key> KEYS =
            List.of(new Key(c -> c.k, "k"), new Key(c -> c.k, "k"), new Key(c -> c.s, "s"), new Key(c -> c.d, "d"));

    /** The given operation, sometimes over another and sometimes under a filter. */
    Drawn draw(int operation) {
        Drawn input = random.nextInt(3) == 0 ? apply(random.nextInt(OPERATIONS), table()) : table();
        return sometimesFiltered(apply(operation, input));
    }

    private Drawn table() {
        int table = random.nextInt(3);
        return sometimesFiltered(new Drawn(from(CELL.list(data.tables().get(table))), "SELECT * FROM t" + table));
    }

    private Drawn sometimesFiltered(Drawn input) {
        Condition filter = pick(FILTERS);
        return random.nextInt(3) > 0
                ? input
                : new Drawn(
                        input.query().where(c -> filter.test().apply(c, c)),
                        "SELECT * FROM (" + input.sql() + ") WHERE " + filter.sql());
    }

    private Drawn apply(int operation, Drawn input) {
        return switch (operation) {
            case 17, 18 -> apply(random.nextInt(4), input, pick(RANGES));
            case 19 -> apply(random.nextInt(4), input, EITHER_KEY);
            default -> apply(operation, input, pick(JOINS));
        };
    }

    private Drawn apply(int operation, Drawn input, Condition on) {
        Query<CellCols> left = input.query();
        Drawn other = table();
        Query<CellCols> right = other.query();
        Fn2<CellCols, CellCols, Expr<Boolean, PerRow>> test = on.test()::apply;
        Key key = pick(KEYS);
        boolean flip = random.nextBoolean();
        String a = " FROM (" + input.sql() + ") a ";
        String b = " (" + other.sql() + ") b ";
        String mixed = "SELECT a.k, b.s, a.d, b.m, coalesce(a.v, b.v) AS v" + a;
        return switch (operation) {
            case 0 ->
                new Drawn(
                        left.join(right)
                                .on(test)
                                .select((l, r) ->
                                        CELL.k(l.k).s(r.s).d(l.d).m(r.m).v(l.v.orElse(r.v))),
                        mixed + "JOIN" + b + "ON " + on.sql());
            case 1 ->
                new Drawn(
                        left.leftJoin(right)
                                .on(test)
                                .select((l, r) ->
                                        CELL.k(l.k).s(r.s).d(l.d).m(r.m).v(l.v.orElse(r.v))),
                        mixed + "LEFT JOIN" + b + "ON " + on.sql());
            case 2 ->
                new Drawn(
                        fullJoin(left, right)
                                .on(test)
                                .select((l, r) ->
                                        CELL.k(l.k).s(r.s).d(l.d).m(r.m).v(l.v.orElse(r.v))),
                        mixed + "FULL JOIN" + b + "ON " + on.sql());
            case 3 ->
                new Drawn(
                        flip
                                ? left.semiJoin(right).on(test)
                                : left.where(
                                        l -> right.where(r -> test.apply(l, r)).notExists()),
                        "SELECT *" + a + "WHERE " + (flip ? "" : "NOT ") + "EXISTS (SELECT 1 FROM" + b + "WHERE "
                                + on.sql() + ")");
            case 4 ->
                new Drawn(
                        left.join(right)
                                .on(test)
                                .aggregate((l, r) -> CELL.k(key(l.k))
                                        .s(max(r.s))
                                        .d(min(l.d))
                                        .m(sum(r.m))
                                        .v(sum(l.v).plus(count()).plus(count(r.v)))),
                        "SELECT a.k, max(b.s) s, min(a.d) d, sum(b.m) m, sum(a.v) + count(*) + count(b.v) v" + a
                                + "JOIN" + b + "ON " + on.sql() + " GROUP BY 1");
            case 5 ->
                new Drawn(
                        left.leftJoin(right)
                                .on(test)
                                .aggregate((l, r) -> CELL.k(count(r.k))
                                        .s(key(l.s))
                                        .d(max(r.d))
                                        .m(sum(l.m))
                                        .v(sum(r.v).orElse(0).plus(count()))),
                        "SELECT count(b.k) k, a.s, max(b.d) d, sum(a.m) m, coalesce(sum(b.v), 0) + count(*) v" + a
                                + "LEFT JOIN" + b + "ON " + on.sql() + " GROUP BY 2");
            case 6 -> chain(left, right, test, a + "JOIN" + b + "ON " + on.sql());
            case 7 ->
                new Drawn(
                        left.aggregate(c -> CELL.k(countDistinct(c.k))
                                .s(key(c.s))
                                .d(max(c.d))
                                .m(sum(c.m))
                                .v(countDistinct(c.v).times(100).plus(countDistinct(c.d)))),
                        "SELECT count(DISTINCT k) k, s, max(d) d, sum(m) m, count(DISTINCT v) * 100 + count(DISTINCT d) v"
                                + a + "GROUP BY s");
            case 8 ->
                new Drawn(
                        left.select(c -> CELL.copyOf(c)
                                .m(partitionBy(key.column().apply(c)).sum(c.m))
                                .v(partitionBy(key.column().apply(c)).count(c.v))),
                        "SELECT k, s, d, sum(m) OVER w m, count(v) OVER w v" + a + "WINDOW w AS (PARTITION BY "
                                + key.sql() + ")");
            case 9 ->
                new Drawn(
                        left.onePer(c -> partitionBy(key.column().apply(c))
                                .orderBy((flip ? c.v : c.v.desc())
                                        .then(c.k)
                                        .then(c.s)
                                        .then(c.d)
                                        .then(c.m))),
                        "SELECT k, s, d, m, v FROM (SELECT *, row_number() OVER (PARTITION BY " + key.sql()
                                + " ORDER BY v "
                                + (flip ? "NULLS FIRST" : "DESC NULLS LAST")
                                + ", k NULLS FIRST, s NULLS FIRST, d NULLS FIRST, m NULLS FIRST) AS n" + a
                                + ") WHERE n = 1");
            case 10 ->
                new Drawn(
                        left.where(l -> l.v.lt(right.where(r -> r.k.eq(l.k))
                                .scalar(r -> ALL.count(r.v).plus(ALL.min(r.v).orElse(0))))),
                        "SELECT *" + a + "WHERE v < (SELECT count(b.v) + coalesce(min(b.v), 0) FROM" + b
                                + "WHERE b.k = a.k)");
            case 11 ->
                new Drawn(
                        left.where(l -> flip
                                ? l.k.in(right.values(r -> r.v))
                                : l.k.in(right.values(r -> r.v)).not()),
                        "SELECT *" + a + "WHERE k " + (flip ? "" : "NOT ") + "IN (SELECT v FROM" + b + ")");
            case 12 ->
                pick(List.of(
                                new Drawn(left.unionAll(right), "UNION ALL"),
                                new Drawn(left.union(right), "UNION"),
                                new Drawn(left.intersect(right), "INTERSECT"),
                                new Drawn(left.except(right), "EXCEPT"))
                        .stream()
                        .map(set ->
                                new Drawn(set.query(), "(" + input.sql() + ") " + set.sql() + " (" + other.sql() + ")"))
                        .toList());
            case 13 -> {
                var totals = left.aggregate(c ->
                        CELL.k(key(c.k)).s(max(c.s)).d(min(c.d)).m(sum(c.m)).v(count()));
                yield new Drawn(
                        totals.where(t -> t.v.lt(totals.scalar(all -> ALL.max(all.v)))),
                        "(WITH totals AS (SELECT k, max(s) s, min(d) d, sum(m) m, count(*) v" + a
                                + "GROUP BY k) SELECT * FROM totals WHERE v < (SELECT max(v) FROM totals))");
            }
            case 14 -> outerChain(left, right, test, a + "LEFT JOIN" + b + "ON " + on.sql());
            case 15 -> {
                var totals = left.join(right)
                        .on(test)
                        .aggregate((l, r) -> CELL.k(key(l.k))
                                .s(max(r.s))
                                .d(min(l.d))
                                .m(sum(r.m))
                                .v(key(r.v)));
                yield new Drawn(
                        totals.where(t -> t.k.le(1).and(t.v.gt(0)))
                                .unionAll(totals.where(t -> t.k.ge(1).and(t.v.lt(2)))),
                        "(WITH totals AS (SELECT a.k, max(b.s) s, min(a.d) d, sum(b.m) m, b.v" + a + "JOIN" + b + "ON "
                                + on.sql()
                                + " GROUP BY 1, 5) SELECT * FROM totals WHERE k <= 1 AND v > 0 UNION ALL SELECT * FROM totals WHERE k >= 1 AND v < 2)");
            }
            case 23 -> {
                var rows = left.join(right).on(test);
                String joined = a + "JOIN" + b + "ON " + on.sql();
                yield flip
                        ? new Drawn(
                                rows.where((l, r) -> l.v.gt(0))
                                        .select((l, r) -> CELL.copyOf(l).m(r.m))
                                        .unionAll(rows.where((l, r) -> r.s.ne("a"))
                                                .select((l, r) -> CELL.copyOf(r).k(l.k))),
                                "(SELECT a.k, a.s, a.d, b.m, a.v" + joined
                                        + " WHERE a.v > 0) UNION ALL (SELECT a.k, b.s, b.d, b.m, b.v" + joined
                                        + " WHERE b.s <> 'a')")
                        : new Drawn(
                                rows.aggregate((l, r) -> CELL.k(key(l.k))
                                                .s(max(r.s))
                                                .d(min(l.d))
                                                .m(max(r.m))
                                                .v(count()))
                                        .unionAll(rows.aggregate((l, r) -> CELL.k(min(l.k))
                                                .s(key(r.s))
                                                .d(max(l.d))
                                                .m(max(r.m))
                                                .v(key(l.v)))),
                                "(SELECT a.k, max(b.s) s, min(a.d) d, max(b.m) m, count(*) v" + joined
                                        + " GROUP BY 1) UNION ALL (SELECT min(a.k), b.s, max(a.d), max(b.m), a.v"
                                        + joined + " GROUP BY 2, 5)");
            }
            case 24 ->
                new Drawn(
                        left.select(c -> CELL.copyOf(c)
                                .m(partitionBy(c.k, c.s).max(c.m))
                                .d(partitionBy(c.v).min(c.d))
                                .v(partitionBy(c.k).count(c.v))),
                        "SELECT k, s, min(d) OVER (PARTITION BY v) d, max(m) OVER (PARTITION BY k, s) m, count(v) OVER (PARTITION BY k) v"
                                + a);
            case 25 -> {
                var some = right.where(c -> c.v.gt(0)).aggregate(c -> row(key(c.k), max(c.m), count()));
                var others = right.where(c -> c.s.ne("a")).aggregate(c -> row(key(c.k), min(c.s)));
                var first = left.leftJoin(some).on((l, x) -> l.k.eq(x.first));
                yield new Drawn(
                        flip
                                ? first.leftJoin(others)
                                        .on((l, x, y) -> l.k.eq(y.first))
                                        .select((l, x, y) -> CELL.k(y.first)
                                                .s(y.second)
                                                .d(l.d)
                                                .m(x.second)
                                                .v(x.third))
                                : first.join(others)
                                        .on((l, x, y) -> l.k.eq(y.first))
                                        .select((l, x, y) -> CELL.k(y.first)
                                                .s(y.second)
                                                .d(l.d)
                                                .m(x.second)
                                                .v(x.third)),
                        "SELECT y.k, y.s, a.d, x.m, x.v" + a + "LEFT JOIN (SELECT k, max(m) m, count(*) v FROM" + b
                                + "WHERE v > 0 GROUP BY k) x ON a.k = x.k " + (flip ? "LEFT " : "")
                                + "JOIN (SELECT k, min(s) s FROM" + b + "WHERE s <> 'a' GROUP BY k) y ON a.k = y.k");
            }
            case 26 ->
                new Drawn(
                        left.leftJoin(right)
                                .on(test)
                                .select((l, r) -> CELL.copyOf(l).m(l.m.orElse(r.m)))
                                .leftJoin(right)
                                .on((l, r) -> l.k.eq(r.k))
                                .select((l, r) -> CELL.copyOf(l).s(r.s)),
                        "SELECT a.k, b.s, a.d, a.m, a.v FROM (SELECT a.k, a.d, coalesce(a.m, b.m) m, a.v" + a
                                + "LEFT JOIN" + b + "ON " + on.sql() + ") a LEFT JOIN" + b + "ON a.k = b.k");
            case 20, 21 -> ordered(left, a, operation == 20);
            case 22 ->
                new Drawn(
                        left.where(c -> c.v.gt(0))
                                .aggregate(c -> CELL.k(key(c.k))
                                        .s(max(c.s))
                                        .d(min(c.d))
                                        .m(sum(c.m))
                                        .v(count()))
                                .unionAll(left.where(c -> c.s.ne("a"))
                                        .aggregate(c -> CELL.k(key(c.k))
                                                .s(min(c.s))
                                                .d(max(c.d))
                                                .m(sum(c.m))
                                                .v(sum(c.v)))),
                        "(SELECT k, max(s) s, min(d) d, sum(m) m, count(*) v" + a
                                + "WHERE v > 0 GROUP BY k UNION ALL SELECT k, min(s), max(d), sum(m), sum(v)" + a
                                + "WHERE s <> 'a' GROUP BY k)");
            default ->
                new Drawn(
                        left.aggregate(c -> CELL.k(rollup(c.k))
                                .s(rollup(c.s))
                                .d(min(c.d))
                                .m(sum(c.m))
                                .v(count())),
                        "SELECT k, s, min(d) d, sum(m) m, count(*) v" + a
                                + "GROUP BY ROLLUP (k, s) HAVING count(*) > 0");
        };
    }

    /** Ranks, neighbours and a running total of all rows, or moving frames of each key's. */
    private Drawn ordered(Query<CellCols> rows, String from, boolean running) {
        Function<CellCols, OrderedWindow> window = c -> (running ? partitionBy() : partitionBy(c.s))
                .orderBy(c.v.then(c.k).then(c.s).then(c.d).then(c.m));
        String over = " OVER (" + (running ? "" : "PARTITION BY s ") + "ORDER BY " + TOTAL_ORDER;
        if (running) {
            return new Drawn(
                    rows.select(c -> CELL.k(window.apply(c).denseRank())
                            .s(window.apply(c).lag(c.s, 2))
                            .d(window.apply(c).max(c.d))
                            .m(window.apply(c).min(c.m))
                            .v(window.apply(c).sum(c.v))),
                    "SELECT dense_rank()?) k, lag(s, 2)?) s, max(d)?) d, min(m)?) m, sum(v)?) v".replace("?", over)
                            + from);
        }
        int first = pick(List.of(-900, -3));
        int last = first < -3 ? random.nextInt(5) - 2 : 900;
        return new Drawn(
                rows.select(c -> CELL.copyOf(c)
                        .k(window.apply(c).rows(first, last).max(c.k))
                        .m(window.apply(c)
                                .rows(first, last)
                                .sum(when(c.v.gt(0), val(new BigDecimal("1.25")))
                                        .orNull()))
                        .v(window.apply(c).rows(first, last).sum(c.v))),
                "SELECT max(k)? k, s, d, sum(CASE WHEN v > 0 THEN 1.25 END)? m, sum(v)? v"
                                .replace(
                                        "?",
                                        over + " ROWS BETWEEN " + -first + " PRECEDING AND " + Math.abs(last)
                                                + (last < 0 ? " PRECEDING)" : " FOLLOWING)"))
                        + from);
    }

    private Drawn chain(
            Query<CellCols> left,
            Query<CellCols> right,
            Fn2<CellCols, CellCols, Expr<Boolean, PerRow>> test,
            String joined) {
        Drawn third = table();
        Drawn fourth = table();
        return new Drawn(
                left.join(right)
                        .on(test)
                        .join(third.query())
                        .on((a, b, c) -> c.k.eq(b.k).and(c.v.ge(a.v)))
                        .antiJoin(fourth.query())
                        .on((a, b, c, e) -> e.v.eq(a.v).and(e.m.gt(c.m)))
                        .aggregate((a, b, c) -> CELL.k(key(a.k))
                                .s(key(c.s))
                                .d(max(b.d))
                                .m(sum(a.m))
                                .v(count())),
                "SELECT a.k, c.s, max(b.d) d, sum(a.m) m, count(*) v" + joined + " JOIN (" + third.sql()
                        + ") c ON c.k = b.k AND c.v >= a.v WHERE NOT EXISTS (SELECT 1 FROM (" + fourth.sql()
                        + ") e WHERE e.v = a.v AND e.m > c.m) GROUP BY 1, 2");
    }

    /** A left join among inner ones, of which all rows are kept, or those in which a column is null. */
    private Drawn outerChain(
            Query<CellCols> left,
            Query<CellCols> right,
            Fn2<CellCols, CellCols, Expr<Boolean, PerRow>> test,
            String joined) {
        Drawn third = table();
        boolean unmatched = random.nextInt(3) > 0;
        return new Drawn(
                left.leftJoin(right)
                        .on(test)
                        .whereIf(unmatched, (a, b) -> b.k.isNull())
                        .join(third.query())
                        .on((a, b, c) -> c.v.eq(a.v))
                        .select((a, b, c) -> CELL.copyOf(a).s(c.s).m(unmatched ? c.m : b.m)),
                "SELECT a.k, c.s, a.d, " + (unmatched ? "c.m" : "b.m") + ", a.v" + joined + " JOIN (" + third.sql()
                        + ") c ON c.v = a.v" + (unmatched ? " WHERE b.k IS NULL" : ""));
    }

    private <T> T pick(List<T> values) {
        return RandomTables.pick(random, values);
    }
}
