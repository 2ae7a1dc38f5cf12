package dev.detent.firmware;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.detent.DeviceServer;
import dev.detent.Environment;
import dev.detent.handler.DeviceDefinition;
import dev.detent.handler.Records;
import dev.detent.link.Address;
import dev.detent.link.Link;
import dev.detent.link.LinkHandler;
import dev.detent.link.Transport;
import dev.detent.protocol.FrameSizes;
import dev.detent.run.Fingerprint;
import dev.detent.run.RunReader;
import dev.detent.transport.LinkOptions;
import dev.detent.transport.StandardTransport;
import dev.detent.wire.Verdict;
import java.io.IOException;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Holds docs/protocol.md against the schema, the endpoint and the minimal device. */
class SpecificationTest {
    private static final long BOOT_ID = 0xb0b0b0b0b0b0b0b0L;
    private static final long STORE_ID = 0x5555555555555555L;
    private static final long CLOCK_NS = 5_000_000_000L;
    private static final Map<Class<?>, Integer> SIZES =
            Map.of(long.class, 8, int.class, 4, byte.class, 1, boolean.class, 1);

    private static String page;

    private long nowNs;

    @BeforeAll
    static void read() throws IOException {
        page = Files.readString(Path.of("../docs/protocol.md"));
    }

    @Test
    void everyMessageIsLaidOutAsInTheSchema() throws ReflectiveOperationException, IOException {
        List<MatchResult> sections = find("(?s)### (\\w+) \\(id (\\d+), (\\d+) bytes\\)(.*?)(?=\n##)", page);
        for (MatchResult section : sections) {
            Class<?> codec = Class.forName("dev.detent.wire." + section.group(1) + "Decoder");
            assertEquals(codec.getField("TEMPLATE_ID").get(null), Integer.valueOf(section.group(2)));
            int end = 0;
            for (MatchResult row : find("\\| (\\d+) \\| [iu](\\d+) \\| (\\w+) \\|", section.group(4))) {
                int length = Integer.parseInt(row.group(2)) / 8;
                assertEquals(end, Integer.parseInt(row.group(1)), row.group());
                assertEquals(
                        end, codec.getMethod(row.group(3) + "EncodingOffset").invoke(null), row.group());
                assertEquals(
                        length, codec.getMethod(row.group(3) + "EncodingLength").invoke(null), row.group());
                end += length;
            }
            assertEquals(codec.getField("BLOCK_LENGTH").get(null), end);
            assertEquals(Integer.parseInt(section.group(3)), end);
        }
        String schema = Files.readString(Path.of("../codec/src/main/sbe/wire.xml"));
        assertEquals(find("<sbe:message ", schema).size(), sections.size());
        assertTrue(page.contains("`maxPayload` + " + -FrameSizes.payloadRoom(0)));
    }

    @Test
    void everyVerdictIsListedWithItsCode() {
        assertEquals(
                Arrays.stream(Verdict.values())
                        .filter(verdict -> verdict != Verdict.NULL_VAL && verdict != Verdict.SBE_UNKNOWN)
                        .map(verdict -> "| " + verdict.value() + " | " + verdict + " |")
                        .toList(),
                find("(?m)^\\| \\d+ \\| [A-Z_]+ \\|", page).stream()
                        .map(MatchResult::group)
                        .toList());
    }

    @Test
    void theFingerprintsAreTheOnesThatDetentComputes() {
        List<MatchResult> vectors = find("\\| `(\\S+)` \\| (\\d) \\| (?:empty|`(\\w+)`) \\| `(\\w{16})` \\|", page);
        assertEquals(5, vectors.size());
        for (MatchResult row : vectors) {
            byte[] payload = HexFormat.of().parseHex(row.group(3) == null ? "" : row.group(3));
            long name = Fingerprint.ofName(row.group(1));
            assertEquals(
                    HexFormat.fromHexDigitsToLong(row.group(4)),
                    Fingerprint.of(name, Short.parseShort(row.group(2)), payload, 0, payload.length));
        }
    }

    @Test
    void theExampleOfEntriesHoldsWhatItIsSaidTo() {
        List<String> entries = new ArrayList<>();
        RunReader run =
                new RunReader().wrap(HexFormat.of().parseHex(frames("entries").get(0)), 0);
        while (run.next()) {
            entries.add(run.keyHigh() + "." + run.keyLow() + " with " + run.length());
        }
        assertEquals(List.of("0.5 with 1", "0.3 with 0", "1.2 with 0"), entries);
    }

