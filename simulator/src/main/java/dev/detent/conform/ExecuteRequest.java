package dev.detent.conform;

/** The fields of an Execute. A check gets a proper one from its {@link HostSession}, and changes what it is about. */
final class ExecuteRequest {
    final int opcode;
    final boolean acts;
    byte[] payload;
    String stream = Conformance.STREAM;
    boolean hasKey;
    WireKey key = WireKey.ZERO;
    WireKey keep = WireKey.ZERO;
    long position;
    long base;
    long fingerprint = 1;
    long submission = 1;
    long startByNs;

    ExecuteRequest(int opcode, boolean acts, byte[] payload) {
        this.opcode = opcode;
        this.acts = acts;
        this.payload = payload;
    }

    /** For a question that is about a stream or a key, and no particular command. */
    static ExecuteRequest none() {
        return new ExecuteRequest(0, false, new byte[0]);
    }

    ExecuteRequest keyed(WireKey newKey) {
        hasKey = true;
        key = newKey;
        keep = newKey;
        return this;
    }

    ExecuteRequest keeping(WireKey lowestKept) {
        keep = lowestKept;
        return this;
    }

    ExecuteRequest in(String newStream) {
        stream = newStream;
        return this;
    }

    ExecuteRequest at(long newPosition, long newBase) {
        position = newPosition;
        base = newBase;
        return this;
    }

    ExecuteRequest startingBy(long deviceNs) {
        startByNs = deviceNs;
        return this;
    }
}
