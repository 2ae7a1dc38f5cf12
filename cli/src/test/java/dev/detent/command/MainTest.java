package dev.detent.command;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.detent.limits.Durations;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class MainTest {
    @Test
    void helpShowsAnExample() {
        Cli.Run run = Cli.run("--help");

        assertEquals(0, run.status());
        assertTrue(run.out().contains("Example:"), run.out());
    }

    @Test
    void wrongUsageIsOneLineThatCannotSteerTheTerminal() {
        Cli.Run run = Child.run("so\nwhat\033[2J");

        assertEquals(2, run.status());
        assertEquals("", run.out());
        assertEquals(1, run.err().lines().count(), run.err());
        assertTrue(run.err().contains("so\\u000awhat\\u001b[2J"), run.err());
    }

    @ParameterizedTest
    @CsvSource({"500ms,PT0.5S", "1.5s,PT1.5S", "2S,PT2S", "250us,PT0.00025S", "3m,PT3M", "30d,PT720H"})
    void readsDurations(String text, Duration expected) {
        assertEquals(expected, Durations.parse(text));
    }

    @ParameterizedTest
    @ValueSource(strings = {"5", "0s", "-1s", "31d", "999999999999999999d", "2 weeks", ""})
    void refusesWhatIsNoUsableDuration(String text) {
        assertThrows(IllegalArgumentException.class, () -> Durations.parse(text));
    }
}
