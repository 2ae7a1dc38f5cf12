package dev.detent.firmware;

/** The hardware under a {@link MinimalDevice}. */
interface BoardSupport {
    long clockNs();

    long random();

    void send(byte[] frame, int length);

    /** Null if the entry was never written. */
    byte[] load(int entry);

    /** All or nothing. Null deletes the entry. */
    void store(int entry, byte[] bytes);

    void pulse(long amount);

    void set(long level);

    long level();
}
