package dev.detent.protocol;

import dev.detent.wire.EnvelopeDecoder;

/**
 * The identities in a frame's envelope: two that the host picks, and two that the device picks. The object is reused,
 * so copy it to keep it.
 */
public final class Session {
    private long instance;
    private long generation;
    private long bootId;
    private long token;

    public long instance() {
        return instance;
    }

    public long generation() {
        return generation;
    }

    public long bootId() {
        return bootId;
    }

    public long token() {
        return token;
    }

    public void setHost(long itsInstance, long itsGeneration) {
        instance = itsInstance;
        generation = itsGeneration;
    }

    public void setDevice(long itsBootId, long itsToken) {
        bootId = itsBootId;
        token = itsToken;
    }

    public void set(Session other) {
        instance = other.instance;
        generation = other.generation;
        bootId = other.bootId;
        token = other.token;
    }

    public void set(EnvelopeDecoder envelope) {
        instance = envelope.instance();
        generation = envelope.generation();
        bootId = envelope.bootId();
        token = envelope.token();
    }

    public boolean matches(Session other) {
        return token == other.token
                && generation == other.generation
                && instance == other.instance
                && bootId == other.bootId;
    }
}
