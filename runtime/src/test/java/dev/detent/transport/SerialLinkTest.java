package dev.detent.transport;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import dev.detent.link.Address;
import dev.detent.link.Link;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Serial links on a pair of pseudo-terminals that socat joins. */
@Tag("system")
class SerialLinkTest extends LinkContract {
    private Cable cable;

    @Override
    void prepare() throws IOException {
        cable = Cable.between(folder.resolve("host"), folder.resolve("device"));
    }

    @AfterEach
    void unplug() {
        cable.unplug();
    }

    @Override
    String listenAddress() {
        return "serial:" + folder.resolve("device") + "?baud=115200";
    }

    @Override
    Address connectAddress() {
        return Address.parse("serial:" + folder.resolve("host") + "?baud=115200");
    }

    @Override
    int reconnects() {
        return 20;
    }

    @Test
    void theSettingsReachThePort() throws Exception {
        rig.open(Address.parse("serial:" + folder.resolve("host") + "?baud=9600&stop=2"));
        Process stty = new ProcessBuilder(
                        "stty", "-a", "-F", folder.resolve("host").toString())
                .redirectErrorStream(true)
                .start();
        Rig.assertMentions(
                new String(stty.getInputStream().readAllBytes(), StandardCharsets.UTF_8), "speed 9600", " cstopb");
    }

    @Test
    void theDeviceHearsTheHostAgainAfterClosingAnIdleLink() {
        Rig.Pair pair = pair();
        pair.device().link.close();
        rig.until(() -> pair.host().send("again"));
        rig.until(() -> rig.accepted.size() == 2 && rig.accepted.get(1).text().equals("again"));
    }

    @Test
    void unpluggingClosesBothEndsAndTheListenerFindsThePortAgain() throws IOException {
        Rig.Pair pair = pair();
        unplug();
        rig.until(() -> pair.host().isClosed() && pair.device().isClosed());
        prepare();
        End host = rig.open(connectAddress());
        rig.until(() -> host.send("!") && rig.accepted.size() == 2);
    }

    @Test
    void aLinkWhoseWriterIsStuckCanBeClosedAndMadeAgain() {
        listener.close();
        End host = rig.open(connectAddress());
        for (int i = 0; i < 5; i++) {
            host.send(new byte[Link.MAX_SEND]);
            rig.settle();
        }
        assertFalse(host.send("full"));
        host.link.close();
        rig.open(connectAddress());
    }

    @Test
    void aMissingPortIsNamedAndNotLookedForElsewhere() {
        End host = rig.dial(Address.parse("serial:" + folder.resolve("null")));
        rig.until(host::isClosed);
        Rig.assertMentions(
                host.closes.get(0), "does not exist", folder.resolve("null").toString());
    }

    @Test
    void aFileThatIsNoPortIsRefusedAndLeftAlone() throws IOException {
        Path file = Files.writeString(folder.resolve("notes"), "mine");
        End host = rig.dial(Address.parse("serial:" + file));
        rig.until(() -> host.isClosed() || host.opens > 0);
        Rig.assertMentions(host.closes.toString(), "did not open");
        assertEquals("mine", Files.readString(file));
    }

    @Test
    void theNativeLibraryComesFromAPrivateFolderThatIsThenRemoved() throws IOException {
        List<String> mappings = Files.readAllLines(Path.of("/proc/self/maps")).stream()
                .filter(line -> line.contains("libjSerialComm"))
                .toList();
        assertFalse(mappings.isEmpty());
        mappings.forEach(line -> Rig.assertMentions(line, "detent-serial", "(deleted)"));
    }
}
