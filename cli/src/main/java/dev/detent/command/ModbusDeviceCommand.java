package dev.detent.command;

import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;

import dev.detent.limits.Limits;
import dev.detent.link.Address;
import dev.detent.link.Link;
import dev.detent.link.LinkHandler;
import dev.detent.link.Listener;
import dev.detent.link.Transport;
import dev.detent.pdu.Pdu;
import dev.detent.render.Json;
import dev.detent.transport.LinkOptions;
import dev.detent.transport.StandardTransport;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "modbus-device",
        description = "Serves a simulated Modbus TCP unit, to try commands without equipment.",
        sortOptions = false,
        abbreviateSynopsis = true,
        footer = {
            "",
            "Like real equipment, it keeps no records, and carries out every write that reaches it.",
            "",
            "Example:",
            "  detent modbus-device --listen " + ModbusDeviceCommand.EXAMPLE + " --effects writes.txt --lose-every 3"
        })
final class ModbusDeviceCommand extends Subcommand {
    static final String EXAMPLE = "modbus-tcp://127.0.0.1:5020/1";

    private static final Pattern ADDRESS = Pattern.compile("(?i)modbus-tcp:(//[^/]+:\\d+)/(\\d{1,3})");
    private static final int NO_GATEWAY_PATH = 10;

    // A frame is a transaction id, a protocol id of zero, the length of the rest, a unit id and a PDU.
    private static final int PROTOCOL = 2;
    private static final int LENGTH = 4;
    private static final int UNIT = 6;
    private static final int HEADER = 7;

    @Option(
            names = "--listen",
            required = true,
            paramLabel = "ADDRESS",
            description = "With the unit's id. Port 0 picks a free one.")
    String address = "";

    @Option(names = "--effects", paramLabel = "FILE", description = "Each write adds a line to this file.")
    @Nullable
    Path effects;

    @Option(names = "--lose-every", paramLabel = "N", description = "Carry out every Nth write without replying.")
    int loseEvery = Integer.MAX_VALUE;

    @Option(names = "--accept-unauthenticated", description = "Listen off loopback, for whoever can reach the address.")
    boolean acceptUnauthenticated;

    private final ModbusMemory memory = new ModbusMemory(this::onWrite);
    private int unit;
    private long writes;
    private boolean losesReply;
    private volatile boolean stopping;

    @Override
    public Integer call() {
        Matcher parts = ADDRESS.matcher(address);
        if (!parts.matches()) {
            throw new IllegalArgumentException("'" + address + "' is not an address like " + EXAMPLE);
        }
        unit = Limits.check("the unit's id", Integer.parseInt(parts.group(2)), 0, 255);
        Limits.check("--lose-every", loseEvery, 1, Integer.MAX_VALUE);
        addToEffects(""); // A bad path is reported now, and not at the first write.
        LinkOptions options = LinkOptions.defaults();
        try (Transport links =
                new StandardTransport(acceptUnauthenticated ? options.acceptingUnauthenticated() : options)) {
            Listener listener = links.listen(Address.parse("tcp:" + parts.group(1)), Connection::new);
            console().onStop(() -> {
                stopping = true;
                links.wakeUp();
            });
            String served = "modbus-" + listener.address() + "/" + unit;
            print("listening " + served, new Json().put("listening", served));
            while (!stopping) {
                if (links.poll() == 0 && !links.await(TimeUnit.SECONDS.toNanos(1))) {
                    LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(1));
                }
            }
        }
        return OK;
    }

    private void onWrite(String write) {
        losesReply = ++writes % loseEvery == 0;
        addToEffects(write + "\n");
    }

    private void addToEffects(String text) {
        try {
            if (effects != null) {
                Files.writeString(effects, text, CREATE, APPEND);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** One client. It is hung up on if it sends what is no frame, or does not read its replies. */
    private final class Connection implements LinkHandler {
        private final Link link;
        private final ByteBuffer frame = ByteBuffer.allocate(HEADER + Pdu.MAX_LENGTH);

        Connection(Link link) {
            this.link = link;
        }

        @Override
        public void onBytes(DirectBuffer bytes, int offset, int length) {
            for (int i = 0; i < length; i++) {
                frame.put(bytes.getByte(offset + i));
                if (frame.position() >= HEADER && !takeFrame()) {
                    link.close();
                    return;
                }
            }
        }

        /** Serves the frame if it is whole. Returns false if the connection cannot go on. */
        private boolean takeFrame() {
            int end = UNIT + frame.getChar(LENGTH);
            if (frame.getShort(PROTOCOL) != 0 || end <= HEADER || end > frame.capacity()) {
                return false;
            }
            if (frame.position() < end) {
                return true;
            }
            byte[] request = Arrays.copyOfRange(frame.array(), HEADER, end);
            losesReply = false;
            byte[] reply = frame.get(UNIT) == (byte) unit
                    ? memory.serve(request)
                    : ModbusMemory.exception(request, NO_GATEWAY_PATH);
            frame.putShort(LENGTH, (short) (1 + reply.length))
                    .put(HEADER, reply)
                    .clear();
            return losesReply || link.send(new UnsafeBuffer(frame.array()), 0, HEADER + reply.length);
        }

        @Override
        public void onClose(String cause) {}
    }
}
