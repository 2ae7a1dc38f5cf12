package dev.detent.health;

/** Where work can get stuck. Of several stalls, the one that comes first here is the likeliest cause of the others. */
public enum Stage {
    /** Only another process can see this one. */
    PROCESS("the process has stopped reporting"),
    CALLBACK("the application's callback has not returned"),
    POLLING("outcomes are waiting and nobody polls for them"),
    ENGINE("the loop has stopped turning"),
    JOURNAL("the journal is full, has failed or is not being flushed"),
    RECOVERY("recovery has given up until recover() is called"),
    IDENTITY("another device answers at its address"),
    OWNERSHIP("another host has taken the stream"),
    WINDOW("the key window is full of unknowns, or of resolutions that nobody has taken"),
    CONNECTION("the device cannot be reached"),
    OPERATION("the device is connected but does not finish");

    private final String meaning;

    Stage(String meaning) {
        this.meaning = meaning;
    }

    String meaning() {
        return meaning;
    }

    /** Whether so long a wait in this stage is a stall. Where only a person can help, any wait is. */
    public boolean exceeds(long waitedNs, long limitNs) {
        return waitedNs > 0
                && (this == RECOVERY || this == IDENTITY || this == OWNERSHIP || this == WINDOW || waitedNs >= limitNs);
    }
}
