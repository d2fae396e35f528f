package dev.stepwise.annotations.processor;

import com.google.common.base.CaseFormat;
import com.palantir.javapoet.ClassName;
import com.palantir.javapoet.CodeBlock;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.lang.model.element.AnnotationMirror;
import javax.lang.model.element.AnnotationValue;
import javax.lang.model.element.Element;
import javax.lang.model.element.ExecutableElement;
import javax.lang.model.element.Modifier;
import javax.lang.model.element.TypeElement;
import javax.lang.model.type.DeclaredType;
import javax.lang.model.type.TypeKind;
import javax.lang.model.util.ElementFilter;
import javax.lang.model.util.Elements;

/** The names that Immutables gives to a value type's attributes and builder, under the nearest {@code @Value.Style}. */
record ImmutablesStyle(TypeElement type, Map<String, Object> style) {
    private static final String VALUE = "org.immutables.value.Value.";

    static Optional<ImmutablesStyle> of(TypeElement type) {
        if (find(type, "Immutable").isEmpty()) {
            return Optional.empty();
        }
        Map<String, Object> style = new HashMap<>();
        Stream.<Element>iterate(type, Objects::nonNull, Element::getEnclosingElement)
                .flatMap(scope -> Stream.concat(
                        Stream.of(scope),
                        scope.getAnnotationMirrors().stream()
                                .map(meta -> meta.getAnnotationType().asElement())))
                .flatMap(scope -> find(scope, "Style").stream())
                .findFirst()
                .ifPresent(found -> found.getElementValues()
                        .forEach((key, value) -> style.put(key.getSimpleName().toString(), value.getValue())));
        return Optional.of(new ImmutablesStyle(type, style));
    }

    private static Optional<? extends AnnotationMirror> find(Element element, String name) {
        return element.getAnnotationMirrors().stream()
                .filter(annotation ->
                        ColumnTypes.nameOf(annotation.getAnnotationType()).equals(VALUE + name))
                .findFirst();
    }

    /** Those that are set through the builder, inherited ones first. */
    List<ExecutableElement> attributes(Elements elements) {
        List<ExecutableElement> members = ElementFilter.methodsIn(elements.getAllMembers(type));
        return declaredMethods(type)
                .filter(members::contains)
                .filter(method -> method.getParameters().isEmpty()
                        && method.getReturnType().getKind() != TypeKind.VOID
                        && (method.getModifiers().contains(Modifier.ABSTRACT)
                                || find(method, "Default").isPresent())
                        && !Set.of("toString", "hashCode")
                                .contains(method.getSimpleName().toString()))
                .distinct()
                .toList();
    }

    private static Stream<ExecutableElement> declaredMethods(TypeElement type) {
        return Stream.concat(
                Stream.concat(Stream.of(type.getSuperclass()), type.getInterfaces().stream())
                        .flatMap(parent -> parent instanceof DeclaredType declared
                                ? declaredMethods((TypeElement) declared.asElement())
                                : Stream.empty()),
                ElementFilter.methodsIn(type.getEnclosedElements()).stream());
    }

    String attributeName(String accessor) {
        return patterns("get", "get*").stream()
                .flatMap(pattern -> unwrapped(pattern, accessor).stream())
                .map(name -> Character.toLowerCase(name.charAt(0)) + name.substring(1))
                .findFirst()
                .orElse(accessor);
    }

    CodeBlock newBuilder() {
        Optional<TypeElement> own = ElementFilter.typesIn(type.getEnclosedElements()).stream()
                .filter(nested -> nested.getSimpleName().contentEquals("Builder"))
                .findFirst();
        String simpleName = type.getSimpleName().toString();
        String base = patterns("typeAbstract", "Abstract*").stream()
                .flatMap(pattern -> unwrapped(pattern, simpleName).stream())
                .findFirst()
                .orElse(simpleName);
        ClassName implementation = ClassName.get(
                ClassName.get(type).packageName(),
                patterns("typeImmutable", "Immutable*").get(0).replace("*", base));
        String builder = patterns("builder", "builder").get(0);
        return own.map(nested -> CodeBlock.of("new $T()", ClassName.get(nested)))
                .orElse(
                        builder.equals("new")
                                ? CodeBlock.of("new $T.Builder()", implementation)
                                : CodeBlock.of("$T.$L()", implementation, builder));
    }

    String setter(String attribute) {
        String pattern = patterns("init", "*").get(0);
        return pattern.replace(
                "*",
                pattern.startsWith("*") ? attribute : CaseFormat.LOWER_CAMEL.to(CaseFormat.UPPER_CAMEL, attribute));
    }

    String build() {
        return patterns("build", "build").get(0);
    }

    private List<String> patterns(String option, String otherwise) {
        Object value = style.getOrDefault(option, otherwise);
        return value instanceof List<?> list
                ? list.stream()
                        .map(item -> ((AnnotationValue) item).getValue().toString())
                        .toList()
                : List.of(value.toString());
    }

    private static Optional<String> unwrapped(String pattern, String name) {
        Matcher matcher = Pattern.compile(pattern.replace("*", "(\\p{Lu}.*)")).matcher(name);
        return matcher.matches() && matcher.groupCount() == 1 ? Optional.of(matcher.group(1)) : Optional.empty();
    }
}
