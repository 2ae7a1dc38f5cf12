package dev.detent.scenario;

import java.util.List;

/** Ways to break the protocol, each a substitution in the source. White space in a pattern matches any, or none. */
@SuppressWarnings("ImmutableEnumChecker") // The lists are immutable.
enum Mutation {
    R1_THE_TOKEN_DOES_NOT_GROW(runtime("endpoint/DeviceFence", "++lastToken", "lastToken = 1")),
    R1_THE_BOOT_ID_NEVER_CHANGES(runtime("endpoint/DeviceFence", "this.bootId = bootId;", "this.bootId = 1;")),
    R1_THE_STORE_ID_NEVER_CHANGES(runtime("endpoint/ControlPlane", ".storeId(storeId)", ".storeId(1)")),

    R2_AN_EARLIER_REQUEST_IS_NOT_FENCED(runtime("endpoint/StreamFence", "(requestId <= lastRequestId)", "(false)")),
    R2_AN_EARLIER_TOKEN_IS_NOT_FENCED(
            runtime("endpoint/StreamFence", "(from.token() < token)", "(false)"),
            runtime("endpoint/StreamFence", "(from.token() > token)", "(from.token() != token)")),

    R3_A_REFUSAL_COMES_BEFORE_THE_KEY(runtime(
            "endpoint/Intake",
            "if (recorded && answerForKey(",
            "if (recorded && !stream.jobs().isFull() && answerForKey(")),
    R3_THE_DEVICE_HAS_NO_FLOOR(
            runtime("endpoint/Intake", "stream.keys().isAtOrBelowFloor(request.keyHigh(), request.keyLow())", "false")),

    R4_BROKEN_MEMORY_IS_TRUSTED(runtime("protocol/Offer", "&& memoryId == key.memoryId()", "")),
    R4_A_DEVICE_WITHOUT_RECORDS_IS_TRUSTED(runtime("protocol/Offer", "memoryId != HostKey.UNRECORDED &&", "")),
    R4_AN_ANSWER_TO_AN_EARLIER_REQUEST_COUNTS(runtime(
            "engine/Delivery",
            "requestId >= oldestUsefulId && requestId <= lastRequestId && isOwn",
            "requestId <= lastRequestId")),
    R4_A_REJECTION_CLEARS_EARLIER_ATTEMPTS(runtime("engine/Delivery", "| EARLIER_ATTEMPT;", ";")),

    R5_THE_INTENT_IS_NOT_FLUSHED(
            runtime("engine/StreamSender", "journal.awaitFlush(command.intentSequence())", "true")),
    R5_A_RUN_TAKES_UNFLUSHED_INTENTS(runtime("engine/StreamSender", "|| next.intentSequence() > flushedSequence", "")),
    R5_THE_MEMORY_ID_IS_NOT_FLUSHED(
            runtime("engine/IntentWriter", "command.sendAfterFlushOf(journal.sequence());", "")),
    R5_THE_HOST_HAS_NO_FLOOR(runtime("engine/KeyTable", "keys.isAtOrBelowFloor(high, low)", "false")),

    R6_POSITIONS_ARE_TAKEN_IN_ANY_ORDER(runtime("endpoint/Intake", "refusal = inOrder ?", "refusal = true ?")),
    R6_AN_OVERTAKEN_COMMAND_IS_SENT_AGAIN(runtime("engine/Terminals", "startedOrder > command.order()", "false")),

    R7_STARTED_IS_NOT_FLUSHED(runtime("endpoint/JobRecorder", "return journal.sequence();", "return 0;")),
    R7_AN_ATOMIC_RESULT_IS_NOT_FLUSHED(
            runtime("endpoint/JobRecorder", "job.answerAfter(stateSequence);", "job.answerAfter(0);")),
    R7_AN_EFFECT_FOLLOWS_UNFLUSHED_STATE(
            runtime("endpoint/JobRecorder", "stream.onAtomicRecorded(stateSequence);", "")),
    R7_AN_EVICTION_IS_NOT_JOURNALED(runtime(
            "ledger/Recorder",
            "forgot(stream, keys.at(from).high(),",
            "if (this instanceof DeviceRecorder) keys.remove(keys.at(from).high(), keys.at(from).low());"
                    + " else forgot(stream, keys.at(from).high(),")),

