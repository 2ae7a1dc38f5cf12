package dev.detent.pdu;

import static dev.detent.modbus.ModbusRequestTest.hex;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.detent.modbus.Identification;
import dev.detent.modbus.ModbusRequest;
import dev.detent.modbus.ModbusValues;
import dev.detent.pdu.Framing.ScanResult;
import dev.detent.pdu.SerialFraming.Echo;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.function.Supplier;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;
import org.junit.jupiter.api.Test;

class FramingTest {
    private static final String READ_REPLY = "010302002a399b";

    private final ModbusRequest read = new ModbusRequest().readHolding(0, 1);
    private final ModbusRequest write = new ModbusRequest().writeRegister(1, 3);
    private final List<String> passedOver = new ArrayList<>();
    private final Framing.Tracker tracker = new Framing.Tracker() {
        @Override
        public boolean onFittingReply(int unit, int length, int exception) {
            return true;
        }

        @Override
        public void onOtherReply(int unit, int functionCode, int length) {
            passedOver.add(unit + " " + functionCode + " " + length);
        }

        @Override
        public boolean isTaken(int unit) {
            return unit == 2;
        }
    };

    @Test
    void transactionIdsWrapWithoutZeroAndTheLastOnesReplyIsNotTaken() {
        Framing framing = new TcpFraming(0, tracker, false);
        for (int i = 1; i < 0xFFFF; i++) {
            send(framing, write);
        }
        assertEquals("ffff00000006010600010003", send(framing, write));
        String wrapped = send(framing, write);
        assertEquals("000100000006010600010003", wrapped);
        assertEquals(ScanResult.OTHER_TRANSACTION, receive(framing, "ffff00000006010600010003"));
        assertEquals(ScanResult.REPLY, receive(framing, wrapped));
        assertEquals(ScanResult.NOTHING, receive(framing, wrapped));
    }

    @Test
    void theIdOfARequestThatWasGivenUpIsNotUsedWhenIdsComeRound() {
        Framing framing = new TcpFraming(41, tracker, false);
        String abandoned = send(framing, write);
        framing.abandon();
        for (int i = 0; i < 2 * 0xFFFF; i++) {
            assertNotEquals(abandoned, send(framing, write));
        }
    }

    @Test
    void everySoundRtuReplyThatIsPassedOverIsReportedWhereverTheRequestSplitsIt() {
        String others = "0103fa" + READ_REPLY + "ff" + "018302c0f1";
        for (int split = 0; split <= others.length(); split += 2) {
            passedOver.clear();
            Framing framing = new RtuFraming(Echo.NO, tracker);
            receive(framing, others.substring(0, split));
            String confirmation = send(framing, write);
            assertEquals(ScanResult.REPLY, receive(framing, others.substring(split) + confirmation + confirmation));
            assertEquals(List.of("1 3 4", "1 3 2", "1 6 5"), passedOver);
        }
    }

    @Test
    void anRtuReplyIsFoundWhereverItIsSplitAndWhateverFalseStartComesFirst() {
        for (int split = 0; split < READ_REPLY.length(); split += 2) {
            Framing framing = new RtuFraming(Echo.NO, tracker);
            assertEquals("010300000001840a", send(framing, read));
            assertEquals(ScanResult.NOTHING, receive(framing, "0103" + READ_REPLY.substring(0, split)));
            assertEquals(ScanResult.REPLY, receive(framing, READ_REPLY.substring(split)));
            assertEquals("002a", hex(framing.result()));
        }
    }

    @Test
    void aDamagedEchoIsNoProofThatTheLineHasNone() {
        Framing framing = new RtuFraming(Echo.DETECT, tracker);
        send(framing, read);
        assertEquals(ScanResult.REPLY, receive(framing, "010300400001840a" + READ_REPLY));
        assertTrue(framing.mayEchoUnnoticed());
        assertEquals(ScanResult.REPLY, receive(framing, send(framing, read) + READ_REPLY));
        assertFalse(framing.mayEchoUnnoticed());
        String echo = send(framing, write);
        assertEquals(ScanResult.NOTHING, receive(framing, echo));
        assertEquals(ScanResult.REPLY, receive(framing, echo));
    }

    @Test
    void anEchoIsFoundBehindAnOldReplyWhereverTheNextRequestSplitsIt() {
        for (int split = 0; split <= 16; split += 2) {
            Framing framing = new RtuFraming(Echo.DETECT, tracker);
            String late = send(framing, read);
            assertEquals(ScanResult.REPLY, receive(framing, READ_REPLY + late.substring(0, split)));
            String echo = send(framing, write);
            assertEquals(ScanResult.NOTHING, receive(framing, late.substring(split) + READ_REPLY + echo));
            assertEquals(ScanResult.REPLY, receive(framing, echo));
        }
    }

