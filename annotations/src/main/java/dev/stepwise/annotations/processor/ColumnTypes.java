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
    private record Atom(String type, Class<?> value, String kind) {}

    private static final Map<String, Atom> ATOMS = Map.ofEntries(
            Map.entry("java.lang.Boolean", new Atom("BOOLEAN", Boolean.class, "Bool")),
            Map.entry("java.lang.Byte", new Atom("BYTE", Long.class, "Int")),
            Map.entry("java.lang.Short", new Atom("SHORT", Long.class, "Int")),
            Map.entry("java.lang.Integer", new Atom("INT", Long.class, "Int")),
            Map.entry("java.lang.Long", new Atom("LONG", Long.class, "Int")),
            Map.entry("java.lang.Float", new Atom("FLOAT", Double.class, "Dbl")),
            Map.entry("java.lang.Double", new Atom("DOUBLE", Double.class, "Dbl")),
            Map.entry("java.lang.String", new Atom("STRING", String.class, "Str")),
            Map.entry("java.time.LocalDate", new Atom("DATE", LocalDate.class, "Day")),
            Map.entry("java.time.LocalDateTime", new Atom("DATE_TIME", LocalDateTime.class, "DateTime")),
            Map.entry("java.time.Instant", new Atom("INSTANT", Instant.class, "Moment")));

    ColumnType of(TypeMirror type) throws Mistake {
        String name = nameOf(type);
        Atom atom = ATOMS.get(name);
        if (atom != null) {
            return ColumnType.of(
                    CodeBlock.of("$T.Atom.$L", Api.TYPE, atom.type()), ClassName.get(atom.value()), atom.kind());
        }
        if (type instanceof ArrayType array && array.getComponentType().getKind() == TypeKind.BYTE) {
            TypeName bytes = ArrayTypeName.of(TypeName.BYTE);
            return ColumnType.of(CodeBlock.of("$T.Atom.BINARY", Api.TYPE), bytes, "Val", bytes);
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
            if (element.getKind() == ElementKind.ENUM) {
                ClassName constants = ClassName.get(element);
                return ColumnType.of(
                        CodeBlock.of("new $T.Enumeration($T.class)", Api.TYPE, constants), constants, "Val", constants);
            }
            if (RowClassReader.isRowClass(element)) {
                Names names = Names.of(element);
                return new ColumnType(
                        CodeBlock.of("$T.$L.row()", names.descriptor(), names.constant()),
                        names.row(),
                        names.columns(),
                        names.optionalColumns(),
                        true);
            }
        }
        throw new Mistake(
                field,
                "the type " + type + " is not supported. Use a whole or floating number, boolean, String, BigDecimal, "
                        + "LocalDate, LocalDateTime, Instant, byte[], an enum, a @Table or @Result class, or a List or Map of these");
    }

    private static ColumnType list(ColumnType element, boolean nullable) {
        return ColumnType.of(
                CodeBlock.of("new $T.ListOf($L, $L)", Api.TYPE, element.declaration(), nullable),
                Api.of(ClassName.get(List.class), element.value()),
                "Lst",
                element.value(),
                element.column(nullable));
    }

    private static ColumnType map(ColumnType key, ColumnType value, boolean nullable) {
        return ColumnType.of(
                CodeBlock.of("new $T.MapOf($L, $L, $L)", Api.TYPE, key.declaration(), value.declaration(), nullable),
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
        return digits.map(d -> CodeBlock.of("new $T.Decimal($L, $L)", Api.TYPE, d.precision(), d.scale()))
                .orElse(CodeBlock.of("$T.Decimal.ANY", Api.TYPE));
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
