package dev.detent.monitor;

/** A cache line of nothing, before the fields of an object that a spinning thread keeps writing. */
@SuppressWarnings("unused")
abstract class Padding {
    /** Fills the gap after the object's header, which a subclass's field would otherwise be moved into. */
    private int gap;

    private long p1;
    private long p2;
    private long p3;
    private long p4;
    private long p5;
    private long p6;
}
