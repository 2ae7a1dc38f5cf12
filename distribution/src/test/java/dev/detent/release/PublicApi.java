package dev.detent.release;

import static com.tngtech.archunit.core.domain.JavaModifier.ABSTRACT;
import static com.tngtech.archunit.core.domain.JavaModifier.FINAL;
import static com.tngtech.archunit.core.domain.JavaModifier.PROTECTED;
import static com.tngtech.archunit.core.domain.JavaModifier.PUBLIC;
import static com.tngtech.archunit.core.domain.JavaModifier.STATIC;
import static com.tngtech.archunit.core.domain.JavaModifier.SYNTHETIC;
import static java.util.stream.Collectors.joining;

import com.tngtech.archunit.ArchConfiguration;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaCodeUnit;
import com.tngtech.archunit.core.domain.JavaField;
import com.tngtech.archunit.core.domain.JavaMember;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.domain.JavaType;
import com.tngtech.archunit.core.domain.JavaTypeVariable;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The types and members that an application can use, as the compiled classes have them. */
final class PublicApi {
    private static final Set<String> IMPLIED_SUPERCLASSES =
            Set.of("java.lang.Object", "java.lang.Enum", "java.lang.Record");

    private final List<JavaClass> types;

    PublicApi(Set<String> exportedPackages) {
        ArchConfiguration.get().setResolveMissingDependenciesFromClassPath(false);
        // Each dot in a name also matches a slash.
        Pattern exported = Pattern.compile(".*/(" + String.join("|", exportedPackages) + ")/[^/]*");
        types = new ClassFileImporter()
                .withImportOption(location -> location.matches(exported)).importPackages("dev.detent").stream()
                        .filter(PublicApi::isAccessible)
                        .sorted(Comparator.comparing(JavaClass::getPackageName).thenComparing(JavaClass::getName))
                        .toList();
    }

    List<JavaClass> types() {
        return types;
    }

    /** One line for each type and each member. Every line starts with its type's name, so it makes sense alone. */
    List<String> lines() {
        return types.stream()
                .flatMap(type -> Stream.concat(
                                Stream.of(": " + declaration(type)),
                                members(type)
                                        .map(member -> " " + declaration(member))
                                        .sorted())
                        .map(line -> type.getName() + withoutPackages(line)))
                .toList();
    }

    /** Detent's own types among a type's supertypes, and in the signatures of its members. */
    static Stream<JavaClass> namedBy(JavaClass type) {
        return Stream.of(
                        type.getTypeParameters().stream(),
                        supertypes(type),
                        members(type).flatMap(PublicApi::signature))
                .flatMap(part -> part)
                .flatMap(part -> part.getAllInvolvedRawTypes().stream())
                .filter(named -> named.getName().startsWith("dev.detent."))
                .distinct();
    }

    private static boolean isAccessible(JavaClass type) {
        return isAccessible(type.getModifiers())
                && type.getEnclosingClass().map(PublicApi::isAccessible).orElse(true);
    }

    private static boolean isAccessible(Set<JavaModifier> modifiers) {
        return (modifiers.contains(PUBLIC) || modifiers.contains(PROTECTED)) && !modifiers.contains(SYNTHETIC);
    }

    /** Leaves out what every object, record or enum has. */
    private static Stream<JavaMember> members(JavaClass type) {
        String implied = "toString|hashCode|equals" + (type.isEnum() ? "|values|valueOf" : "");
        return type.getMembers().stream()
                .filter(member -> isAccessible(member.getModifiers()))
                .filter(member -> !member.getName().matches(implied));
    }

    private static Stream<JavaType> supertypes(JavaClass type) {
        return Stream.concat(type.getSuperclass().stream(), type.getInterfaces().stream())
                .filter(parent ->
                        !IMPLIED_SUPERCLASSES.contains(parent.toErasure().getName()));
    }

    private static Stream<JavaType> signature(JavaMember member) {
        if (member instanceof JavaCodeUnit code) {
            return Stream.of(
                            code.getTypeParameters(),
                            code.getParameterTypes(),
                            List.of(code.getReturnType()),
                            code.getExceptionTypes())
                    .flatMap(List::stream);
        }
        return Stream.of(((JavaField) member).getType());
    }

    private static String declaration(JavaClass type) {
        String kind = type.isEnum()
                ? "enum"
                : type.isRecord()
                        ? "record"
                        : type.isInterface() ? "interface" : modifiers(type.getModifiers()) + "class";
        return kind
                + typeParameters(type.getTypeParameters())
                + names(" extends ", supertypes(type).toList());
    }

    private static String declaration(JavaMember member) {
        if (member instanceof JavaCodeUnit code) {
            String parameters = "(" + names("", code.getParameterTypes()) + ")";
            String rest = typeParameters(code.getTypeParameters()) + names(" throws ", code.getExceptionTypes());
            return code.isConstructor()
                    ? modifiers(code.getModifiers()) + "new" + parameters + rest
                    : code.getName() + parameters + ": " + modifiers(code.getModifiers()) + name(code.getReturnType())
                            + rest;
        }
        return member.getName() + ": " + modifiers(member.getModifiers()) + name(((JavaField) member).getType());
    }

    private static String modifiers(Set<JavaModifier> modifiers) {
        return Stream.of(PROTECTED, ABSTRACT, STATIC, FINAL)
                .filter(modifiers::contains)
                .map(modifier -> modifier.name().toLowerCase(Locale.ROOT) + " ")
                .collect(joining());
    }

    private static String typeParameters(List<? extends JavaTypeVariable<?>> parameters) {
        return parameters.stream()
                .map(parameter -> " <" + parameter.getName() + names(" extends ", parameter.getUpperBounds()) + ">")
                .collect(joining());
    }

    private static String names(String prefix, List<? extends JavaType> types) {
        return types.isEmpty() ? "" : types.stream().map(PublicApi::name).collect(joining(", ", prefix, ""));
    }

    private static String name(JavaType type) {
        return type instanceof JavaClass plain && plain.isArray()
                ? name(plain.getComponentType()) + "[]"
                : type.getName();
    }

    private static String withoutPackages(String text) {
        return text.replaceAll("\\b([a-z][a-z0-9]*\\.)+(?=[A-Z])", "");
    }
}
