package dev.detent.ledger;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.detent.api.Key;
import dev.detent.api.KeyKind;
import dev.detent.api.StreamKind;
import dev.detent.record.RecipeGateDecoder;
import dev.detent.record.Switch;
import dev.detent.store.Index;
import dev.detent.window.KeyWindow;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A stream as the host's journal knows it. */
public final class HostStream {
    private final int index;
    private final HostDevice device;
    private final String name;
    private final byte[] wireName;
    private final StreamKind kind;
    private final KeyWindow<HostKey> keys = new KeyWindow<>(HostKey::new);
    private KeyKind keyKind = KeyKind.NONE;
    private boolean gateShut;
    private KeyKind gateKeyKind = KeyKind.NONE;
    private long gateHigh;
    private long gateLow;
    private long recipeBootId;

    /** The latest record of each text key in the window. */
    private final Map<Key, HostKey> texts = new HashMap<>();

    private long lastNumber;
    private boolean behind;

    /** Null until one of its keys has been NOT_EXECUTED. */
    private @Nullable PassedKeys passed;

    /** Made when it is first needed. */
    private @Nullable Key scope;

    HostStream(int index, HostDevice device, String name, StreamKind kind) {
        this.index = index;
        this.device = device;
        this.name = name;
        this.kind = kind;
        wireName = name.getBytes(US_ASCII);
    }

    public int index() {
        return index;
    }

    public HostDevice device() {
        return device;
    }

    public String name() {
        return name;
    }

    /** Always the same array, which must not be changed. */
    public byte[] wireName() {
        return wireName;
    }

    public StreamKind kind() {
        return kind;
    }

    public KeyWindow<HostKey> keys() {
        return keys;
    }

    /** The first intent fixes the stream's kind of key. */
    void noteKeyKind(short kindCode) {
        if (keyKind == KeyKind.NONE) {
            keyKind = KeyKind.ofCode(kindCode);
        }
    }

    /** Applies what a KeyState record says of its stream. */
    void restoreKeyKind(KeyKind kindOfKey) {
        keyKind = kindOfKey;
    }

    /** Every change to a record that the journal holds goes through here, so that a checkpoint can copy it first. */
    HostKey toChange(HostKey key) {
        keys.beforeChange(key);
        return key;
    }

    /** The kind of key that the stream first saw. */
    public KeyKind keyKind() {
        return keyKind;
    }

    public boolean holdsText() {
        return keyKind == KeyKind.TEXT;
    }

    /** The key of one of its records, as the application wrote it. */
    public Key keyOf(HostKey record) {
        Key text = record.textKey();
        return text != null ? text : new Key(keyKind, record.high(), record.low());
    }

    /** Null if the text key is not in the window. */
    public @Nullable HostKey findText(Key key) {
        return texts.get(key);
    }

    /** The highest number that a text key has had. */
    public long lastNumber() {
        return lastNumber;
    }

    /** Whether there has been a gap since the device was last asked for numbers above the last. */
    public boolean isBehind() {
        return behind;
    }

    /** One index serves all streams. They go by their names, which unlike their indexes outlast any repair. */
    public Index.Id idOf(Key key) {
        if (scope == null) {
            scope = Key.text(device.name() + " " + name);
        }
        return new Index.Id(key.high() ^ scope.high(), key.low() ^ scope.low());
    }

    /** Applies a TextStream record. */
    void holdText(long newLastNumber, boolean isBehind) {
        keyKind = KeyKind.TEXT;
        lastNumber = Math.max(lastNumber, newLastNumber);
        behind = isBehind;
    }

    /** Makes a record the one that speaks for a text key. */
    void name(HostKey record, Key key) {
        HostKey former = texts.put(key, record);
        if (former != null && former != record) {
            toChange(former).voidNumber();
        }
        toChange(record).setTextKey(key);
        holdText(record.low(), behind);
    }

    /** For a record that is about to leave the window. */
    void unname(HostKey record) {
        texts.remove(toChange(record).textKey());
        record.setTextKey(null);
    }

    /** Whether its window has left this key behind at a time when the key had not run. */
    public boolean hasPassed(long high, long low) {
        return passed != null && passed.contains(high, low);
    }

    @Nullable
    PassedKeys passedKeys() {
        return passed;
    }

    /** Until this is called, nobody looks at the keys that it forgets. */
    PassedKeys keepPassedKeys() {
        if (passed == null) {
            passed = new PassedKeys();
        }
        return passed;
    }

    /** Takes back whatever later records, now lost, could have made untrue. */
    void allowForLostRecords() {
        behind = true;
        passed = null;
        for (int i = 0; i < keys.size(); i++) {
            toChange(keys.at(i)).allowForLostRecords();
        }
    }

    void apply(RecipeGateDecoder record) {
        gateShut = record.shut() == Switch.ON;
        gateKeyKind = KeyKind.ofCode(record.keyKind());
        gateHigh = record.keyHigh();
        gateLow = record.keyLow();
        recipeBootId = record.bootId();
    }

    /** Stops a recipe at no step in particular, because one that did not succeed may be among the lost records. */
    void shutGateAfterLoss() {
        if (kind == StreamKind.RECIPE) {
            gateShut = true;
            gateKeyKind = KeyKind.NONE;
        }
    }

    void checkpointGate(HostRecorder out) {
        if (kind == StreamKind.RECIPE) {
            out.gate(this, gateShut, gateKeyKind, gateHigh, gateLow, recipeBootId);
        }
    }

    /** Whether a recipe waits for one step to succeed. */
    public boolean gateShut() {
        return gateShut;
    }

    /** Whether a recipe waits for this step to succeed. */
    public boolean waitsFor(long keyHigh, long keyLow) {
        return gateShut && gateKeyKind != KeyKind.NONE && gateHigh == keyHigh && gateLow == keyLow;
    }

    /** The boot of the device that a recipe began on, or 0 if it has not begun. */
    public long recipeBootId() {
        return recipeBootId;
    }
}