    R8_KEEP_IS_IGNORED(
            runtime("endpoint/ServedStream", "keysToRemember, keepHigh, keepLow,", "keysToRemember, -1, -1,"),
            runtime(
                    "engine/StreamSender",
                    "return command.once() && keys.isAboveKeepMarkBy(",
                    "return false && keys.isAboveKeepMarkBy(")),
    R8_KEEP_PASSES_AN_UNFLUSHED_ANSWER(runtime("engine/KeyTable", "|| key.settledSequence() > flushedSequence", "")),

    R9_THE_DEADLINE_IS_NOT_CHECKED_LAST(runtime("endpoint/Runner", "(clock.statedNs() >= job.startByNs())", "(false)")),
    R9_THE_CLOCK_IS_NOT_READ_AFRESH(runtime("endpoint/Runner", "clock.read();", "")),
    R9_DRIFT_IS_IGNORED(runtime("protocol/DeviceClock", "driftPpm / 1e6", "0")),

    R10_A_FINDING_IS_ACCEPTED_TOO_SOON(runtime("engine/Unknowns", "quietAtNs > clock.nowNs()", "false")),
    R10_THE_RECORD_IS_NOT_CLEARED(runtime("engine/StreamSender", "question = Question.RESOLVE;", "")),
    R10_THE_OPERATOR_OVERRULES_A_FINISHED_RECORD(runtime(
            "endpoint/Intake",
            "(!key.finished() && !prober",
            "((!key.finished() || question == Question.RESOLVE) && !prober")),

    A_FINDING_IS_NOT_FLUSHED(runtime("Resolver", "host.runDurably(engine -> {});", "")),
    THE_FLUSHER_FORCES_NOTHING(journal("wal/Flusher", "active.appender.force();", "")),
    A_COMPLETE_SEGMENT_IS_NOT_FORCED(journal("wal/Flusher", "complete.appender.force();", "")),

    THE_FINGERPRINT_IGNORES_THE_LAST_BYTES(codec("run/Fingerprint", "return mix(hash, rest);", "return mix(hash, 0);")),
    THE_OPCODE_IS_JOURNALED_AS_THE_INDEX(
            runtime("endpoint/Intake", "operations.indexOf(request.opcode())", "request.opcode()")),
    A_CHECKPOINT_LOSES_THE_TIME_TO_START(
            runtime("ledger/HostRecorder", ".startWithinNs(key.startWithinNs())", ".startWithinNs(0)")),

    A_RUN_JOINS_OTHER_OPERATIONS(runtime("engine/Command", "&& operationIndex == first.operationIndex", "")),
    A_FOLLOWER_HAS_ANOTHER_OPERATION(
            runtime("engine/Command", "return later.operation() == operation &&", "return true &&")),
    A_FOLLOWER_FORGETS_THAT_IT_WAS_SENT(
            runtime("engine/Run", "delivery.onExecuteSent(requestId + place, position + place, sentNs, true);", "")),
    A_FOLLOWER_HAS_AN_EARLIER_DEADLINE(runtime("engine/Command", "(later.deadlineNs() == deadlineNs ||", "(true ||")),

    R11_ANY_DEVICE_IS_TAKEN_FOR_THE_RIGHT_ONE(
            runtime("protocol/DeviceVerifier", "impostor = findImpostor(said);", "impostor = \"\";")),
    R11_ANOTHER_DEVICES_STORE_IS_NOT_RECOGNISED(
            runtime("protocol/DeviceVerifier", "return known.bootId() != 0", "return false && known.bootId() != 0")),
    R11_A_NEW_IDENTITY_IS_ACCEPTED(runtime("protocol/DeviceVerifier", "if (known.identity().isEmpty())", "if (true)")),

    R12_A_DEVICE_MISSES_ITS_ROLLBACK(
            runtime("endpoint/JournalHandshake", "marks.lacks(hello.bootId(), hello.mark())", "false")),
    R12_A_HOST_MISSES_ITS_ROLLBACK(
            runtime("protocol/DeviceVerifier", "marks.lacks(said.hostInstance(), said.hostMark())", "false")),
    R12_ANOTHER_JOURNALS_USE_IS_IGNORED(
            runtime("protocol/DeviceVerifier", "gaps.onUseByOthers(device, stream, use)", "{}")),
    R12_A_TAKEN_STREAM_IS_VOUCHED_FOR(runtime(
            "engine/StreamSession",
            "progress.onTaken(); journal.gaps().onUseByOthers(stream);",
            "progress.onTaken();")),

