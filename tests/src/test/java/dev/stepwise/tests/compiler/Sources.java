package dev.stepwise.tests.compiler;

import com.google.testing.compile.Compilation;
import com.google.testing.compile.Compiler;
import com.google.testing.compile.JavaFileObjects;
import dev.stepwise.annotations.processor.TableProcessor;
import java.util.List;
import java.util.Locale;
import javax.tools.Diagnostic;
import javax.tools.JavaFileObject;

/** Runs javac with the processor over a snippet. */
final class Sources {
    private static final String IMPORTS = """
            package p; import static dev.stepwise.dsl.Dsl.*; import static org.apache.spark.sql.functions.*; \
            import static dev.stepwise.tests.support.CustomerTable.CUSTOMER; import static dev.stepwise.tests.support.OrderTable.ORDER; \
            import static dev.stepwise.tests.support.SpendTable.SPEND; import dev.stepwise.annotations.*; import java.math.*; \
            import java.util.*; import org.jspecify.annotations.Nullable;\s""";

    private Sources() {}

    /** Each error as its line, a colon and its message. */
    static List<String> errors(String source) {
        Compilation compilation = Compiler.javac()
                .withProcessors(new TableProcessor())
                .compile(JavaFileObjects.forSourceString("p.Snippet", IMPORTS + source));
        return compilation.errors().stream().map(Sources::describe).toList();
    }

    private static String describe(Diagnostic<? extends JavaFileObject> error) {
        return error.getLineNumber() + ": "
                + error.getMessage(Locale.ROOT).replaceAll("dev\\.stepwise\\.[a-z.]+|java\\.(lang|math)\\.", "");
    }
}
