package dev.detent.endpoint;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotSame;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.detent.monitor.TurnClock;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

class JobQueueTest {
    private final JobQueue jobs = new JobQueue(6);

    @Test
    void aPlaceIsFreedByTheAnswerAndNotByTheEnd() {
        for (int i = 0; i < 6; i++) {
            assertFalse(jobs.isFull());
            jobs.add(0);
        }
        jobs.advance();
        assertTrue(jobs.isFull());
        jobs.release();
        assertFalse(jobs.isFull());
    }

    @Test
    void answeredJobsStayForAWholeLapAndAreThenReused() {
        List<Job> added = new ArrayList<>();
        for (int i = 0; i <= 8; i++) {
            added.add(jobs.add(0));
            jobs.advance();
            jobs.release();
        }
        assertEquals(8, Set.copyOf(added).size());
        assertSame(added.get(0), added.get(8));
        assertSame(added.get(1), jobs.at(1));
        assertNotSame(added.get(0), added.get(1));
    }

    @Test
    void theEarliestDeadlineIsForgottenWhenAllHaveEnded() {
        jobs.add(50);
        jobs.add(30);
        jobs.advance();
        assertEquals(30, jobs.earliestStartByNs());
        jobs.advance();
        assertEquals(TurnClock.NEVER, jobs.earliestStartByNs());
    }

    @Test
    void aJobNeverGoesBackAndCanAlwaysBeAnswered() {
        for (JobPhase phase : EnumSet.complementOf(EnumSet.of(JobPhase.ANSWERED))) {
            assertTrue(phase.leadsTo(JobPhase.ANSWERED));
            EnumSet.range(JobPhase.QUEUED, phase).forEach(earlier -> assertFalse(phase.leadsTo(earlier)));
        }
        assertThrows(AssertionError.class, () -> new Job().prepare(0));
    }
}