    @Test
    void theMinimalDeviceGivesTheExamplesAnswersByteForByte() {
        SimulatedBoard bench = new SimulatedBoard(MinimalDevice::new, () -> nowNs, 0);
        bench.flash.clear();
        bench.ids = List.of(STORE_ID, BOOT_ID).iterator()::next;
        bench.restart();
        nowNs = CLOCK_NS;

        assertEquals(frames("device"), converse(bench, SimulatedBoard.ADDRESS, () -> {}));
        assertEquals(List.of(5L), bench.pulses);
    }

    @Test
    void theEndpointGivesThemTooAfterAWelcomeWithItsOwnLimits() {
        DeviceDefinition definition = DeviceDefinition.builder()
                .records(Records.VOLATILE)
                .read("get", call -> {})
                .repeatable("set", call -> {})
                .guarded("pulse", call -> call.result(call.payload(), 0, 8))
                .build();
        try (Transport links = new StandardTransport(LinkOptions.defaults());
                DeviceServer server = DeviceServer.builder(definition)
                        .inline()
                        .environment(new Environment(() -> CLOCK_NS, () -> 0, () -> BOOT_ID, log -> {}))
                        .listen("local:specification")) {
            List<String> answers = converse(links, server.address(), server::poll);

            assertEquals(frames("device").subList(1, 4), answers.subList(1, 4));
        }
    }

    @Test
    void theMinimalDeviceNeedsTheRamThatIsStated() throws IllegalAccessException {
        int bytes = sizeOf(new SimulatedBoard(MinimalDevice::new, () -> 0, 0).device);

        assertTrue(page.contains("| total, without the stack | " + bytes + " |"), bytes + " bytes");
        assertTrue(bytes < 8 * 1024);
    }

    @Test
    void theMinimalDeviceUsesNothingOfDetents() throws IOException {
        for (String name : List.of("BoardSupport", "FrameCodec", "Window", "MinimalDevice")) {
            String source = Files.readString(Path.of("src/test/java/dev/detent/firmware/" + name + ".java"));
            assertFalse(source.replace("dev.detent.firmware", "").matches("(?s).*(dev\\.detent|org\\.agrona).*"), name);
        }
    }

    /** As packed C structures would hold it. */
    private static int sizeOf(Object value) throws IllegalAccessException {
        int size = 0;
        if (value instanceof byte[] bytes) {
            size = bytes.length;
        } else if (value instanceof ByteBuffer buffer) {
            size = buffer.capacity();
        } else if (value instanceof Object[] items) {
            for (Object item : items) {
                size += sizeOf(item);
            }
        } else if (!(value instanceof BoardSupport)) {
            for (Class<?> type = value.getClass(); type != null; type = type.getSuperclass()) {
                for (Field field : type.getDeclaredFields()) {
                    field.setAccessible(true);
                    if (!Modifier.isStatic(field.getModifiers())) {
                        size += field.getType().isPrimitive() ? SIZES.get(field.getType()) : sizeOf(field.get(value));
                    }
                }
            }
        }
        return size;
    }

    private static List<String> converse(Transport transport, String address, Runnable deviceTurn) {
        List<String> answers = new ArrayList<>();
        Link link = transport.connect(Address.parse(address), new LinkHandler() {
            @Override
            public void onBytes(DirectBuffer buffer, int offset, int length) {
                byte[] frame = new byte[length];
                buffer.getBytes(offset, frame);
                answers.add(HexFormat.of().formatHex(frame));
            }

            @Override
            public void onClose(String cause) {
                throw new AssertionError(cause);
            }
        });
        for (String hex : frames("host")) {
            UnsafeBuffer frame = new UnsafeBuffer(HexFormat.of().parseHex(hex));
            boolean sent = false;
            for (int turn = 0; turn < 10; turn++) {
                transport.poll();
                sent = sent || link.send(frame, 0, frame.capacity());
                deviceTurn.run();
            }
        }
        return answers;
    }

    private static List<String> frames(String sender) {
        return find("(?s)```" + sender + "\n(.*?)```", page).stream()
                .map(block -> block.group(1).replaceAll("#.*|\\s", ""))
                .toList();
    }

    private static List<MatchResult> find(String pattern, String text) {
        return Pattern.compile(pattern).matcher(text).results().toList();
    }
}
