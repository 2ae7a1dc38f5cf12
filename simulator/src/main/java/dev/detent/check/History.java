package dev.detent.check;

import dev.detent.handler.Records;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongSupplier;

/** All that truly happened in one simulation. It is judged at the end, when it is known what each crash undid. */
public final class History {
    private final LongSupplier trueClock;
    private final List<DeviceHistory> devices = new ArrayList<>();
    private int hosts;
    private long lastSerial;

    public History(LongSupplier trueClock) {
        this.trueClock = trueClock;
    }

    public DeviceHistory newDevice(Records records, int keysPerStream, boolean onlyReadsHaveResults) {
        DeviceHistory device = new DeviceHistory(this, records, keysPerStream, onlyReadsHaveResults);
        devices.add(device);
        return device;
    }

    public HostHistory newHost() {
        return new HostHistory(this, hosts++);
    }

    public Moment now() {
        return new Moment(++lastSerial, trueClock.getAsLong());
    }

    /**
     * Throws the first {@link Violation}.
     *
     * @param sendsPerSubmission the most requests to run a command that one submission may cause
     */
    public void judge(int sendsPerSubmission) {
        for (StreamHistory stream : streams()) {
            for (KeyHistory key : stream.keys) {
                NeverTwice.check(key);
                NeverLate.check(key);
                FewUnknowns.checkKeptUntilHeard(key);
                FewUnknowns.checkProbeWasAsked(key);
                FewUnknowns.checkTextHasAWayForward(key);
                TrueOutcomes.check(key);
                NothingLost.checkRepeatsAreMarked(key);
                NothingLost.checkFindingsLast(key);
                if (key.sends.size() > key.submissions.size() * sendsPerSubmission) {
                    throw new Violation(Promise.P8, key, "was sent " + key.sends.size() + " times");
                }
            }
            InOrder.check(stream);
        }
    }

    /** For a host that has had time to hear all that there is to hear, and lists these keys as unknown. */
    public void judgeSettled(HostHistory host, List<ListedUnknown> listed) {
        listed.forEach(FewUnknowns::checkCannotBeSettled);
        for (StreamHistory stream : streams()) {
            for (KeyHistory key : stream.keys) {
                NothingLost.checkAccountedFor(key, host.memory, listed);
            }
        }
    }

    private List<StreamHistory> streams() {
        return devices.stream().flatMap(device -> device.streams.stream()).toList();
    }
}
