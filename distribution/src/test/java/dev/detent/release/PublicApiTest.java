package dev.detent.release;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.tngtech.archunit.core.domain.JavaClass;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What applications can use is written down, stands on its own, and can be found from the manual. */
class PublicApiTest {
    private static final Path ROOT = Path.of("..");
    private static final Path LIST = ROOT.resolve("api.txt");
    private static final String REWRITE = "mvn -pl distribution -am test -Dtest=PublicApiTest -Ddetent.writeApi=true";

    /** The starter has no module descriptor, so all of it is exported. */
    private static final String STARTER = "dev.detent.spring";

    /** These describe Detent's insides. */
    private static final Set<String> NOT_FOR_USERS =
            Set.of("architecture.md", "journal-format.md", "performance.md", "protocol.md");

    private static final PublicApi API = new PublicApi(exportedPackages());

    @Test
    void itIsAsTheListSays() throws IOException {
        List<String> real = API.lines();
        if (Boolean.getBoolean("detent.writeApi")) {
            Files.write(LIST, real);
        }
        List<String> listed = Files.readAllLines(LIST);
        String difference = linesOnlyIn(listed, real, "- ") + linesOnlyIn(real, listed, "+ ");
        assertTrue(
                difference.isEmpty(),
                "The public API differs from api.txt:\n" + difference
                        + "If that is meant, give any upgrade step in CHANGELOG.md, and run: " + REWRITE);
    }

    @Test
    void noSignatureNamesAnInternalType() {
        List<String> leaks = API.types().stream()
                .flatMap(type -> PublicApi.namedBy(type)
                        .filter(named -> !API.types().contains(named))
                        .map(named -> type.getName() + " shows " + named.getName()))
                .toList();
        assertEquals(List.of(), leaks);
    }

    @Test
    void everyTypeCanBeReachedFromANameInTheManual() {
        Set<String> shown = namesInTheManual();
        Set<JavaClass> reached = new HashSet<>();
        Deque<JavaClass> next = new ArrayDeque<>();
        API.types().stream()
                .filter(type -> type.isTopLevelClass() && shown.contains(type.getSimpleName()))
                .forEach(next::add);
        while (!next.isEmpty()) {
            JavaClass type = next.remove();
            if (reached.add(type)) {
                PublicApi.namedBy(type).forEach(next::add);
                API.types().stream()
                        .filter(nested ->
                                nested.getEnclosingClass().filter(type::equals).isPresent())
                        .forEach(next::add);
            }
        }
        assertEquals(
                List.of(),
                API.types().stream()
                        .filter(type -> !reached.contains(type))
                        .map(JavaClass::getName)
                        .toList(),
                "show these in the manual, or stop exporting them");
    }

    private static String linesOnlyIn(List<String> these, List<String> others, String sign) {
        Set<String> known = Set.copyOf(others);
        return these.stream()
                .filter(line -> !known.contains(line))
                .map(line -> sign + line + "\n")
                .collect(joining());
    }

    private static Set<String> exportedPackages() {
        Stream<String> declared = Stream.concat(filesIn(ROOT), filesIn(ROOT.resolve("integrations")))
                .map(module -> module.resolve("src/main/java/module-info.java"))
                .filter(Files::exists)
                .flatMap(descriptor -> matches(read(descriptor), "(?<=exports )[\\w.]+(?=;)"));
        return Stream.concat(declared, Stream.of(STARTER)).collect(toSet());
    }

    /** The words in Java samples and in backquotes. */
    private static Set<String> namesInTheManual() {
        return Stream.concat(Stream.of(ROOT.resolve("README.md")), filesIn(ROOT.resolve("docs")))
                .filter(page -> page.toString().endsWith(".md"))
                .filter(page -> !NOT_FOR_USERS.contains(page.getFileName().toString()))
                .flatMap(page -> matches(read(page), "(?s)```.*?```|`[^`]+`"))
                .filter(code -> code.startsWith("```java") || !code.startsWith("```"))
                .flatMap(code -> matches(code, "\\w+"))
                .collect(toSet());
    }

    private static Stream<String> matches(String text, String regex) {
        return Pattern.compile(regex).matcher(text).results().map(match -> match.group());
    }

    private static Stream<Path> filesIn(Path folder) {
        return Stream.of(folder.toFile().list()).map(folder::resolve);
    }

    private static String read(Path file) {
        try {
            return Files.readString(file);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
