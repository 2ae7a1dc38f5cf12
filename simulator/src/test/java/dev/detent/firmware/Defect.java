package dev.detent.firmware;

import dev.detent.firmware.Window.Slot;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/** The minimal device with one mistake, and the rule that the mistake breaks. */
@SuppressWarnings("ImmutableEnumChecker")
enum Defect {
    IGNORES_THE_CRC("frames", board -> new MinimalDevice(board) {
        @Override
        boolean isIntact(int length) {
            return true;
        }
    }),
    NEEDS_EXACT_BLOCK_LENGTHS("frames", board -> new MinimalDevice(board) {
        @Override
        boolean isBlockLength(int id, int length) {
            return super.isBlockLength(id, length) && !super.isBlockLength(id, length - 1);
        }
    }),
    OVERSTATES_ITS_BUFFER("frames", board -> new MinimalDevice(board) {
        @Override
        int maxFrame() {
            return MAX_FRAME + 1;
        }
    }),
    ANSWERS_ITS_OWN_ECHO("frames", board -> new MinimalDevice(board) {
        @Override
        boolean isRequest(int id) {
            return id != ENVELOPE;
        }
    }),
    FORGETS_THE_NONCE("R1", board -> new MinimalDevice(board) {
        @Override
        void welcome(long nonce) {
            super.welcome(0);
        }
    }),
    GIVES_ONE_TOKEN_TO_ALL("R1", board -> new MinimalDevice(board) {
        @Override
        void welcome(long nonce) {
            lastToken = 0;
            super.welcome(nonce);
        }
    }),
    ENDS_TOKENS_AT_A_HELLO("R1", board -> new MinimalDevice(board) {
        @Override
        boolean isWelcome() {
            return super.isWelcome() && token() == lastToken;
        }
    }),
    IGNORES_THE_BOOT_ID("R1", board -> new MinimalDevice(board) {
        @Override
        boolean isWelcome() {
            return token() >= fenceToken && token() <= lastToken;
        }
    }),
    HAS_NO_FENCE("R2", board -> new MinimalDevice(board) {
        @Override
        boolean isStale(Window stream, long id) {
            return id == stream.lastRequestId;
        }
    }),
    TAKES_A_REQUEST_ID_TWICE("R2", board -> new MinimalDevice(board) {
        @Override
        boolean isStale(Window stream, long id) {
            return id < stream.lastRequestId;
        }
    }),
    SERVES_AN_EARLIER_OWNER("R2", board -> new MinimalDevice(board) {
        @Override
        boolean isOvertaken(Window stream) {
            return false;
        }
    }),
    KEEPS_NO_RECORDS("R3", board -> new MinimalDevice(board) {
        @Override
        void store(Window stream, Slot slot, byte state) {}
    }),
    IGNORES_FINGERPRINTS("R3", board -> new MinimalDevice(board) {
        @Override
        boolean conflicts(Slot slot, long fingerprint) {
            return false;
        }
    }),
    KEEPS_THE_RECORD_OF_A_REFUSAL("R3", board -> new MinimalDevice(board) {
        @Override
        void erase(Window stream, Slot slot) {}
    }),
    REFUSES_BEFORE_IT_LOOKS("R3", board -> new MinimalDevice(board) {
        @Override
        void onExecute(Window stream, int block, int payloadField) {
            if (isLate(in.getLong(block + 72))) {
                answer(++stream.taken, LATE);
            } else {
                super.onExecute(stream, block, payloadField);
            }
        }
    }),
    HAS_ONE_BOOT_ID("R4", Needs.POWER_CYCLE, board -> new MinimalDevice(board) {
        @Override
        void welcome(long nonce) {
            bootId = 42;
            super.welcome(nonce);
        }
    }),
    HAS_NO_STORE_ID("R4", board -> new MinimalDevice(board) {
        @Override
        long storeId() {
            return 0;
        }
    }),
    JUMPS_GAPS("R6", board -> new MinimalDevice(board) {
        @Override
        boolean isNext(Window stream, long position, long base) {
            return position > stream.taken;
        }
    }),
    WAITS_FOR_EVER_AT_A_GAP("R6", board -> new MinimalDevice(board) {
        @Override
        boolean isNext(Window stream, long position, long base) {
            return position == stream.taken + 1;
        }
    }),
    GOES_BACK_TO_A_GAP("R6", board -> new MinimalDevice(board) {
        @Override
        boolean isNext(Window stream, long position, long base) {
            return position <= Math.max(stream.taken + 1, base);
        }
    }),
    KEEPS_RECORDS_IN_RAM("R7", Needs.POWER_CYCLE, board -> new MinimalDevice(board) {
        @Override
        void store(Window stream, Slot slot, byte state) {
            slot.state = state;
        }
    }),
    EVICTS_WHAT_IS_KEPT("R8", board -> new MinimalDevice(board) {
        @Override
        boolean evict(Window stream, Slot lowest, int keepAt) {
            stream.raiseFloor(lowest.high, lowest.low, this);
            return true;
        }
    }),
    HAS_NO_FLOOR("R8", board -> new MinimalDevice(board) {
        @Override
        boolean isExpired(Window stream, long high, long low) {
            return false;
        }
    }),
    STARTS_LATE("R9", board -> new MinimalDevice(board) {
        @Override
        boolean isLate(long startByNs) {
            return false;
        }
    }),
    COUNTS_MICROSECONDS("R9", board -> new MinimalDevice(board) {
        @Override
        long clockNs() {
            return super.clockNs() / 1000;
        }
    }),
    RESOLVES_WHAT_IS_DONE("R10", board -> new MinimalDevice(board) {
        @Override
        boolean mayErase(Slot slot) {
            return true;
        }
    }),
    RUNS_ONCE_WITHOUT_A_KEY("refusals", Needs.EFFECTS, board -> new MinimalDevice(board) {
        @Override
        int refusal(int opcode, boolean keyed, int payloadLength, boolean isHalted) {
            return super.refusal(opcode, true, payloadLength, isHalted);
        }
    }),
    TAKES_ANY_PAYLOAD("refusals", board -> new MinimalDevice(board) {
        @Override
        int refusal(int opcode, boolean keyed, int payloadLength, boolean isHalted) {
            return super.refusal(opcode, keyed, 0, isHalted);
        }
    }),
    TAKES_ANY_OPCODE("refusals", Needs.EFFECTS, board -> new MinimalDevice(board) {
        @Override
        int refusal(int opcode, boolean keyed, int payloadLength, boolean isHalted) {
            return super.refusal(opcode % 3, keyed, payloadLength, isHalted);
        }
    }),
    WORKS_WHILE_HALTED("halt", Needs.EFFECTS, board -> new MinimalDevice(board) {
        @Override
        int refusal(int opcode, boolean keyed, int payloadLength, boolean isHalted) {
            return super.refusal(opcode, keyed, payloadLength, false);
        }
    }),
    HALTS_WITHOUT_A_FENCE("halt", Needs.EFFECTS, board -> new MinimalDevice(board) {
        @Override
        boolean isFenced() {
            return false;
        }
    }),
    STATES_TOO_SMALL_A_FRAME("R1", board -> new MinimalDevice(board) {
        @Override
        int maxFrame() {
            return 228;
        }
    }),
    NEEDS_A_FRAME_IN_ONE_PIECE("frames", board -> new MinimalDevice(board) {
        @Override
        void receive(byte[] bytes) {
            held = 0;
            super.receive(bytes);
        }
    }),
    READS_ONE_FRAME_AT_A_TIME("frames", board -> new MinimalDevice(board) {
        @Override
        void receive(byte[] bytes) {
            int length = held == 0 && bytes.length > 60 ? 12 + (bytes[4] & 0xff) + 256 * bytes[5] : -1;
            super.receive(length > 0 && length < bytes.length ? Arrays.copyOf(bytes, length) : bytes);
        }
    }),
    STOPS_AFTER_A_COMMAND("frames", board -> new MinimalDevice(board) {
        @Override
        boolean onMessage(int id, int block, int variable) {
            return super.onMessage(id, block, variable) && id != EXECUTE;
        }
    }),
    STOPS_AFTER_A_QUESTION("frames", board -> new MinimalDevice(board) {
        @Override
        boolean onMessage(int id, int block, int variable) {
            return super.onMessage(id, block, variable) && id != ASK;
        }
    }),
    COMPARES_KEYS_BYTEWISE("R8", board -> new MinimalDevice(board) {
        @Override
        public int compare(long high, long low, long otherHigh, long otherLow) {
            return super.compare(
                    Long.reverseBytes(high),
                    Long.reverseBytes(low),
                    Long.reverseBytes(otherHigh),
                    Long.reverseBytes(otherLow));
        }
    }),
    COMPARES_THE_HIGH_HALF_AS_SIGNED("keys", board -> new MinimalDevice(board) {
        @Override
        public int compare(long high, long low, long otherHigh, long otherLow) {
            return super.compare(high ^ Long.MIN_VALUE, low, otherHigh ^ Long.MIN_VALUE, otherLow);
        }
    }),
    COMPARES_THE_LOW_HALF_AS_SIGNED("R8", board -> new MinimalDevice(board) {
        @Override
        public int compare(long high, long low, long otherHigh, long otherLow) {
            return super.compare(high, low ^ Long.MIN_VALUE, otherHigh, otherLow ^ Long.MIN_VALUE);
        }
    }),
    DROPS_THE_HIGH_HALF("keys", board -> new MinimalDevice(board) {
        @Override
        public int compare(long high, long low, long otherHigh, long otherLow) {
            return super.compare(0, low, 0, otherLow);
        }
    }),
    TAKES_KEY_ZERO_FOR_A_FREE_SLOT("keys", board -> new MinimalDevice(board) {
        @Override
        void store(Window stream, Slot slot, byte state) {
            super.store(stream, slot, (slot.high | slot.low) == 0 ? Window.FREE : state);
        }
    }),
    STARTS_WITH_A_FLOOR_OF_ZERO("keys", board -> new MinimalDevice(board) {
        @Override
        boolean isExpired(Window stream, long high, long low) {
            return compare(high, low, stream.floorHigh, stream.floorLow) <= 0;
        }
    }),
    TAKES_A_FLOOR_OF_ZERO_FOR_NONE("R8", board -> new MinimalDevice(board) {
        @Override
        boolean isExpired(Window stream, long high, long low) {
            return (stream.floorHigh | stream.floorLow) != 0 && super.isExpired(stream, high, low);
        }
    }),
    EVICTS_THE_OLDEST("R8", board -> new MinimalDevice(board) {
        private final List<Slot> started = new ArrayList<>();

        @Override
        Slot slotForNewKey(Window stream) {
            Slot free = super.slotForNewKey(stream);
            return free.state == Window.FREE
                    ? free
                    : Arrays.stream(stream.slots)
                            .min(Comparator.comparing(started::lastIndexOf))
                            .orElseThrow();
        }

        @Override
        void run(Window stream, Slot slot, int opcode, int block, int payloadField) {
            started.add(slot);
            super.run(stream, slot, opcode, block, payloadField);
        }
    }),
    KEEPS_THE_RECORD_OF_A_REJECTION("R3", Needs.EFFECTS, board -> new MinimalDevice(board) {
        private boolean late;

        @Override
        void erase(Window stream, Slot slot) {
            if (late) {
                super.erase(stream, slot);
            }
        }

        @Override
        boolean isLate(long startByNs) {
            late = super.isLate(startByNs);
            return late;
        }
    }),
    CHECKS_ONLY_THE_DEADLINES_OF_READS("refusals", Needs.EFFECTS, board -> new MinimalDevice(board) {
        @Override
        void run(Window stream, Slot slot, int opcode, int block, int payloadField) {
            if (opcode != 0) {
                in.putLong(block + 72, Long.MAX_VALUE);
            }
            super.run(stream, slot, opcode, block, payloadField);
        }
    }),
    ACTS_TWICE_AND_REPORTS_ONCE("R3", Needs.RIG, board -> new MinimalDevice(board) {
        @Override
        void run(Window stream, Slot slot, int opcode, int block, int payloadField) {
            super.run(stream, slot, opcode, block, payloadField);
            if (opcode == 2 && slot.state == Window.DONE) {
                board.pulse(1);
            }
        }
    }),
    HAS_A_CLOCK_TWO_PERCENT_SLOW("R9", board -> new MinimalDevice(board) {
        @Override
        long clockNs() {
            return super.clockNs() / 50 * 49;
        }
    }),
    CHECKS_THE_DEADLINE_BEFORE_THE_WRITE("R9", Needs.EFFECTS, board -> new MinimalDevice(board) {
        private long arrivedNs;

        @Override
        void run(Window stream, Slot slot, int opcode, int block, int payloadField) {
            arrivedNs = clockNs();
            super.run(stream, slot, opcode, block, payloadField);
        }

        @Override
        boolean isLate(long startByNs) {
            return arrivedNs >= startByNs;
        }
    }),
    IGNORES_STREAM_NAMES("streams", Needs.STREAMS, board -> new MinimalDevice(board) {
        @Override
        Window streamNamed(int at, int length) {
            return super.streamNamed(at, 1);
        }
    }),
    CUTS_STREAM_NAMES_SHORT("streams", Needs.STREAMS, board -> new MinimalDevice(board) {
        @Override
        Window streamNamed(int at, int length) {
            return super.streamNamed(at, Math.min(length, 63));
        }
    }),
    RECYCLES_A_STREAM("streams", Needs.STREAMS, board -> new MinimalDevice(board) {
        @Override
        Window streamNamed(int at, int length) {
            if (super.streamNamed(at, length) == null) {
                streams[3] = new Window(board, -Window.ENTRIES, this);
            }
            return super.streamNamed(at, length);
        }
    }),
    FORGETS_A_HALT("halt", Needs.POWER_CYCLE, board -> new MinimalDevice(board) {
        {
            halted = false;
        }
    }),
    FORGETS_THE_FLOOR("R7", Needs.POWER_CYCLE, board -> new MinimalDevice(board) {
        {
            streams[0].hasFloor = false;
        }
    }),
    DELETES_THE_FLOOR_WITH_A_RECORD("R7", Needs.POWER_CYCLE, board -> new MinimalDevice(board) {
        @Override
        void store(Window stream, Slot slot, byte state) {
            super.store(stream, slot, state);
            if (state == Window.FREE) {
                board.store(entryOf(stream, slot), null);
            }
        }
    }),
    FORGETS_DONE("R7", Needs.POWER_CYCLE, board -> new MinimalDevice(board) {
        @Override
        void store(Window stream, Slot slot, byte state) {
            super.store(stream, slot, state == Window.DONE ? Window.STARTED : state);
            slot.state = state;
        }
    }),
    DROPS_STARTED_AT_A_RESTART("R7", Needs.RIG, board -> new MinimalDevice(board) {
        {
            started(this).forEach(slot -> slot.state = Window.FREE);
        }
    }),
    SHOWS_STARTED_AS_DONE("R7", Needs.RIG, board -> new MinimalDevice(board) {
        {
            started(this).forEach(slot -> slot.state = Window.DONE);
        }
    }),
    STORES_NOTHING_BEFORE_THE_EFFECT("R7", Needs.RIG, board -> new MinimalDevice(board) {
        @Override
        void store(Window stream, Slot slot, byte state) {
            if (state != Window.STARTED) {
                super.store(stream, slot, state);
            }
        }
    }),
    ERASES_STARTED_AT_A_QUESTION("R7", Needs.RIG, board -> new MinimalDevice(board) {
        @Override
        boolean answerForKey(Window stream, int keyAt, int fingerprintAt, boolean resolve) {
            boolean answered = super.answerForKey(stream, keyAt, fingerprintAt, resolve);
            Slot asked = stream.find(in.getLong(keyAt), in.getLong(keyAt + 8), this);
            if (asked != null && asked.state == Window.STARTED) {
                erase(stream, asked);
            }
            return answered;
        }
    }),
    TAKES_EVERY_QUESTION_FOR_RESOLVE("R7", Needs.RIG, board -> new MinimalDevice(board) {
        @Override
        void onAsk(Window stream, int block) {
            in.put(block + 53, (byte) 3);
            super.onAsk(stream, block);
        }
    }),
    HAS_NO_RESOLVE("R10", Needs.RIG, board -> new MinimalDevice(board) {
        @Override
        boolean mayErase(Slot slot) {
            return false;
        }
    }),
    TAKES_ITS_STORE_ID_FROM_ITS_SERIAL_NUMBER("R4", Needs.RIG, board -> new MinimalDevice(board) {
        @Override
        long storeId() {
            return 4711;
        }
    }),
    COUNTS_ITS_BOOTS_FROM_ONE("R4", Needs.RIG, board -> new MinimalDevice(board) {
        {
            byte[] boots = board.load(-1);
            bootId = boots == null ? 1 : boots.length + 1;
            board.store(-1, new byte[(int) bootId]);
        }
    }),
    KEEPS_TOKENS_AFTER_RETIRING("R14", board -> new RetiringDevice(board) {
        @Override
        void endAllTokens() {}
    }),
    FORGETS_THE_KEYS_OF_A_RETIRED_STREAM("R14", Needs.STREAMS, board -> new RetiringDevice(board) {
        @Override
        void rememberFloor(Window stream, String name) {}
    }),
    SAYS_STREAMS_FULL_OF_A_RETIRED_KEY("streams", Needs.STREAMS, board -> new RetiringDevice(board) {
        @Override
        int verdictWithoutRoom(int id, int block, String name) {
            return STREAMS_FULL;
        }
    });

    /** The least that the checks must be given to find it. Each but the last has what those before it have. */
    enum Needs {
        NOTHING,
        EFFECTS,
        POWER_CYCLE,
        RIG,
        STREAMS
    }

    final String rule;
    final Needs needs;
    final Function<BoardSupport, MinimalDevice> firmware;

    Defect(String rule, Function<BoardSupport, MinimalDevice> firmware) {
        this(rule, Needs.NOTHING, firmware);
    }

    Defect(String rule, Needs needs, Function<BoardSupport, MinimalDevice> firmware) {
        this.rule = rule;
        this.needs = needs;
        this.firmware = firmware;
    }

    private static Stream<Slot> started(MinimalDevice device) {
        return Arrays.stream(device.streams[0].slots).filter(slot -> slot.state == Window.STARTED);
    }
}
