package dev.detent.scenario;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import dev.detent.testing.Jdk;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class DeterminismTest {
    private static final Pattern VERSION = Pattern.compile("JAVA_VERSION=\"(\\d+)");

    @Test
    void aSeedDoesTheSameEachTimeWithOrWithoutATrace() {
        List<String> previous = List.of();
        for (long seed = 0; seed < 10; seed++) {
            Simulation traced = Simulation.traced(seed);

            assertEquals(traced.trace(), Simulation.traced(seed).trace());
            assertNotEquals(previous, traced.trace());
            previous = traced.trace();
            assertEquals(
                    traced.coverage().reasons(), Simulation.run(seed).coverage().reasons());
        }
    }

    @Test
    @Tag("system")
    void theTracesAreTheSameOnOtherJdks() throws Exception {
        List<Path> others;
        try (Stream<Path> homes =
                Files.list(Path.of(System.getProperty("java.home")).getParent())) {
            others = homes.filter(DeterminismTest::isAnotherSupportedJdk).toList();
        }
        assumeFalse(others.isEmpty(), "no other JDK is installed beside this one");
        for (Path home : others) {
            assertEquals(Digest.ofTraces(), digestOn(home), home.toString());
        }
    }

    private static boolean isAnotherSupportedJdk(Path home) {
        try {
            Matcher version = VERSION.matcher(Files.readString(home.resolve("release")));
            int feature = version.find() ? Integer.parseInt(version.group(1)) : 0;
            return feature >= 17 && feature != Runtime.version().feature() && !Files.isSymbolicLink(home);
        } catch (IOException noJdk) {
            return false;
        }
    }

    private static String digestOn(Path home) throws IOException {
        List<String> command = Jdk.java(Digest.class);
        command.set(0, home.resolve("bin/java").toString());
        Process child = new ProcessBuilder(command)
                .redirectError(ProcessBuilder.Redirect.DISCARD)
                .start();
        return new String(child.getInputStream().readAllBytes(), UTF_8);
    }

    static final class Digest {
        private Digest() {}

        static String ofTraces() throws NoSuchAlgorithmException {
            MessageDigest digest = MessageDigest.getInstance("SHA-256");
            for (long seed = 0; seed < 100; seed++) {
                digest.update(String.join("\n", Simulation.traced(seed).trace()).getBytes(UTF_8));
            }
            return HexFormat.of().formatHex(digest.digest());
        }

        public static void main(String[] args) throws NoSuchAlgorithmException {
            System.out.print(ofTraces());
        }
    }
}
