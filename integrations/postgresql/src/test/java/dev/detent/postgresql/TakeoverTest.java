package dev.detent.postgresql;

import static dev.detent.testing.Waiting.await;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.detent.Detent;
import dev.detent.Journals;
import dev.detent.log.OpenMode;
import dev.detent.postgresql.Fleet.Member;
import dev.detent.postgresql.Relay.State;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.agrona.CloseHelper;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Real processes take turns at a journal under load. More with {@code -Ddetent.takeovers=100}. */
@Tag("system")
@Timeout(value = 8, unit = TimeUnit.MINUTES)
class TakeoverTest {
    private static final int TAKEOVERS = Integer.getInteger("detent.takeovers", 4);
    private static final String LEASE = "&lease=" + System.getProperty("detent.lease", "500ms");

    private final List<AutoCloseable> opened = new ArrayList<>();
    private PostgresServer server;
    private Fleet fleet;

    @BeforeEach
    void start(@TempDir Path folder) throws Exception {
        server = keep(PostgresServer.create());
        fleet = keep(new Fleet(keep(new Plant(folder))));
        Detent.builder()
                .open(PostgresJournal.at(server.url("line")), OpenMode.CREATE)
                .close();
    }

    @AfterEach
    void stop() {
        Collections.reverse(opened);
        CloseHelper.closeAll(opened);
    }

    @Test
    void killsFreezesAndCutConnectionsGiveNoDoubleEffectAndNoFalseOutcome() throws IOException {
        Relay[] networks = {keep(new Relay(server.port())), keep(new Relay(server.port()))};
        Member[] members = new Member[2];
        members[0] = fleet.start(urlThrough(networks[0]));
        awaitWork(members[0]);
        members[1] = fleet.start(urlThrough(networks[1]));
        long longestNs = 0;
        for (int takeover = 0; takeover < TAKEOVERS; takeover++) {
            // On a loaded machine, a short lease also changes hands by itself.
            await("one of them waits", () -> members[0].waiting != members[1].waiting);
            int owner = members[0].waiting ? 1 : 0;
            Member old = members[owner];
            Member next = members[1 - owner];
            int terms = next.terms.get();
            boolean killed = takeover % 3 == 0;
            boolean frozen = takeover % 3 == 1;
            long struckNs = System.nanoTime();
            if (killed) {
                old.kill();
            } else if (frozen) {
                old.signal("STOP");
            } else {
                networks[owner].set(takeover % 2 == 0 ? State.SILENT : State.CUT);
            }
            await("the standby has taken over", () -> next.terms.get() > terms || !next.waiting);
            longestNs = Math.max(longestNs, System.nanoTime() - struckNs);
            awaitWork(next);
            assertFalse(next.hasGap);
            networks[owner].set(State.OPEN);
            if (killed) {
                members[owner] = fleet.start(urlThrough(networks[owner]));
            } else if (frozen) {
                old.signal("CONT");
            }
        }
        await("the last owner has noticed", () -> members[0].waiting || members[1].waiting);

        System.out.println(TAKEOVERS + " takeovers, the longest in " + longestNs / 1_000_000 + " ms: " + fleet.judge());
        assertTrue(Journals.verify(PostgresJournal.at(server.url("line")))
                .findings()
                .isIntact());
    }

    @Test
    void aSynchronousReplicaIsPromotedWithoutAGap() throws IOException {
        PostgresServer replica = keep(server.replica(server.port()));
        server.set("synchronous_standby_names", "*");
        server.set("synchronous_commit", "off");
        String url = urlOfBoth(replica) + "&failover=lossless";
        Member owner = fleet.start(url);
        awaitWork(owner);

        server.crash();
        replica.promote();
        awaitWork(owner);
        assertEquals(1, owner.terms.get());

        Member standby = fleet.start(url);
        owner.kill();
        awaitWork(standby);
        assertFalse(standby.hasGap);
        System.out.println("synchronous: " + fleet.judge());
    }

    @Test
    void promotingAReplicaThatLagsIsAGap() throws IOException {
        Relay replication = keep(new Relay(server.port()));
        PostgresServer replica = keep(server.replica(replication.port()));
        // The promise counts for nothing while commits do not wait for the replica.
        Member owner = fleet.start(urlOfBoth(replica) + "&failover=lossless");
        awaitWork(owner);
        replication.set(State.CUT);
        awaitWork(owner);
        awaitWork(owner);

        server.crash();
        replica.promote();
        await("it has opened the journal again", () -> owner.terms.get() == 2);
        assertTrue(owner.hasGap);
        owner.awaitWorkOn("pump");

        var heard = fleet.judge();
        assertTrue(heard.containsKey("valve UNKNOWN/JOURNAL_GAP"), heard::toString);
        System.out.println("asynchronous: " + heard);
    }

    private static void awaitWork(Member member) {
        member.awaitWorkOn("pump");
        member.awaitWorkOn("valve");
    }

    private static String urlThrough(Relay network) {
        return PostgresServer.url("127.0.0.1:" + network.port(), "line") + LEASE;
    }

    private String urlOfBoth(PostgresServer replica) {
        return PostgresServer.url("127.0.0.1:" + server.port() + ",127.0.0.1:" + replica.port(), "line") + LEASE;
    }

    private <T extends AutoCloseable> T keep(T resource) {
        opened.add(resource);
        return resource;
    }
}
