package dev.stepwise.tests.testkit;

import static dev.stepwise.testkit.StepwiseAssertions.assertRows;
import static dev.stepwise.testkit.StepwiseAssertions.assertRowsInOrder;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.stepwise.testkit.Tolerance;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.function.DoubleFunction;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.RowFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import scala.jdk.javaapi.CollectionConverters;

class ToleranceTest {
    private static final double SUM = 0.1 + 0.2;

    record Inner(double value) {}

    record Outer(String name, List<Inner> list, Map<String, Double> map, Optional<Double> maybe) {}

    private static void assertDiffer(Object a, Object b, Tolerance tolerance) {
        assertThatThrownBy(() -> assertRows(List.of(a), List.of(b), tolerance)).hasMessageContaining("1 missing");
    }

    @Test
    void theOrderOfAFloatingSumIsAbsorbedWhereverTheNumberStands() {
        List<DoubleFunction<Object>> places = List.of(
                x -> x,
                x -> List.of("a", x),
                x -> new Outer("a", List.of(new Inner(x)), Map.of(), Optional.empty()),
                x -> new Outer("a", List.of(), Map.of("k", x), Optional.empty()),
                x -> new Outer("a", List.of(), Map.of(), Optional.of(x)),
                x -> RowFactory.create(null, RowFactory.create(x)),
                x -> RowFactory.create(CollectionConverters.asScala(List.of(x))),
                x -> RowFactory.create(CollectionConverters.asScala(Map.of("k", x))));
        for (DoubleFunction<Object> place : places) {
            assertRowsInOrder(List.of(place.apply(0.3)), List.of(place.apply(SUM)));
            assertDiffer(place.apply(0.3), place.apply(0.300001), Tolerance.DEFAULT);
            assertDiffer(place.apply(0.3), place.apply(SUM), Tolerance.EXACT);
        }
    }

    @Test
    void theToleranceCanBeSet() {
        assertRows(List.of(100.0), List.of(100.9), Tolerance.relative(0.01));
        assertDiffer(100.0, 101.1, Tolerance.relative(0.01));
        assertDiffer(0.0, SUM - 0.3, Tolerance.DEFAULT);
        assertRowsInOrder(List.of(0.0, 1e12), List.of(SUM - 0.3, 1e12 + 1), Tolerance.DEFAULT.orAbsolute(1e-12));
        assertThatThrownBy(() -> Tolerance.relative(Double.NaN)).hasMessageContaining("relative tolerance");
        assertThatThrownBy(() -> Tolerance.absolute(-1)).hasMessageContaining("absolute tolerance");
    }

    @Test
    void exactNumbersAndKeysStayExactAndWhatIsNotFiniteEqualsOnlyItself() {
        Tolerance wide = Tolerance.relative(0.5);
        assertDiffer(Long.MAX_VALUE, Long.MAX_VALUE - 1, wide);
        assertDiffer(new BigDecimal("1.01"), BigDecimal.ONE, wide);
        assertDiffer(Map.of(0.3, "a"), Map.of(SUM, "a"), wide);
        assertDiffer(Double.POSITIVE_INFINITY, Double.MAX_VALUE, wide);
        assertDiffer(Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY, wide);
        assertDiffer(Double.NaN, 0.0, wide);
        assertRows(
                Arrays.asList(Double.NaN, Double.NEGATIVE_INFINITY, null, 0, 0.1f, new BigDecimal("0.3"), Map.of(1, 2)),
                Arrays.asList(Map.of(1.0, 2.0), SUM, 0.1, -0.0, Float.NEGATIVE_INFINITY, Double.NaN, null));
    }

    @Test
    void theOrderOfAMapsEntriesDoesNotMatter() {
        Map<String, Double> backwards = new LinkedHashMap<>(Map.of("BB", 2.0));
        backwards.put("Aa", SUM);
        Map<String, Double> forwards = new LinkedHashMap<>(Map.of("Aa", 0.3));
        forwards.put("BB", 2.0);
        assertRows(List.of(forwards, forwards), List.of(backwards, forwards));
    }

    @Test
    void aFailureNamesOnlyTheFieldsThatAreTooFarApart() {
        assertThatThrownBy(() -> assertRows(List.of(List.of(0.3, 1.5)), List.of(List.of(SUM, 2.5))))
                .hasMessageEndingWith("<- column 2 is 2.5, not 1.5");
    }

    @Test
    void asManyRowsArePairedAsTryingEveryWayWouldPair() {
        Random random = new Random(1);
        for (int trial = 0; trial < 2000; trial++) {
            int width = 1 + random.nextInt(3);
            IntFunction<List<List<Double>>> rows = count -> Stream.generate(() ->
                            random.ints(width, 0, 5).asDoubleStream().boxed().toList())
                    .limit(count)
                    .toList();
            List<List<Double>> expected = rows.apply(1 + random.nextInt(7));
            List<List<Double>> actual = rows.apply(expected.size());
            int left = expected.size() - mostPairs(expected, actual);

            Throwable failure = catchThrowable(() -> assertRows(expected, actual, Tolerance.absolute(1)));

            assertThat(failure == null ? "The rows differ: 0 missing" : failure.getMessage())
                    .as("%s and %s", expected, actual)
                    .startsWith("The rows differ: " + left + " missing");
        }
    }

    private static int mostPairs(List<List<Double>> expected, List<List<Double>> actual) {
        if (expected.isEmpty()) {
            return 0;
        }
        List<List<Double>> later = expected.subList(1, expected.size());
        int most = mostPairs(later, actual);
        for (List<Double> row : actual) {
            if (IntStream.range(0, row.size())
                    .allMatch(i -> Math.abs(row.get(i) - expected.get(0).get(i)) <= 1)) {
                List<List<Double>> rest = new ArrayList<>(actual);
                rest.remove(row);
                most = Math.max(most, 1 + mostPairs(later, rest));
            }
        }
        return most;
    }

    /** Comparing every pair of these rows would take minutes. */
    @Test
    @Timeout(30)
    void largeResultsAreNotComparedPairByPair() {
        Random random = new Random(1);
        List<IntFunction<List<Double>>> results = List.of(
                i -> List.of(0.3, 0.7),
                i -> List.of(i % 37 + 0.1, i % 41 + 0.1, i % 43 + 0.1),
                // Each is within the tolerance of its neighbours, so no gap divides them.
                i -> List.of(0.3, 2e9 + i));
        for (IntFunction<List<Double>> result : results) {
            List<List<Double>> expected =
                    IntStream.range(0, 50_000).mapToObj(result).toList();
            List<List<Double>> actual = new ArrayList<>();
            expected.forEach(row -> actual.add(row.stream()
                    .map(x -> x * (1 + 1e-12 * random.nextGaussian()))
                    .toList()));
            Collections.shuffle(actual, random);
            assertRows(expected, actual);
        }
    }
}
