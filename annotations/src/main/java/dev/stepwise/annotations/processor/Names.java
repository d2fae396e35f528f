package dev.stepwise.annotations.processor;

import com.palantir.javapoet.ClassName;
import java.util.Locale;
import javax.lang.model.element.TypeElement;

/** The classes that are generated for a row class, in its package. */
record Names(ClassName row) {

    static Names of(TypeElement type) {
        return new Names(ClassName.get(type));
    }

    ClassName descriptor() {
        return sibling("Table");
    }

    ClassName columns() {
        return sibling("Cols");
    }

    ClassName optionalColumns() {
        return sibling("Opt");
    }

    ClassName columns(boolean optional) {
        return optional ? optionalColumns() : columns();
    }

    String constant() {
        return snakeCase(row.simpleName()).toUpperCase(Locale.ROOT);
    }

    /** An acronym stays one word: {@code userID} and {@code HTTPCode} give {@code user_id} and {@code http_code}. */
    static String snakeCase(String name) {
        return name.replaceAll("(?<=[\\p{Ll}\\d])(?=\\p{Lu})|(?<=\\p{Lu})(?=\\p{Lu}\\p{Ll})", "_")
                .toLowerCase(Locale.ROOT);
    }

    private ClassName sibling(String suffix) {
        return ClassName.get(row.packageName(), row.simpleName() + suffix);
    }
}
