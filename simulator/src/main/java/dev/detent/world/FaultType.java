package dev.detent.world;

/** All that can go wrong, each with its usual probability at each point where it can happen. */
public enum FaultType {
    // At each frame.
    FRAME_LOST(0.04),
    FRAME_DUPLICATED(0.04),
    FRAME_DELAYED(0.03),
    FRAME_REORDERED(0.08),
    FRAME_CORRUPTED(0.01),
    FRAME_CUT_SHORT(0.01),
    LINK_FULL(0.03),
    LINK_BROKEN(0.008),
    /** A frame that outlived its connection arrives on the next one, as on a serial line. */
    FRAME_STRAYED(0.5),

    // At each operation on a disk, a link or the hardware.
    CRASH(0.0008),
    POWER_CUT(0.0015),

    // A crash or power cut that is aimed at one of the moments when it can do most harm.
    DEATH_AFTER_SENDING(0.012),
    DEATH_AFTER_AN_EFFECT(0.025),
    DEATH_AFTER_A_FINDING(0.1),
    /** Just after a checkpoint is published, or a segment is first flushed. */
    DEATH_AFTER_A_NEW_FILE(0.08),

    // At each write or flush.
    DISK_ERROR(0.0005),
    SLOW_DISK(0.02),

    // At each unflushed write that a power cut meets.
    WRITE_DROPPED(0.25),
    WRITE_TORN(0.1),

    // For each machine, every few milliseconds.
    PARTITION(0.004),
    DISK_FULL(0.003),
    /** The process can open no file for a while. */
    DESCRIPTORS_SPENT(0.003),
    WALL_CLOCK_JUMP(0.005),
    PAUSE(0.005),
    /** The process is closed in good order, and started again. */
    RESTART(0.003),
    CONSUMER_STOPPED(0.005),
    /** A host sleeps, and its monotonic clock stands still meanwhile. */
    HOST_SUSPENDED(0.04),
    /** A device is out of reach for longer than its host goes on dialling. */
    LONG_ABSENCE(0.001),

    // At each start of a process.
    DEVICE_STORE_LOST(0.06),
    HOST_JOURNAL_LOST(0.06),
    /** The files of a backup from some earlier moment are put in the journal's place. */
    BACKUP_RESTORED(0.06),
    /** An update of the firmware gives the operations other opcodes. */
    OPERATIONS_REORDERED(0.3),

    // Only in the seeds whose profile names them, because they can be noticed only by a side that remembers the other.
    DEVICE_ROLLED_BACK(0),
    HOST_ROLLED_BACK(0),
    DEVICE_REPLACED(0),
    ADDRESSES_SWAPPED(0),

    // At each call of the application's code.
    CALLBACK_THREW(0.01),
    HANDLER_THREW(0.02),
    /** What a handler or probe throws is an Error. */
    ERROR_THROWN(0.3),
    HANDLER_SLOW(0.05),
    PROBE_UNSURE(0.2),
    WRONG_FINDING(0.3);

    final double usualRate;

    FaultType(double usualRate) {
        this.usualRate = usualRate;
    }
}
