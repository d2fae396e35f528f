package dev.stepwise.annotations.processor;

import com.palantir.javapoet.ArrayTypeName;
import com.palantir.javapoet.ClassName;
import com.palantir.javapoet.CodeBlock;
import com.palantir.javapoet.TypeName;
import dev.stepwise.annotations.Digits;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;
import javax.lang.model.element.AnnotationMirror;
import javax.lang.model.element.Element;
import javax.lang.model.element.ElementKind;
import javax.lang.model.element.TypeElement;
import javax.lang.model.type.ArrayType;
import javax.lang.model.type.DeclaredType;
import javax.lang.model.type.TypeKind;
import javax.lang.model.type.TypeMirror;

/** Maps the type of one field to a column type, or says why it has none. */
record ColumnTypes(Element field, Optional<Digits> digits, boolean digitsRequired) {
    private record Atom(Class<?> value, String kind) {}

    private static final Map<String, Atom> ATOMS = Map.ofEntries(
            Map.entry("java.lang.Boolean", new Atom(Boolean.class, "Bool")),
            Map.entry("java.lang.Byte", new Atom(Long.class, "Int")),
            Map.entry("java.lang.Short", new Atom(Long.class, "Int")),
            Map.entry("java.lang.Integer", new Atom(Long.class, "Int")),
            Map.entry("java.lang.Long", new Atom(Long.class, "Int")),
            Map.entry("java.lang.Float", new Atom(Double.class, "Dbl")),
            Map.entry("java.lang.Double", new Atom(Double.class, "Dbl")),
            Map.entry("java.lang.String", new Atom(String.class, "Str")),
            Map.entry("java.time.LocalDate", new Atom(LocalDate.class, "Day")),
            Map.entry("java.time.LocalDateTime", new Atom(LocalDateTime.class, "DateTime")),
            Map.entry("java.time.Instant", new Atom(Instant.class, "Moment")));

    ColumnType of(TypeMirror type) throws Mistake {
        String name = nameOf(type);
        Atom atom = ATOMS.get(name);
        if (atom != null) {
            return ColumnType.of(flat(ClassName.bestGuess(name)), ClassName.get(atom.value()), atom.kind());
        }
        if (type instanceof ArrayType array && array.getComponentType().getKind() == TypeKind.BYTE) {
            TypeName bytes = ArrayTypeName.of(TypeName.BYTE);
            return ColumnType.of(flat(bytes), bytes, "Val", bytes);
        }
        if (name.equals(BigDecimal.class.getName())) {
            return ColumnType.of(decimal(), ClassName.get(BigDecimal.class), "Dec");
        }
        if (type instanceof DeclaredType declared) {
            List<? extends TypeMirror> arguments = declared.getTypeArguments();
            TypeElement element = (TypeElement) declared.asElement();
            if (name.equals(List.class.getName()) && arguments.size() == 1) {
                return list(of(arguments.get(0)), isNullable(arguments.get(0)));
            }
            if (name.equals(Map.class.getName()) && arguments.size() == 2) {
                return map(of(arguments.get(0)), of(arguments.get(1)), isNullable(arguments.get(1)));
            }
            if (element.getKind() == ElementKind.ENUM || name.equals(UUID.class.getName())) {
                ClassName own = ClassName.get(element);
                return ColumnType.of(flat(own), own, "Val", own);
            }
            if (RowClassReader.isRowClass(element)) {
                Names names = Names.of(element);
                return new ColumnType(
                        CodeBlock.of("$T.nested($T.$L)", Api.CODEGEN, names.descriptor(), names.constant()),
                        names.row(),
                        names.columns(),
                        names.optionalColumns(),
                        true);
            }
        }
        throw new Mistake(
                field,
                "the type " + type + " is not supported. Use a whole or floating number, boolean, String, BigDecimal, "
                        + "LocalDate, LocalDateTime, Instant, UUID, byte[], an enum, a @Table or @Result class, or a List or Map of these");
    }

    private static CodeBlock flat(TypeName boxed) {
        return CodeBlock.of("$T.type($T.class)", Api.CODEGEN, boxed);
    }

    private static ColumnType list(ColumnType element, boolean nullable) {
        return ColumnType.of(
                CodeBlock.of("$T.list($L, $L)", Api.CODEGEN, element.declaration(), nullable),
                Api.of(ClassName.get(List.class), element.value()),
                "Lst",
                element.value(),
                element.column(nullable));
    }

    private static ColumnType map(ColumnType key, ColumnType value, boolean nullable) {
        return ColumnType.of(
                CodeBlock.of("$T.map($L, $L, $L)", Api.CODEGEN, key.declaration(), value.declaration(), nullable),
                Api.of(ClassName.get(Map.class), key.value(), value.value()),
                "Dict",
                key.value(),
                value.value());
    }

    private CodeBlock decimal() throws Mistake {
        if (digits.isEmpty() && digitsRequired) {
            throw new Mistake(field, "a BigDecimal column needs its type, such as @Digits(precision = 12, scale = 2)");
        }
        if (digits.filter(d -> d.precision() < 1 || d.precision() > 38 || d.scale() < 0 || d.scale() > d.precision())
                .isPresent()) {
            throw new Mistake(field, "@Digits needs a precision from 1 to 38 and a scale from 0 to the precision");
        }
        return digits.map(d -> CodeBlock.of("$T.decimal($L, $L)", Api.CODEGEN, d.precision(), d.scale()))
                .orElse(CodeBlock.of("$T.decimal(0, 0)", Api.CODEGEN));
    }

    /** Of the boxed class, without type arguments or annotations. */
    static String nameOf(TypeMirror type) {
        return type instanceof DeclaredType declared
                ? ((TypeElement) declared.asElement()).getQualifiedName().toString()
                : type.getKind().isPrimitive()
                        ? TypeName.get(type).withoutAnnotations().box().toString()
                        : type.toString();
    }

    /** The type itself, and those of its elements, keys and values. */
    static Stream<TypeMirror> parts(TypeMirror type) {
        return Stream.concat(
                Stream.of(type),
                type instanceof DeclaredType declared
                        ? declared.getTypeArguments().stream().flatMap(ColumnTypes::parts)
                        : Stream.empty());
    }

    static boolean isNullable(TypeMirror type) {
        return hasNullable(type.getAnnotationMirrors())
                || (type instanceof ArrayType array && isNullable(array.getComponentType()));
    }

    /** From any library. */
    static boolean hasNullable(List<? extends AnnotationMirror> annotations) {
        return annotations.stream()
                .anyMatch(annotation -> annotation
                        .getAnnotationType()
                        .asElement()
                        .getSimpleName()
                        .contentEquals("Nullable"));
    }
}
