package dev.stepwise.tests.support;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stepwise.dsl.tuning.JoinTuning;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Makes the calls of a printed {@code .tune(...)}, as pasting it would. */
public final class Pasted {
    private static final Pattern CALL = Pattern.compile("\\.(\\w+)\\(([^()]*)\\)");

    private Pasted() {}

    public static JoinTuning on(JoinTuning start, String code) {
        assertThat(code).matches("\\.tune\\(t -> t(" + CALL + ")+\\)");
        JoinTuning tuning = start;
        for (Matcher call = CALL.matcher(code); call.find(); ) {
            String text = call.group(2);
            Object[] arguments = text.isEmpty() ? new Object[0] : new Object[] {literal(text)};
            try {
                tuning = (JoinTuning) new java.beans.Expression(tuning, call.group(1), arguments).getValue();
            } catch (Exception e) {
                throw new AssertionError(code, e);
            }
        }
        return tuning;
    }

    private static Object literal(String text) {
        if (text.startsWith("\"")) {
            return text.substring(1, text.length() - 1);
        }
        return text.matches("true|false")
                ? (Object) Boolean.valueOf(text)
                : text.contains(".") ? (Object) Double.valueOf(text) : (Object) Integer.valueOf(text);
    }
}
