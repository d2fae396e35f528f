package dev.stepwise.annotations.processor;

import com.google.auto.service.AutoService;
import com.palantir.javapoet.AnnotationSpec;
import com.palantir.javapoet.JavaFile;
import com.palantir.javapoet.TypeSpec;
import dev.stepwise.annotations.Columns;
import dev.stepwise.annotations.Result;
import dev.stepwise.annotations.SharedColumns;
import dev.stepwise.annotations.Table;
import java.io.IOException;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import javax.annotation.processing.AbstractProcessor;
import javax.annotation.processing.Generated;
import javax.annotation.processing.Processor;
import javax.annotation.processing.RoundEnvironment;
import javax.annotation.processing.SupportedAnnotationTypes;
import javax.lang.model.SourceVersion;
import javax.lang.model.element.Modifier;
import javax.lang.model.element.TypeElement;
import javax.lang.model.type.TypeKind;
import javax.lang.model.util.ElementFilter;
import javax.lang.model.util.Elements;
import javax.tools.Diagnostic;

/** Generates the descriptor and the columns of each annotated class. */
@AutoService(Processor.class)
@SupportedAnnotationTypes("dev.stepwise.annotations.*")
public final class TableProcessor extends AbstractProcessor {
    /** Classes with a field whose type another processor may yet generate. */
    private final Set<String> deferred = new LinkedHashSet<>();

    @Override
    public SourceVersion getSupportedSourceVersion() {
        return SourceVersion.latestSupported();
    }

    @Override
    public boolean process(Set<? extends TypeElement> annotations, RoundEnvironment round) {
        Elements elements = processingEnv.getElementUtils();
        RowClassReader reader = new RowClassReader(elements, this::report);
        List<TypeElement> types = Stream.concat(
                        deferred.stream().map(elements::getTypeElement),
                        ElementFilter.typesIn(round.getElementsAnnotatedWithAny(
                                        Set.of(Table.class, Result.class, SharedColumns.class, Columns.class)))
                                .stream())
                .toList();
        deferred.clear();
        for (TypeElement type : types) {
            // A type that never appears is javac's own error to report.
            if (reader.accessors(type).stream()
                    .flatMap(accessor -> ColumnTypes.parts(accessor.getReturnType()))
                    .anyMatch(part -> part.getKind() == TypeKind.ERROR)) {
                deferred.add(type.getQualifiedName().toString());
            } else {
                generate(type, reader);
            }
        }
        return false;
    }

    private void generate(TypeElement element, RowClassReader reader) {
        Names names = Names.of(element);
        try {
            for (TypeSpec.Builder type : classes(element, reader)) {
                if (element.getModifiers().contains(Modifier.PUBLIC)) {
                    type.addModifiers(Modifier.PUBLIC);
                }
                type.addOriginatingElement(element)
                        .addAnnotation(AnnotationSpec.builder(Generated.class)
                                .addMember("value", "$S", TableProcessor.class.getName())
                                .build())
                        .addAnnotation(AnnotationSpec.builder(SuppressWarnings.class)
                                .addMember("value", "{$S, $S}", "all", "serial")
                                .build());
                JavaFile.builder(names.row().packageName(), type.build())
                        .indent("    ")
                        .build()
                        .writeTo(processingEnv.getFiler());
            }
        } catch (Mistake mistake) {
            report(mistake);
        } catch (IOException e) {
            report(new Mistake(
                    element,
                    "cannot generate " + names.descriptor()
                            + " and its columns; rename the class if another in this package takes those names ("
                            + e.getMessage() + ")"));
        }
    }

    private static List<TypeSpec.Builder> classes(TypeElement element, RowClassReader reader) throws Mistake {
        if (element.getAnnotation(Columns.class) != null) {
            NamedRowWriter row = NamedRowWriter.of(element);
            return List.of(row.descriptor(), row.columns());
        }
        RowClass row = reader.read(element).orElse(null);
        if (row == null) {
            return List.of();
        }
        if (RowClassReader.isShared(element)) {
            return List.of(ColumnsWriter.writeShared(row, false), ColumnsWriter.writeShared(row, true));
        }
        Optional<RowClass> shared = reader.sharedBy(row);
        return List.of(
                new DescriptorWriter(row).write(),
                ColumnsWriter.write(row, shared, false),
                ColumnsWriter.write(row, shared, true));
    }

    private void report(Mistake mistake) {
        processingEnv.getMessager().printMessage(Diagnostic.Kind.ERROR, mistake.getMessage(), mistake.element());
    }
}