    A_RESTORED_BACKUP_PASSES_FOR_THE_JOURNAL(journal("wal/Recovery", "requireOwnFiles(store, found);", "")),
    A_REPLACEMENT_JOURNAL_HAS_NO_GAP(runtime("Detent", "replacing ? Origin.REPLACEMENT : Origin.NEW", "Origin.NEW")),
    HISTORY_AGES_BY_A_LEAP_OF_THE_CLOCK(
            journal("wal/AgeClock", "Math.abs(stepNs) <= longestStepNs(retention)", "stepNs > 0")),
    A_LACK_OF_DESCRIPTORS_STOPS_THE_JOURNAL(
            journal("wal/Preparer", "catch (ShortageException e)", "catch (DiskFullException e)")),
    A_SUSPEND_IS_NOT_COUNTED(runtime("engine/Engine", "(missedNs != 0)", "(false)")),
    AN_ABSENT_DEVICE_FAILS_FOR_GOOD(runtime("api/Settings", "usualRedial ? SLOW_REDIAL : slowRedial", "slowRedial")),
    AN_ERROR_IN_A_HANDLER_KILLS_THE_DEVICE(runtime(
            "endpoint/Callbacks",
            "return true; } catch (Throwable thrown)",
            "return true; } catch (Exception thrown)")),
    AN_ERROR_IN_A_PROBE_KILLS_THE_DEVICE(runtime(
            "endpoint/Callbacks",
            "probe(call); } catch (Throwable thrown)",
            "probe(call); } catch (Exception thrown)")),

    A_TEXT_KEY_IS_FORGOTTEN_WITH_ITS_WINDOW(runtime(
            "ledger/HostLedger",
            "texts.onLeaving(stream, key, operations());",
            "if (key.textKey() != null) stream.unname(key);")),
    THE_INDEX_IS_NOT_SEARCHED(runtime("engine/KeySearch", "entry = onDisk.entry();", "")),
    A_CHECKPOINT_LOSES_KEYS_ON_THEIR_WAY_TO_THE_INDEX(
            runtime("ledger/TextRecords", "out.unindexed(toCheckpoint.next());", "toCheckpoint.next();")),
    A_TEXT_KEY_IN_DOUBT_GETS_A_NEW_NUMBER(runtime("engine/Numbering", "|| known.inDoubt()", "")),
    A_TEXT_KEY_IS_SENT_IN_A_GAP(
            runtime("engine/Numbering", "terminals.gapMayHide(command)", "false"),
            runtime("engine/StreamSender", "command.hasTextKey() && journal.gaps().in(stream)", "false")),
    OLD_FIRMWARE_IS_NOT_ASKED_FOR_NUMBERS(runtime("engine/NumberSearch", "(!leavesRecord ||", "(true ||")),
    A_HALT_LEAVES_THE_QUEUE(runtime("endpoint/Interlock", "stopJobs.run();", "")),
    A_RECIPE_GOES_ON_AFTER_A_FAILURE(runtime(
            "engine/Recipe",
            "else if (!step.succeeded())",
            "else if (step.outcome() != dev.detent.api.Outcome.EXECUTED)")),
    A_REPEAT_IS_NOT_MARKED(runtime("engine/KeyTable", "if (key.undelivered() || key.listed())", "if (false)")),
    UNKNOWNS_ARE_NEVER_SETTLED(runtime("engine/Reconciler", "return subject != null || anotherPass;", "return false;")),
    EVERYTHING_IS_UNKNOWN(
            runtime("engine/Report", "outcome = newOutcome.code();", "outcome = Outcome.UNKNOWN.code();"));

    /** The file is named from the project's root. */
    record Edit(String file, String pattern, String replacement) {}

    final List<Edit> edits;

    Mutation(Edit... edits) {
        this.edits = List.of(edits);
    }

    private static Edit runtime(String type, String pattern, String replacement) {
        return new Edit("runtime/src/main/java/dev/detent/" + type + ".java", pattern, replacement);
    }

    private static Edit codec(String type, String pattern, String replacement) {
        return new Edit("codec/src/main/java/dev/detent/" + type + ".java", pattern, replacement);
    }

    private static Edit journal(String type, String pattern, String replacement) {
        return new Edit("journal/src/main/java/dev/detent/" + type + ".java", pattern, replacement);
    }
}
