package dev.stepwise.tools.timing;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class TurnsTest {
    private final List<String> order = new ArrayList<>();

    @Test
    void theOrderChangesWithEachRoundAndEachCase() {
        Turns turns = new Turns(2);

        assertThat(turns.take(List.of("a", "b", "c"), order::add, ran -> false).keySet())
                .containsExactly("a", "b", "c");
        assertThat(turns.take(List.of("a", "b", "c"), order::add, ran -> false).keySet())
                .containsExactly("a", "b", "c");
        assertThat(String.join("", order)).isEqualTo("abc" + "cba" + "cba" + "bca");
    }

    @Test
    void aModeThatFailsIsNotRunAgain() {
        assertThat(new Turns(3).take(List.of("a", "b"), mode -> mode, "a"::equals))
                .isEqualTo(Map.of("a", List.of("a"), "b", List.of("b", "b", "b")));
    }
}
