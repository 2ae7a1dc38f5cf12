package dev.detent.engine;

import dev.detent.monitor.TurnClock;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongSupplier;

/**
 * One timer for each stream and device, in a heap. A timer is only ever brought forward, never cancelled: if it fires
 * for nothing, its owner says when it is really due. So a command costs one comparison, and an idle stream nothing.
 */
final class Timers {
    /** Its task does what is due, and returns when it is due next. */
    final class Timer {
        private final LongSupplier task;
        private long dueNs = TurnClock.NEVER;
        private int index;

        private Timer(LongSupplier task, int index) {
            this.task = task;
            this.index = index;
        }

        void fireBy(long timeNs) {
            if (timeNs < dueNs) {
                dueNs = timeNs;
                siftUp(this);
            }
        }
    }

    private final List<Timer> heap = new ArrayList<>();

    Timer add(LongSupplier task) {
        Timer timer = new Timer(task, heap.size());
        heap.add(timer);
        return timer;
    }

    long nextDueNs() {
        return heap.isEmpty() ? TurnClock.NEVER : heap.get(0).dueNs;
    }

    int fire(long nowNs) {
        int fired = 0;
        // The bound keeps a timer that is due again at once from holding up the turn.
        while (fired < 2 * heap.size() && heap.get(0).dueNs <= nowNs) {
            Timer timer = heap.get(0);
            timer.dueNs = TurnClock.NEVER;
            siftDown(timer);
            timer.fireBy(Math.max(timer.task.getAsLong(), nowNs + 1));
            fired++;
        }
        return fired;
    }

    private void siftUp(Timer timer) {
        while (timer.index > 0 && heap.get((timer.index - 1) / 2).dueNs > timer.dueNs) {
            swap(timer, heap.get((timer.index - 1) / 2));
        }
    }

    private void siftDown(Timer timer) {
        for (int left = 2 * timer.index + 1; left < heap.size(); left = 2 * timer.index + 1) {
            boolean right = left + 1 < heap.size() && heap.get(left + 1).dueNs < heap.get(left).dueNs;
            Timer child = heap.get(right ? left + 1 : left);
            if (child.dueNs >= timer.dueNs) {
                return;
            }
            swap(timer, child);
        }
    }

    private void swap(Timer one, Timer other) {
        int index = one.index;
        one.index = other.index;
        other.index = index;
        heap.set(one.index, one);
        heap.set(other.index, other);
    }
}
