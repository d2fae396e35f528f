package dev.stepwise.dsl.query;

import com.google.common.collect.Sets;
import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Operator;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Every combination of an aggregate's plain keys, a beginning of its rollup, a subset of its cube, and one of its listed sets.
 *
 * @param keys in their order
 */
record GroupingSets(Map<Expression, Operator.Grouping> keys, List<List<Expression>> listed) {
    private static final int MOST_CUBE_KEYS = 12;

    Stream<String> mistakes() {
        Set<Expression> marked = keys.keySet().stream()
                .filter(key -> keys.get(key) == Operator.Grouping.IN_SETS)
                .collect(Collectors.toSet());
        return Stream.of(
                        positions(Operator.Grouping.CUBE).size() > MOST_CUBE_KEYS
                                ? "a cube takes at most " + MOST_CUBE_KEYS + " keys"
                                : "",
                        listed.stream()
                                        .flatMap(List::stream)
                                        .collect(Collectors.toSet())
                                        .equals(marked)
                                ? ""
                                : listed.isEmpty()
                                        ? "a row with a setKey(...) needs .groupingSets(keys(...), ...) after it"
                                        : "each value in groupingSets(...) must be a setKey(...) of the row, and each setKey(...) must be in a set")
                .filter(problem -> !problem.isEmpty());
    }

    /** Empty where there are only plain keys. */
    List<List<Integer>> positions() {
        List<Integer> plain = positions(Operator.Grouping.KEY);
        if (plain.size() == keys.size() && listed.isEmpty()) {
            return List.of();
        }
        List<Integer> rollup = positions(Operator.Grouping.ROLLUP);
        List<Expression> all = List.copyOf(keys.keySet());
        List<List<Integer>> sets = new ArrayList<>();
        for (int depth = 0; depth <= rollup.size(); depth++) {
            for (Set<Integer> subset : Sets.powerSet(new LinkedHashSet<>(positions(Operator.Grouping.CUBE)))) {
                for (List<Expression> own : listed.isEmpty() ? List.of(List.<Expression>of()) : listed) {
                    sets.add(Stream.of(
                                    plain,
                                    rollup.subList(0, depth),
                                    subset,
                                    own.stream().map(all::indexOf).distinct().toList())
                            .flatMap(Collection::stream)
                            .toList());
                }
            }
        }
        return List.copyOf(sets);
    }

    private List<Integer> positions(Operator.Grouping grouping) {
        List<Operator.Grouping> all = List.copyOf(keys.values());
        return IntStream.range(0, all.size())
                .filter(i -> all.get(i) == grouping)
                .boxed()
                .toList();
    }
}
