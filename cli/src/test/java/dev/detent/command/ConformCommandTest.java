package dev.detent.command;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.databind.JsonNode;
import dev.detent.DeviceServer;
import dev.detent.handler.DeviceDefinition;
import dev.detent.handler.Records;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ConformCommandTest {
    private final List<Byte> pulses = new CopyOnWriteArrayList<>();

    @AutoClose
    private final DeviceServer server = DeviceServer.builder(DeviceDefinition.builder()
                    .records(Records.VOLATILE)
                    .keysPerStream(8)
                    .read("get", call -> {})
                    .guarded("other", call -> pulses.add((byte) -1))
                    .guarded("pulse", call -> pulses.add(call.payload().getByte(0)))
                    .build())
            .listen("tcp://127.0.0.1:0");

    @Test
    void withoutTheFlagItActuatesNothingAndSaysWhatItUsed() {
        Cli.Run run = Cli.run("conform", server.address(), "--timeout", "30s");

        assertEquals(0, run.status(), run.toString());
        assertEquals(List.of(), pulses);
        assertTrue(
                run.out().matches("(?s).* 0 failed, \\d+ skipped. Used: stream detent.conform.*power cuts 0.\n"),
                run.out());
    }

    @Test
    void withTheFlagItRunsTheChosenOperationOnce() {
        Cli.Run run = Cli.run(
                "conform",
                server.address(),
                "--timeout=30s",
                "--allow-effects",
                "--operation=pulse",
                "--payload=2a",
                "--json");

        assertEquals(0, run.status(), run.toString());
        assertEquals(List.of((byte) 42), pulses);
        JsonNode summary = run.json().get(run.json().size() - 1);
        assertEquals(1, summary.get("effects").asInt());
    }

    @Test
    void aMisspelledOperationIsAnErrorAndNotAPass() {
        Cli.Run run = Cli.run("conform", server.address(), "--timeout=30s", "--allow-effects", "--operation=plse");

        assertEquals(2, run.status(), run.toString());
        assertTrue(run.err().contains("no ONCE operation 'plse', only [other, pulse]"), run.err());
        assertEquals(List.of(), pulses);
    }

    @Test
    void aFailedCheckIsNamedAndExitsWithOne() {
        // Nobody cuts the power, so the boot id stays.
        Cli.Run run = Cli.runWithInput("\n", "conform", server.address(), "--timeout=30s", "--power-cycle");

        assertEquals(1, run.status());
        assertTrue(run.out().lines().anyMatch(line -> line.matches("FAILED +R4 .*same as before")), run.out());
    }

    @Test
    void aCounterThatDisagreesWithTheDeviceFailsACheck() {
        Cli.Run run = Cli.run(
                "conform", server.address(), "--timeout=30s", "--allow-effects", "--count-command=printf ' 7\\r\\n'");

        assertEquals(1, run.status());
        assertTrue(run.out().contains("runs once: it reported 1 effects, and the rig counted 0"), run.out());
    }

    @ParameterizedTest
    @CsvSource({
        "--count-command=echo many, --count-command printed 'many'",
        "--wipe-command=echo no probe >&2; exit 3, --wipe-command ended with status 3: no probe"
    })
    void aRigThatDoesNotWorkIsNamedAndNothingIsActuated(String option, String error) {
        Cli.Run run = Cli.run("conform", server.address(), "--timeout=30s", "--allow-effects", option);

        assertEquals(1, run.status());
        assertTrue(run.err().contains(error), run.err());
        assertEquals(List.of(), pulses);
    }

    @Test
    void aDeviceThatIsNotThereIsOneLineOfError() {
        Cli.Run run = Cli.run("conform", "local:nobody");

        assertEquals(1, run.status());
        assertEquals("", run.out());
        assertTrue(run.err().startsWith("detent: nothing at local:nobody answered a Hello"), run.err());
    }

    @ParameterizedTest
    @CsvSource({
        "--operation=pulse, --json",
        "--allow-effects, --payload=xyz",
        "--allow-effects, --no-stream",
        "--count-command=true, --json",
        "--cuts=3, --json",
        "--power-cycle, --power-command=true"
    })
    void optionsThatMakeNoSenseAreWrongUsage(String first, String second) {
        assertEquals(2, Cli.run("conform", server.address(), first, second).status());
        assertEquals(List.of(), pulses);
    }
}
