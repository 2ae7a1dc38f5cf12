package dev.detent.endpoint;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.detent.api.Key;
import dev.detent.inspect.Inspection;
import dev.detent.inspect.KeyName;
import dev.detent.inspect.Step;
import dev.detent.inspect.Story;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A stored journal in which keys 2 and 3 of the stream "sums" share one record. */
class RunInspectionTest {
    private final Inspection device = Inspection.of(Path.of("src/test/resources/journals/2/device"));

    @Test
    void eachKeyOfARunIsReplayedWithItsResult() {
        List<String> keys = new ArrayList<>();
        device.replay(key -> {
            if (key.stream().equals("sums")) {
                keys.add(key.keyNumber() + " " + key.operation() + " " + key.outcome() + " "
                        + key.bytes().getLong(0));
            }
        });

        assertEquals(List.of("1 add EXECUTED 42", "2 add EXECUTED 42", "3 add EXECUTED 42"), keys);
    }

    @Test
    void theStoryOfAKeyInARunSaysWhenItRan() {
        Story story =
                device.explain(List.of(new KeyName("", "sums", Key.of(2)))).get(0);

        assertTrue(
                story.events().stream()
                        .anyMatch(event -> event.step() instanceof Step.Ran ran
                                && ran.operation().equals("add")),
                story::toString);
    }
}
