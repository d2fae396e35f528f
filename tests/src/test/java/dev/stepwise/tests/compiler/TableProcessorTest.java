package dev.stepwise.tests.compiler;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Tag("compile-time")
class TableProcessorTest {

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            Locale id                                       | the type java.util.Locale is not supported
            char initial                                    | the type char is not supported
            Set<String> tags                                | is not supported
            List<Object> tags                               | the type Object is not supported
            BigDecimal total                                | needs its type, such as @Digits
            @Digits(precision = 39, scale = 0) BigDecimal x | a precision from 1 to 38
            @Digits(precision = 3, scale = 4) BigDecimal x  | a scale from 0 to the precision
            @Digits(precision = 3, scale = 1) double x      | applies only to BigDecimal
            @Nullable int count                             | a primitive cannot be null
            @Col("FIRST_ONE") long second                   | another field is already the column
            @Col(" ") long second                           | cannot be blank
            List<Snippet> children                          | cannot contain itself
            """)
    void aBadFieldIsAnErrorOnItsLine(String field, String message) {
        assertThat(Sources.errors("@Table record Snippet(\nlong firstOne,\n" + field + ") {}"))
                .singleElement()
                .asString()
                .startsWith("3: ")
                .contains(message);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            @Table static class Plain {}                                       | must be a record or a @Value.Immutable type
            @Columns record Names(long id) {}                           | goes on an enum
            @Columns enum Names {}                                      | at least one column
            @Columns enum Names { DAY_ONE, dayOne }                     | the name of an earlier column
            @Columns enum Names { CLASS }                               | is a keyword
            @SharedColumns record Base(long id) {}                      | goes on a plain interface
            @SharedColumns interface A { String a(); } @Table record T(@Nullable String a) implements A {} | is non-null, so it must be here too
            @SharedColumns interface A { long a(); } @SharedColumns interface B { long a(); } @Table record T(long a) implements A, B {} | only one
            @Table record Empty() {}                                           | at least one field
            @Table record Box<T>(long id) {}                                   | type parameters
            @Table private record Hidden(long id) {}                           | cannot be private
            @Table @Result record Both(long id) {}                             | either @Table or @Result
            @Table(expectedRows = -1) record Few(long id) {}                   | cannot be negative
            class A { @Table record T(long a) {} } @Table record T(long b) {}  | rename the class
            """)
    void aBadClassIsAnErrorOnItsLine(String type, String message) {
        assertThat(Sources.errors("class Snippet {\n" + type + "\n}"))
                .singleElement()
                .asString()
                .startsWith("2: ")
                .contains(message);
    }

    @Test
    void allOfAClassesMistakesAreReportedTogether() {
        assertThat(Sources.errors("@Table record Snippet(\nLocale a,\nBigDecimal b) {}"))
                .map(error -> error.substring(0, 1))
                .containsExactly("2", "3");
    }

    @Test
    void aTypeThatNeverAppearsIsLeftToJavac() {
        assertThat(Sources.errors("@Table record Snippet(Missing a) {}"))
                .singleElement()
                .asString()
                .contains("cannot find symbol");
    }

    @Test
    void aFirstFieldNamedLikeABindingDoesNotHideIt() {
        assertThat(
                        Sources.errors(
                                "@Table record Snippet(String json) { static Object bound = SnippetTable.SNIPPET.json(\"path\").accepted(); }"))
                .isEmpty();
    }

    @Test
    void fieldsMayBeNamedLikeTheDescriptorsOwnMembers() {
        assertThat(
                        Sources.errors(
                                "@Table record Snippet(long row, long value, long values, long set, long state, long columns, long schema, long struct, long having, long list) {}"))
                .isEmpty();
    }
}