    @Test
    void noiseIsNeverAReplyAndBreaksNothing() {
        Random random = new Random(1);
        List<String> pieces = List.of("00", "01", "03", "83", "ff", "0000", "0103", "00fe", "0003");
        for (Framing framing : List.of(
                new TcpFraming(0, tracker, false),
                new AsciiFraming(Echo.DETECT, tracker),
                new RtuFraming(Echo.DETECT, tracker))) {
            for (int round = 0; round < 300; round++) {
                framing.reset();
                send(framing, new ModbusRequest().readHolding(0, 1 + random.nextInt(125)));
                for (int i = 0; i < 400; i++) {
                    assertNotEquals(ScanResult.REPLY, receive(framing, pieces.get(random.nextInt(pieces.size()))));
                }
            }
        }
    }

    @Test
    void anAsciiReplyIsFoundWhereverItIsSplitAndOnlyIfItIsSoundAndBeganAfterTheRequest() {
        String reply = ascii(":010302002AD0\r\n");
        for (int split = 2; split < reply.length(); split += 2) {
            Framing framing = new AsciiFraming(Echo.NO, tracker);
            receive(framing, reply.substring(0, split));
            assertEquals(ascii(":010300000001FB\r\n"), send(framing, read));
            assertEquals(ScanResult.NOTHING, receive(framing, reply.substring(split)));
            assertEquals(
                    ScanResult.NOTHING, receive(framing, ascii(":010302002BD0\r\n:0103") + reply.substring(0, split)));
            assertEquals(ScanResult.REPLY, receive(framing, reply.substring(split)));
            assertEquals("002a", hex(framing.result()));
        }
    }

    @Test
    void aVendorsRtuReplyIsTakenWholeThoughItsCrcMakesAShorterOneSound() {
        Framing sealer = new RtuFraming(Echo.NO, tracker);
        int endingInZero = 0;
        for (int value = 0; value < 1000; value++) {
            String reply = send(sealer, new ModbusRequest().raw(0x41).addShort(value));
            endingInZero += reply.endsWith("00") ? 1 : 0;
            Framing framing = new RtuFraming(Echo.YES, tracker);
            assertEquals(ScanResult.NOTHING, receive(framing, send(framing, new ModbusRequest().raw(0x41))));
            assertEquals(ScanResult.NOTHING, framing.onSilence());
            receive(framing, "0141" + reply.substring(0, reply.length() - 2));
            assertEquals(ScanResult.REPLY_SO_FAR, receive(framing, reply.substring(reply.length() - 2)));
            assertEquals(ScanResult.REPLY, framing.onSilence());
            assertEquals("%04x".formatted(value), hex(framing.result()));
        }
        assertTrue(endingInZero > 0);
    }

    @Test
    void withAnyQuirksNoBytesBreakAFramingOrWhatReadsItsResult() {
        Random random = new Random(2);
        List<ModbusRequest> requests = List.of(
                read,
                write,
                new ModbusRequest().readCoils(0, 9),
                new ModbusRequest().raw(0x41),
                new ModbusRequest().readIdentification(Identification.Scope.BASIC, 0));
        List<Supplier<Framing>> kinds = List.of(
                () -> new TcpFraming(0, tracker, random.nextBoolean()),
                () -> new RtuFraming(Echo.DETECT, tracker),
                () -> new AsciiFraming(Echo.DETECT, tracker));
        int replies = 0;
        for (int round = 0; round < Integer.getInteger("detent.seeds", 600); round++) {
            Supplier<Framing> kind = kinds.get(round % kinds.size());
            ModbusRequest request = requests.get(random.nextInt(requests.size()));
            Set<Quirk> quirks = EnumSet.allOf(Quirk.class);
            quirks.removeIf(quirk -> random.nextBoolean());
            Framing framing = kind.get();
            framing.frame(1, quirks, ModbusFunction.named(request.operation()), request.pdu());
            for (int i = 0; i < 3; i++) {
                // A sound frame with the request's function and any data, perhaps cut short.
                ModbusRequest other = new ModbusRequest().raw(Pdu.code(request.pdu()));
                random.ints(random.nextInt(random.nextBoolean() ? 9 : 253), 0, 15)
                        .forEach(other::addByte);
                String frame = send(kind.get(), other);
                ScanResult found = receive(framing, frame.substring(2 * random.nextInt(2)));
                if (found == ScanResult.REPLY || framing.onSilence() == ScanResult.REPLY) {
                    replies++;
                    readResult(ModbusFunction.named(request.operation()), framing.result());
                }
            }
            framing.remedy();
        }
        assertTrue(replies > 50);
    }

    private static void readResult(ModbusFunction function, DirectBuffer result) {
        if (function == ModbusFunction.READ_COILS) {
            assertTrue(ModbusValues.bitCount(result) == 8 || ModbusValues.bitCount(result) == 9);
        } else if (function == ModbusFunction.READ_IDENTIFICATION) {
            Identification.of(result);
        }
    }

    private static String ascii(String text) {
        return HexFormat.of().formatHex(text.getBytes(StandardCharsets.US_ASCII));
    }

    private static String send(Framing framing, ModbusRequest request) {
        return hex(framing.frame(1, Set.of(), ModbusFunction.named(request.operation()), request.pdu()));
    }

    private static ScanResult receive(Framing framing, String hex) {
        return framing.accept(new UnsafeBuffer(HexFormat.of().parseHex(hex)), 0, hex.length() / 2);
    }
}
