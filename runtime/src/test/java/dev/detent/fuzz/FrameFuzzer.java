package dev.detent.fuzz;

import com.code_intelligence.jazzer.api.FuzzedDataProvider;
import dev.detent.CommandStream;
import dev.detent.Detent;
import dev.detent.Device;
import dev.detent.DeviceServer;
import dev.detent.Environment;
import dev.detent.api.Operation;
import dev.detent.api.Settings;
import dev.detent.frame.FrameFormat;
import dev.detent.frame.FrameWriter;
import dev.detent.handler.DeviceDefinition;
import dev.detent.handler.Records;
import dev.detent.log.Durability;
import dev.detent.log.JournalOptions;
import dev.detent.log.JournalWork;
import dev.detent.log.OpenMode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.SplittableRandom;
import org.agrona.concurrent.UnsafeBuffer;

/**
 * Rewrites the frames between a real host and a real device, with or without a sound checksum. Whatever they are fed,
 * neither may throw, and every command must get its one terminal.
 */
public final class FrameFuzzer {
    private static final Operation[] OPERATIONS = {Operation.once("add"), Operation.repeatable("set")};
    private static final DeviceDefinition DEFINITION = DeviceDefinition.builder()
            .atomic("add", call -> call.result(1))
            .repeatable("set", call -> {})
            .records(Records.VOLATILE)
            .keysPerStream(4)
            .queueDepth(4)
            .build();
    private static final Splice SPLICE = new Splice();
    private static final UnsafeBuffer PAYLOAD = new UnsafeBuffer(new byte[8]);

    private static Environment environment;
    private static Detent detent;
    private static Device device;
    private static CommandStream stream;
    private static long nowNs;
    private static long key;
    private static int live;

    private FrameFuzzer() {}

    public static void fuzzerInitialize() throws IOException {
        environment =
                new Environment(() -> nowNs, () -> nowNs, new SplittableRandom(1)::nextLong, JournalWork::startThreads);
        JournalOptions quick = JournalOptions.defaults().withDurability(Durability.PROCESS_CRASH);
        detent = Detent.builder()
                .inline()
                .environment(environment)
                .transport(SPLICE.host)
                .settings(Settings.builder().journal(quick).build())
                .open(Files.createTempDirectory(Path.of(""), "host"), OpenMode.CREATE);
        device = detent.device("fuzzed", "splice:device");
        stream = device.stream("commands");
    }

    public static void fuzzerTestOneInput(FuzzedDataProvider data) {
        SPLICE.rewrite = frame -> data.consumeBoolean() ? rewrite(frame, data) : frame;
        try (DeviceServer server = DeviceServer.builder(DEFINITION)
                .inline()
                .environment(environment)
                .transport(SPLICE.device)
                .listen("splice:device")) {
            device.recover();
            for (int turn = 0; turn < 40; turn++, nowNs += 1_000_000) {
                if (turn < 8 && stream.submit(OPERATIONS[turn % 2], ++key, PAYLOAD, 0, 8, nowNs + 30_000_000) > 0) {
                    live++;
                }
                detent.poll(result -> live--);
                server.poll();
            }
            SPLICE.device.poll();
        }
        if (live != 0) {
            throw new AssertionError(live + " terminals are missing");
        }
        stream.pollResolutions(result -> {});
    }

    private static byte[] rewrite(byte[] frame, FuzzedDataProvider data) {
        byte[] bytes = Arrays.copyOf(frame, frame.length + (data.consumeBoolean() ? data.consumeInt(-16, 16) : 0));
        byte[] patch = data.consumeBytes(data.consumeInt(1, 8));
        int at = data.consumeInt(0, bytes.length - patch.length);
        System.arraycopy(patch, 0, bytes, at, patch.length);
        if (data.consumeBoolean()) {
            return bytes;
        }
        FrameWriter sound = new FrameWriter();
        int length = bytes.length - FrameFormat.HEADER_LENGTH;
        int body = sound.append(length);
        sound.buffer().putBytes(body, bytes, FrameFormat.HEADER_LENGTH, length);
        sound.seal();
        return Arrays.copyOf(sound.buffer().byteArray(), sound.length());
    }
}
