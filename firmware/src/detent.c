/*
 * The device's side of docs/protocol.md, whose rules R1 to R14 the comments cite.
 *
 * The file reads from the bottom up: bytes become frames, frames become requests, a request passes the fences and meets
 * its key's record, and only then does a command run. Each stream runs one command at a time, and queues none.
 *
 * SPDX-License-Identifier: Apache-2.0
 */
#include "detent.h"

#include <string.h>

#if DETENT_STREAMS < 1 || DETENT_STREAMS > 250 || DETENT_KEYS_PER_STREAM < 1 || DETENT_KEYS_PER_STREAM > 250 ||        \
    DETENT_RETIRED_STREAMS < 1 || DETENT_RETIRED_STREAMS > 250
#error "DETENT_STREAMS, DETENT_KEYS_PER_STREAM and DETENT_RETIRED_STREAMS must be from 1 to 250"
#endif
#if DETENT_MAX_PAYLOAD < 1 || DETENT_MAX_PAYLOAD > 1800 || DETENT_MAX_RESULT < 1 || DETENT_MAX_RESULT > 1800 ||        \
    DETENT_STATE_SIZE < 1 || DETENT_STATE_SIZE > 1800
#error "DETENT_MAX_PAYLOAD, DETENT_MAX_RESULT and DETENT_STATE_SIZE must be from 1 to 1800"
#endif
#if DETENT_SEND_BUFFER < 136 || DETENT_SEND_BUFFER < 106 + DETENT_MAX_RESULT
#error "DETENT_SEND_BUFFER must hold an Announce, and an Answer with the longest result"
#endif

/* ---- The wire. Each enum gives the offsets of a block's fields, and then its size. ---- */

enum { FRAME_MAGIC = 0, FRAME_LENGTH = 4, FRAME_CRC = 8, FRAME_BODY = 12 };
enum { HEADER_BLOCK_SIZE = 0, HEADER_ID = 2, HEADER_SCHEMA = 4, HEADER_SIZE = 8 };
enum { ENVELOPE_INSTANCE = 0, ENVELOPE_GENERATION = 8, ENVELOPE_BOOT_ID = 16, ENVELOPE_TOKEN = 24, ENVELOPE_SIZE = 40 };
enum { HELLO_NONCE = 0, HELLO_JOURNAL_ID = 8, HELLO_TERM = 40 };
enum { CONTROL_REQUEST_ID = 0, CONTROL_SIGNAL = 8, CONTROL_SIZE = 9 };

enum {
    EXECUTE_REQUEST_ID = 0,
    EXECUTE_POSITION = 8,
    EXECUTE_BASE_POSITION = 16,
    EXECUTE_KEY = 24,
    EXECUTE_KEEP = 40,
    EXECUTE_FINGERPRINT = 56,
    EXECUTE_SUBMISSION = 64,
    EXECUTE_START_BY_NS = 72,
    EXECUTE_TAG = 80,
    EXECUTE_OPCODE = 84,
    EXECUTE_KEY_KIND = 86,
    EXECUTE_SIZE = 88
};

enum {
    ASK_REQUEST_ID = 0,
    ASK_POSITION = 8,
    ASK_KEY = 16,
    ASK_FINGERPRINT = 32,
    ASK_SUBMISSION = 40,
    ASK_TAG = 48,
    ASK_KEY_KIND = 52,
    ASK_QUESTION = 53,
    ASK_SIZE = 54
};

enum { OFFER_SIZE = 4, WELCOME_SIZE = 37, INTRODUCTION_SIZE = 25, ANSWER_SIZE = 34, CONTROL_ANSWER_SIZE = 9 };
enum { SCHEMA = 1, LENGTH_SIZE = 4, KEY_SIZE = 16, LAST_KEY_KIND = 5 };

typedef enum {
    ENVELOPE = 1,
    HELLO = 2,
    OFFER = 3,
    WELCOME = 4,
    UNWELCOME = 5,
    EXECUTE = 6,
    ASK = 7,
    ANSWER = 8,
    CONTROL = 9,
    CONTROL_ANSWER = 10,
    INTRODUCTION = 13,
    ANNOUNCE = 17
} message_id_t;

typedef enum {
    NO_VERDICT = 0,
    DONE = 1,
    RUNNING = 2,
    IN_DOUBT = 3,
    CONFLICT = 4,
    EXPIRED = 5,
    NOT_OWNER = 6,
    NO_RECORD = 7,
    REJECTED = 16,
    LATE = 17,
    QUEUE_FULL = 18,
    RECORDS_FULL = 19,
    STREAMS_FULL = 20,
    UNKNOWN_OPERATION = 21,
    TOO_LARGE = 22,
    KEY_REQUIRED = 23,
    HALTED = 24,
    STORE_UNAVAILABLE = 27
} verdict_t;

enum { QUERY = 1, CANCEL = 2, RESOLVE = 3, RETIRE = 4 };
enum { HALT = 2, RESUME = 3 };
enum { EFFECT_READ = 1, EFFECT_REPEATABLE = 2, EFFECT_ONCE = 3 };
enum { RECORDS_VOLATILE = 2, RECORDS_DURABLE = 3 };
enum { ABLE_TO_CANCEL = 1, ABLE_TO_RETIRE = 4 };
enum { FLAG_DUPLICATE = 1, FLAG_REPEATED = 2 };

/* The conformance check's streams have this prefix. They never use a key again, so they are retired without trace. */
static const char SCRATCH_PREFIX[] = "detent.conform";

/* ---- The store's entries. Firmware updates read them, so ids and offsets never change. ---- */

#define DEVICE_ID 0x0000u
#define STATE_ID 0x0001u
#define RETIRED_ID(index) ((uint16_t)(0x0100u + (index)))
#define RECORD_ID(stream, slot) ((uint16_t)(0x0200u + ((unsigned)(stream)->index << 8) + (slot)))
#define FLOOR_ID(stream) RECORD_ID(stream, 0xfeu)
#define NAME_ID(stream) RECORD_ID(stream, 0xffu)

enum {
    DEVICE_STORE_ID = 0,
    DEVICE_BOOT_ID = 8,
    DEVICE_HALTED = 16,
    DEVICE_STREAMS = 17,
    DEVICE_KEYS_PER_STREAM = 18,
    DEVICE_RETIRED_STREAMS = 19,
    DEVICE_SIZE = 20
};

enum { RETIRED_FLOOR = 0, RETIRED_NAME_CRC = 16, RETIRED_SIZE = 20 };

/*
 * A finished record has a status and a result. In their place, one that has only started has the CRC of its operation's
 * name and its payload, or 0 and nothing if the operation has no probe.
 */
enum {
    RECORD_KEY = 0,
    RECORD_FINGERPRINT = 16,
    RECORD_SUBMISSION = 24,
    RECORD_FINISHED = 32,
    RECORD_STATUS = 33,
    RECORD_OPERATION = RECORD_STATUS,
    RECORD_CONTENT = 37,
    RECORD_MAX_SIZE = RECORD_CONTENT + (DETENT_MAX_PAYLOAD > DETENT_MAX_RESULT ? DETENT_MAX_PAYLOAD : DETENT_MAX_RESULT)
};

/* ---- Time ---- */

#define NS_PER_MS INT64_C(1000000)
#define NS_PER_SECOND UINT64_C(1000000000)
#define NEVER INT64_MAX

#define LONGEST_HEARTBEAT_MS UINT32_C(3600000)
#define FIRST_REDIAL_LIMIT_MS UINT32_C(1000)
#define LAST_REDIAL_LIMIT_MS UINT32_C(60000)
#define HELLO_WAIT_MS UINT32_C(30000)
#define SILENCE_MARGIN_MS UINT32_C(10000)
#define LASTING_CONNECTION_NS (10000 * NS_PER_MS)

typedef enum { DIAL_WAITING, DIAL_CONNECTING, DIAL_ANNOUNCED, DIAL_GREETED } dial_stage_t;

#define NO_SLOT 0xffu

typedef struct {
    const uint8_t *bytes;
    size_t size;
} span_t;

/* An Execute or an Ask. */
typedef struct {
    detent_sender_t sender;
    int64_t position;
    detent_key_t key;
    uint64_t fingerprint;
    uint64_t submission;
    span_t stream;
    uint8_t key_kind;
    uint8_t question;

    /* The rest is an Execute's. */
    bool is_execute;
    uint16_t opcode;
    span_t payload;
    int64_t base_position;
    int64_t start_by_ns;
    detent_key_t keep;
} request_t;

typedef struct {
    uint8_t bytes[RECORD_MAX_SIZE];
    uint16_t size;
} record_t;

/* ---- Keys, names and ids ---- */

static uint32_t get_u32(const uint8_t *bytes)
{
    return (uint32_t)detent_get_le(bytes, 4);
}

static int64_t get_i64(const uint8_t *bytes)
{
    return (int64_t)detent_get_le(bytes, 8);
}

static void get_key(detent_key_t *key, const uint8_t *bytes)
{
    key->high = detent_get_le(bytes, 8);
    key->low = detent_get_le(bytes + 8, 8);
}

static void put_key(uint8_t *bytes, const detent_key_t *key)
{
    detent_put_le(bytes, 8, key->high);
    detent_put_le(bytes + 8, 8, key->low);
}

static bool is_same_key(const detent_key_t *a, const detent_key_t *b)
{
    return a->high == b->high && a->low == b->low;
}

static bool is_below(const detent_key_t *a, const detent_key_t *b)
{
    return a->high != b->high ? a->high < b->high : a->low < b->low;
}

static span_t text(const char *string)
{
    return (span_t){(const uint8_t *)string, string != NULL ? strlen(string) : 0};
}

static bool is_same_name(span_t a, span_t b)
{
    return a.size == b.size && memcmp(a.bytes, b.bytes, a.size) == 0;
}

static uint32_t name_crc(span_t name)
{
    return detent_crc32c(0, name.bytes, name.size);
}

static uint32_t text_crc(const char *string)
{
    return name_crc(text(string));
}

static bool is_valid_name(span_t name)
{
    for (size_t i = 0; i < name.size; i++) {
        uint8_t c = name.bytes[i];
        bool word = (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_';
        if (!word && (i == 0 || (c != '.' && c != '/' && c != '-'))) {
            return false;
        }
    }
    return name.size >= 1 && name.size <= DETENT_MAX_NAME;
}

static bool is_valid_text(const char *string)
{
    return is_valid_name(text(string));
}

/* Stirs a word into the pool, by the mixing step that the protocol gives for fingerprints. */
static void stir(detent_t *device, uint64_t word)
{
    uint64_t x = (device->entropy ^ word) * UINT64_C(0x9e3779b97f4a7c15);
    x = (x ^ (x >> 32)) * UINT64_C(0xd6e8feb86659fd93);
    device->entropy = x ^ (x >> 29);
}

static uint64_t draw(detent_t *device)
{
    const detent_config_t *config = device->config;
    for (int i = 0; i < 2 && config->random != NULL; i++) {
        stir(device, config->random(config->context));
    }
    stir(device, (uint64_t)device->now_ns + 1);
    return device->entropy;
}

/* Neither 0 nor -1 is an id. */
static uint64_t as_id(uint64_t number)
{
    return number == 0 || number == UINT64_MAX ? 1 : number;
}

/* ---- The clock ---- */

/* The compiler's own routines for this would add 1.3 KB on a processor that cannot divide. */
static uint64_t divide(uint64_t dividend, uint32_t divisor, uint32_t *remainder)
{
    uint64_t rest = 0;
    for (int bit = 0; bit < 64; bit++) {
        rest = rest << 1 | dividend >> 63;
        dividend <<= 1;
        if (rest >= divisor) {
            rest -= divisor;
            dividend |= 1;
        }
    }
    if (remainder != NULL) {
        *remainder = (uint32_t)rest;
    }
    return dividend;
}

static uint32_t tick_mask(const detent_config_t *config)
{
    return config->tick_bits == 0 ? UINT32_MAX : UINT32_MAX >> (32 - config->tick_bits);
}

/* Rounds down, and carries the remainder, so that no rate makes it drift. */
static int64_t read_clock(detent_t *device)
{
    const detent_config_t *config = device->config;
    uint32_t ticks = config->ticks(config->context);
    uint64_t scaled = ((ticks - device->last_ticks) & tick_mask(config)) * NS_PER_SECOND + device->tick_remainder;
    device->last_ticks = ticks;
    device->now_ns += (int64_t)divide(scaled, config->ticks_per_second, &device->tick_remainder);
    return device->now_ns;
}

static int64_t after_ms(const detent_t *device, uint32_t ms)
{
    return device->now_ns + ms * NS_PER_MS;
}

/* The true time may be up to a tick past the reading (R9). */
static bool is_late(detent_t *device, int64_t start_by_ns)
{
    int64_t tick_ns = (int64_t)divide(NS_PER_SECOND, device->config->ticks_per_second, NULL) + 1;
    return read_clock(device) + tick_ns >= start_by_ns;
}

/*
 * ---- Sending ----
 *
 * Every frame fits the buffer. The #error above makes sure of that for answers, and is_valid_config() for the greeting.
 */

static void put(detent_t *device, size_t size, uint32_t value)
{
    detent_put_le(device->out + device->to_send, size, value);
    device->to_send += size;
}

static void put_i64(detent_t *device, int64_t value)
{
    put(device, 4, (uint32_t)value);
    put(device, 4, (uint32_t)((uint64_t)value >> 32));
}

static void put_zeros(detent_t *device, size_t size)
{
    put(device, size, 0);
}

static void put_field(detent_t *device, span_t field)
{
    put(device, LENGTH_SIZE, (uint32_t)field.size);
    if (field.size > 0) {
        memcpy(device->out + device->to_send, field.bytes, field.size);
        device->to_send += field.size;
    }
}

static void begin_message(detent_t *device, message_id_t id, uint32_t block_size)
{
    put(device, 2, block_size);
    put(device, 2, id);
    put(device, 4, SCHEMA);
}

/* With no sender to answer, the envelope is all zero. */
static void begin_frame(detent_t *device, const detent_sender_t *to)
{
    device->to_send = FRAME_BODY;
    begin_message(device, ENVELOPE, ENVELOPE_SIZE);
    if (to == NULL) {
        put_zeros(device, ENVELOPE_SIZE);
        return;
    }
    put_i64(device, to->instance);
    put_i64(device, to->generation);
    put_i64(device, to->boot_id);
    put_i64(device, to->token);
    put_i64(device, read_clock(device));
}

/* The magic, the version, and the check of the length. */
static uint32_t frame_magic(uint32_t length)
{
    uint32_t check = 0xffu ^ 0x01u ^ length ^ (length >> 8) ^ (length >> 16) ^ (length >> 24);
    return UINT32_C(0x017444) | (check << 24);
}

static void send_frame(detent_t *device)
{
    size_t length = device->to_send - FRAME_BODY;
    detent_put_le(device->out + FRAME_MAGIC, 4, frame_magic((uint32_t)length));
    detent_put_le(device->out + FRAME_LENGTH, 4, length);
    detent_put_le(device->out + FRAME_CRC, 4, detent_crc32c(0, device->out + FRAME_BODY, length));
    device->config->send(device->config->context, device->out, device->to_send);
}

static void send_unwelcome(detent_t *device, const detent_sender_t *to)
{
    begin_frame(device, to);
    begin_message(device, UNWELCOME, 0);
    send_frame(device);
}

static bool is_running(const detent_stream_t *stream)
{
    return stream->job.verdict == RUNNING;
}

/* Says how far the stream has got (R6). An earlier owner is told nothing that could make it send again. */
static void put_progress(detent_t *device, const detent_stream_t *stream, int64_t token)
{
    int64_t taken = 0;
    int64_t answered = 0;
    if (stream != NULL && token < stream->token) {
        taken = INT64_MAX;
    } else if (stream != NULL) {
        taken = stream->taken;
        answered = !is_running(stream) ? taken : stream->job.token == token ? stream->job.position - 1 : 0;
    }
    put_i64(device, taken);
    put_i64(device, answered);
}

/* `call` brings the status and result, if there are any. The stream is NULL if the device does not have it. */
static void send_answer(detent_t *device, const detent_stream_t *stream, const detent_sender_t *to, verdict_t verdict,
                        unsigned flags, const detent_call_t *call)
{
    begin_frame(device, to);
    begin_message(device, ANSWER, ANSWER_SIZE);
    put_i64(device, to->request_id);
    put_progress(device, stream, to->token);
    put(device, 4, to->tag);
    put(device, 4, call != NULL && (verdict == DONE || verdict == REJECTED) ? (uint32_t)call->status : 0);
    put(device, 1, verdict);
    put(device, 1, flags);
    put_field(device, call != NULL && verdict == DONE ? (span_t){call->result, call->result_size} : text(NULL));
    send_frame(device);
}

static void send_verdict(detent_t *device, const detent_stream_t *stream, const request_t *request, verdict_t verdict)
{
    send_answer(device, stream, &request->sender, verdict, 0, NULL);
}

static void send_job_answer(detent_t *device, const detent_stream_t *stream, unsigned flags)
{
    const detent_job_t *job = &stream->job;
    send_answer(device, stream, &job->asker, (verdict_t)job->verdict, flags | (job->duplicate ? FLAG_DUPLICATE : 0u),
                &job->call);
}

/*
 * ---- Storing ----
 *
 * RAM changes only after a write has succeeded. A write that failed may still turn up after a restart, until a later
 * one succeeds: the store is then "stale". That later write is always the device's own entry, so that no record is ever
 * stored under a store id, or after a halt, that is not.
 */

static bool try_write(detent_t *device, const detent_change_t *changes, uint16_t count)
{
    detent_error_t error = detent_store_write(&device->store, changes, count);
    device->store_is_stale = error != DETENT_OK;
    if (error != DETENT_OK) {
        device->store_error = error;
        return false;
    }
    device->unsure_stream = NULL;
    return true;
}

static bool store_device(detent_t *device, bool halted)
{
    uint8_t entry[DEVICE_SIZE];
    detent_put_le(entry + DEVICE_STORE_ID, 8, device->store_id);
    detent_put_le(entry + DEVICE_BOOT_ID, 8, device->boot_id);
    entry[DEVICE_HALTED] = halted;
    entry[DEVICE_STREAMS] = DETENT_STREAMS;
    entry[DEVICE_KEYS_PER_STREAM] = DETENT_KEYS_PER_STREAM;
    entry[DEVICE_RETIRED_STREAMS] = DETENT_RETIRED_STREAMS;
    return try_write(device, &(detent_change_t){entry, DEVICE_ID, DEVICE_SIZE}, 1);
}

static bool freshen_store(detent_t *device)
{
    return !device->store_is_stale || store_device(device, device->halted);
}

static bool store_changes(detent_t *device, const detent_change_t *changes, uint16_t count)
{
    return freshen_store(device) && try_write(device, changes, count);
}

/* Returns the entry's size, 0 if there is none, or an error. */
static int32_t load(detent_t *device, uint16_t id, void *bytes, size_t capacity)
{
    int32_t size = detent_store_read(&device->store, id, bytes, capacity);
    if (size < 0) {
        device->store_error = (detent_error_t)size;
    }
    return size;
}

/* ---- Records ---- */

static bool is_expired(const detent_stream_t *stream, const detent_key_t *key)
{
    return stream->has_floor && !is_below(&stream->floor, key);
}

static void raise_floor(detent_stream_t *stream, const detent_key_t *key)
{
    if (!is_expired(stream, key)) {
        stream->floor = *key;
        stream->has_floor = true;
    }
}

static uint8_t slot_of(const detent_stream_t *stream, const detent_key_t *key)
{
    for (uint8_t slot = 0; slot < DETENT_KEYS_PER_STREAM; slot++) {
        if (stream->has_key[slot] && is_same_key(&stream->keys[slot], key)) {
            return slot;
        }
    }
    return NO_SLOT;
}

/* A free slot, or else the one with the lowest key if the host no longer needs that (R8). */
static uint8_t slot_for_new_key(const detent_stream_t *stream, const detent_key_t *keep)
{
    uint8_t lowest = 0;
    for (uint8_t slot = 0; slot < DETENT_KEYS_PER_STREAM; slot++) {
        if (!stream->has_key[slot]) {
            return slot;
        }
        lowest = is_below(&stream->keys[slot], &stream->keys[lowest]) ? slot : lowest;
    }
    return is_below(&stream->keys[lowest], keep) ? lowest : NO_SLOT;
}

static bool load_record(detent_t *device, const detent_stream_t *stream, uint8_t slot, record_t *record)
{
    int32_t size = load(device, RECORD_ID(stream, slot), record->bytes, sizeof record->bytes);
    record->size = size >= RECORD_CONTENT ? (uint16_t)size : 0;
    return record->size > 0;
}

static bool is_finished(const record_t *record)
{
    return record->bytes[RECORD_FINISHED] != 0;
}

static span_t content_of(const record_t *record)
{
    return (span_t){record->bytes + RECORD_CONTENT, (size_t)record->size - RECORD_CONTENT};
}

static void set_progress(record_t *record, bool finished, uint32_t status_or_operation, span_t content)
{
    record->bytes[RECORD_FINISHED] = finished;
    detent_put_le(record->bytes + RECORD_STATUS, 4, status_or_operation);
    if (content.size > 0) {
        memcpy(record->bytes + RECORD_CONTENT, content.bytes, content.size);
    }
    record->size = (uint16_t)(RECORD_CONTENT + content.size);
}

static void set_finished(record_t *record, const detent_call_t *call)
{
    set_progress(record, true, (uint32_t)call->status, (span_t){call->result, call->result_size});
}

static void begin_record(record_t *record, const detent_job_t *job)
{
    record->size = RECORD_CONTENT;
    put_key(record->bytes + RECORD_KEY, &job->call.key);
    detent_put_le(record->bytes + RECORD_FINGERPRINT, 8, job->fingerprint);
    detent_put_le(record->bytes + RECORD_SUBMISSION, 8, job->submission);
}

/*
 * One transaction has the record and all that must not be parted from it (R7): the floor if it evicts another key, the
 * stream's name if it is the first, and `state` unless that is NULL.
 */
static bool store_record(detent_t *device, detent_stream_t *stream, uint8_t slot, const record_t *record,
                         const uint8_t *state)
{
    detent_key_t key;
    get_key(&key, record->bytes + RECORD_KEY);
    const detent_key_t *old = &stream->keys[slot];
    bool raises_floor = stream->has_key[slot] && !is_same_key(old, &key) && !is_expired(stream, old);

    uint8_t floor[KEY_SIZE];
    put_key(floor, raises_floor ? old : &stream->floor);
    detent_change_t changes[4] = {{record->bytes, RECORD_ID(stream, slot), record->size}};
    uint16_t count = 1;
    if (raises_floor || (stream->has_floor && !stream->is_stored)) {
        changes[count++] = (detent_change_t){floor, FLOOR_ID(stream), KEY_SIZE};
    }
    if (!stream->is_stored) {
        changes[count++] = (detent_change_t){stream->name, NAME_ID(stream), (uint16_t)strlen(stream->name)};
    }
    if (state != NULL) {
        changes[count++] = (detent_change_t){state, STATE_ID, DETENT_STATE_SIZE};
    }
    if (!store_changes(device, changes, count)) {
        return false;
    }
    if (raises_floor) {
        raise_floor(stream, old);
    }
    stream->is_stored = true;
    stream->has_key[slot] = true;
    stream->keys[slot] = key;
    return true;
}

/* The floor has an entry of its own, and so stays. */
static bool erase_record(detent_t *device, detent_stream_t *stream, uint8_t slot)
{
    bool erased = store_changes(device, &(detent_change_t){NULL, RECORD_ID(stream, slot), 0}, 1);
    stream->has_key[slot] = !erased;
    return erased;
}

/* ---- Calling handlers and probes ---- */

static void begin_call(const detent_t *device, const detent_stream_t *stream, detent_call_t *call,
                       const detent_key_t *key)
{
    memset(call, 0, sizeof *call);
    call->context = device->config->context;
    call->stream = stream->name;
    call->key = *key;
}

/* A result that overstates its size must not take other memory with it. */
static void limit_result(detent_call_t *call)
{
    call->result_size = call->result_size < DETENT_MAX_RESULT ? call->result_size : DETENT_MAX_RESULT;
}

/* The handler works on a copy of the state, which is left in `state`. */
static detent_outcome_t invoke(const detent_t *device, detent_handler_t handler, detent_call_t *call, span_t payload,
                               uint8_t *state)
{
    memcpy(state, device->state, DETENT_STATE_SIZE);
    call->payload = payload.bytes;
    call->payload_size = payload.size;
    call->state = state;
    detent_outcome_t outcome = handler(call);
    call->payload = NULL;
    call->payload_size = 0;
    call->state = NULL;
    limit_result(call);
    return outcome;
}

/* Operations are found by name, because an update may have moved or dropped them since the record was stored. */
static detent_outcome_t probe(const detent_t *device, const record_t *record, detent_call_t *call)
{
    uint32_t crc = get_u32(record->bytes + RECORD_OPERATION);
    for (size_t i = 0; i < device->config->operation_count; i++) {
        const detent_operation_t *operation = &device->config->operations[i];
        if (operation->probe != NULL && text_crc(operation->name) == crc) {
            uint8_t state[DETENT_STATE_SIZE];
            return invoke(device, operation->probe, call, content_of(record), state);
        }
    }
    return DETENT_UNKNOWN;
}

/*
 * Says what became of a record whose command is not running: DONE with `call` filled in, IN_DOUBT, or NO_RECORD once it
 * has been erased. An operator's word that it did not run counts only if the probe cannot tell (R10).
 */
static verdict_t settle(detent_t *device, detent_stream_t *stream, uint8_t slot, record_t *record, detent_call_t *call,
                        bool operator_says_not_run)
{
    begin_call(device, stream, call, &stream->keys[slot]);
    if (is_finished(record)) {
        call->status = (int32_t)get_u32(record->bytes + RECORD_STATUS);
        call->result_size = content_of(record).size;
        limit_result(call);
        memcpy(call->result, content_of(record).bytes, call->result_size);
        return DONE;
    }
    detent_outcome_t found = probe(device, record, call);
    if (found == DETENT_EXECUTED) {
        set_finished(record, call);
        (void)store_record(device, stream, slot, record, NULL);
        return DONE;
    }
    bool not_run = found == DETENT_NOT_EXECUTED || operator_says_not_run;
    return not_run && erase_record(device, stream, slot) ? NO_RECORD : IN_DOUBT;
}

/* ---- Running a command ---- */

/*
 * Brings the record of a command that has started up to date, and returns its verdict. If that write fails, the verdict
 * is still true, and the record that stays behind keeps the key from running again.
 */
static verdict_t record_outcome(detent_t *device, detent_stream_t *stream, detent_outcome_t outcome)
{
    detent_job_t *job = &stream->job;
    verdict_t verdict = outcome == DETENT_EXECUTED ? DONE : outcome == DETENT_NOT_EXECUTED ? REJECTED : IN_DOUBT;
    if (job->slot == NO_SLOT) {
        return verdict;
    }
    record_t record;
    if (verdict == DONE) {
        begin_record(&record, job);
        set_finished(&record, &job->call);
        (void)store_record(device, stream, job->slot, &record, NULL);
    } else if (verdict == REJECTED) {
        (void)erase_record(device, stream, job->slot);
    } else if (load_record(device, stream, job->slot, &record)) {
        verdict = settle(device, stream, job->slot, &record, &job->call, false);
    }
    return verdict == NO_RECORD ? REJECTED : verdict;
}

/* Store, look at the clock, act: in that order and no other (R7, R9). */
static verdict_t run_guarded(detent_t *device, detent_stream_t *stream, const request_t *request)
{
    detent_job_t *job = &stream->job;
    if (job->slot != NO_SLOT) {
        record_t record;
        bool has_probe = job->operation->probe != NULL;
        begin_record(&record, job);
        set_progress(&record, false, has_probe ? text_crc(job->operation->name) : 0,
                     has_probe ? request->payload : text(NULL));
        if (!store_record(device, stream, job->slot, &record, NULL)) {
            return STORE_UNAVAILABLE;
        }
        if (is_late(device, request->start_by_ns)) {
            (void)erase_record(device, stream, job->slot);
            return LATE;
        }
    }
    uint8_t state[DETENT_STATE_SIZE];
    detent_outcome_t outcome = invoke(device, job->operation->run, &job->call, request->payload, state);
    return outcome == DETENT_RUNNING ? RUNNING : record_outcome(device, stream, outcome);
}

/* Here the write is the effect, so one that fails leaves the key in doubt for as long as the store is stale. */
static verdict_t run_atomic(detent_t *device, detent_stream_t *stream, const request_t *request)
{
    detent_job_t *job = &stream->job;
    uint8_t state[DETENT_STATE_SIZE];
    if (invoke(device, job->operation->run, &job->call, request->payload, state) != DETENT_EXECUTED) {
        return REJECTED;
    }
    record_t record;
    begin_record(&record, job);
    set_finished(&record, &job->call);
    if (!store_record(device, stream, job->slot, &record, state)) {
        device->unsure_stream = stream;
        device->unsure_key = job->call.key;
        return IN_DOUBT;
    }
    memcpy(device->state, state, DETENT_STATE_SIZE);
    return DONE;
}

/* What stands against a command that is next in its stream and has no record. */
static verdict_t find_refusal(detent_t *device, const detent_stream_t *stream, const request_t *request, uint8_t slot)
{
    if (request->opcode >= device->config->operation_count) {
        return UNKNOWN_OPERATION;
    }
    detent_commit_t commit = device->config->operations[request->opcode].commit;
    bool keyed = request->key_kind != 0;
    if (!keyed && (commit == DETENT_ATOMIC || commit == DETENT_GUARDED)) {
        return KEY_REQUIRED;
    }
    if (request->payload.size > DETENT_MAX_PAYLOAD) {
        return TOO_LARGE;
    }
    if (device->halted && commit != DETENT_READ) {
        return HALTED;
    }
    if (is_running(stream)) {
        return QUEUE_FULL;
    }
    if (keyed && slot == NO_SLOT) {
        return RECORDS_FULL;
    }
    if (keyed && !freshen_store(device)) {
        return STORE_UNAVAILABLE;
    }
    return is_late(device, request->start_by_ns) ? LATE : NO_VERDICT;
}

static void execute(detent_t *device, detent_stream_t *stream, const request_t *request)
{
    uint8_t slot = request->key_kind != 0 ? slot_for_new_key(stream, &request->keep) : NO_SLOT;
    verdict_t refusal = find_refusal(device, stream, request, slot);
    if (refusal != NO_VERDICT) {
        send_verdict(device, stream, request, refusal);
        return;
    }
    detent_job_t *job = &stream->job;
    begin_call(device, stream, &job->call, &request->key);
    job->asker = request->sender;
    job->token = request->sender.token;
    job->position = request->position;
    job->fingerprint = request->fingerprint;
    job->submission = request->submission;
    job->operation = &device->config->operations[request->opcode];
    job->slot = slot;
    job->duplicate = false;
    job->verdict = (uint8_t)(job->operation->commit == DETENT_ATOMIC ? run_atomic(device, stream, request)
                                                                     : run_guarded(device, stream, request));
    if (!is_running(stream)) {
        send_job_answer(device, stream, 0);
    }
}

void detent_finish(detent_t *device, detent_call_t *call, detent_outcome_t outcome)
{
    for (size_t i = 0; i < DETENT_STREAMS; i++) {
        detent_stream_t *stream = &device->streams[i];
        if (call == &stream->job.call && is_running(stream)) {
            limit_result(call);
            stream->job.verdict = (uint8_t)record_outcome(device, stream, outcome);
            send_job_answer(device, stream, 0);
        }
    }
}

/* ---- Answering from what is known ---- */

/* A command that is running sends its last answer to whoever asked about it last. */
static void answer_for_job(detent_t *device, detent_stream_t *stream, const request_t *request)
{
    detent_job_t *job = &stream->job;
    job->asker = request->sender;
    job->duplicate = request->submission != job->submission;
    if (is_running(stream) && request->question == CANCEL) {
        job->call.stop_requested = true;
    }
    send_job_answer(device, stream, is_running(stream) ? 0u : FLAG_REPEATED);
}

/* Returns false if a probe or an operator has erased the record, so that nothing has been answered. */
static bool answer_for_record(detent_t *device, detent_stream_t *stream, const request_t *request, uint8_t slot)
{
    record_t record;
    if (!load_record(device, stream, slot, &record)) {
        send_verdict(device, stream, request, IN_DOUBT);
    } else if (detent_get_le(record.bytes + RECORD_FINGERPRINT, 8) != request->fingerprint) {
        send_verdict(device, stream, request, CONFLICT);
    } else if (is_running(stream) && stream->job.slot == slot) {
        answer_for_job(device, stream, request);
    } else {
        detent_call_t call;
        verdict_t verdict = settle(device, stream, slot, &record, &call, request->question == RESOLVE);
        if (verdict == NO_RECORD) {
            return false;
        }
        bool duplicate = detent_get_le(record.bytes + RECORD_SUBMISSION, 8) != request->submission;
        send_answer(device, stream, &request->sender, verdict, FLAG_REPEATED | (duplicate ? FLAG_DUPLICATE : 0u),
                    &call);
    }
    return true;
}

/* The record or the floor answers before any refusal (R3). Returns false if the key is free to run. */
static bool answer_for_key(detent_t *device, detent_stream_t *stream, const request_t *request)
{
    if (device->unsure_stream == stream && is_same_key(&device->unsure_key, &request->key) && !freshen_store(device)) {
        send_verdict(device, stream, request, IN_DOUBT);
        return true;
    }
    uint8_t slot = slot_of(stream, &request->key);
    if (slot != NO_SLOT && answer_for_record(device, stream, request, slot)) {
        return true;
    }
    if (is_expired(stream, &request->key)) {
        send_verdict(device, stream, request, EXPIRED);
        return true;
    }
    return false;
}

/* ---- Streams ---- */

/* An empty name finds a free stream. */
static detent_stream_t *find_stream(detent_t *device, span_t name)
{
    for (size_t i = 0; i < DETENT_STREAMS; i++) {
        if (is_same_name(text(device->streams[i].name), name)) {
            return &device->streams[i];
        }
    }
    return NULL;
}

/* What is left of a retired stream. Two names with one CRC share it, which can only refuse more keys. */
typedef struct {
    uint8_t slot; /* Its own if it was found, or else a free one, or else NO_SLOT. */
    bool found;
    detent_key_t floor;
} retired_t;

/* Returns false if the store cannot be read. */
static bool find_retired(detent_t *device, span_t name, retired_t *retired)
{
    retired->slot = NO_SLOT;
    retired->found = false;
    for (uint8_t slot = 0; slot < DETENT_RETIRED_STREAMS && !retired->found; slot++) {
        uint8_t entry[RETIRED_SIZE];
        int32_t size = load(device, RETIRED_ID(slot), entry, sizeof entry);
        if (size < 0) {
            return false;
        }
        retired->found = size > 0 && get_u32(entry + RETIRED_NAME_CRC) == name_crc(name);
        if (retired->found) {
            get_key(&retired->floor, entry + RETIRED_FLOOR);
        }
        if (retired->found || size == 0) {
            retired->slot = slot;
        }
    }
    return true;
}

/*
 * Even a question takes a stream, because its answer must fence the requests before it. The stream is stored only with
 * its first record. Returns NULL if the request has been answered or dropped.
 */
static detent_stream_t *add_stream(detent_t *device, const request_t *request)
{
    retired_t retired;
    if (!find_retired(device, request->stream, &retired)) {
        return NULL;
    }
    detent_stream_t *stream = find_stream(device, text(""));
    if (stream == NULL) {
        /* STREAMS_FULL would promise that the key has not run (R14). */
        bool expired = request->key_kind != 0 && retired.found && !is_below(&retired.floor, &request->key);
        send_verdict(device, NULL, request, expired ? EXPIRED : STREAMS_FULL);
        return NULL;
    }
    memcpy(stream->name, request->stream.bytes, request->stream.size);
    if (retired.found) {
        raise_floor(stream, &retired.floor);
    }
    return stream;
}

static void clear_stream(detent_t *device, uint8_t index)
{
    memset(&device->streams[index], 0, sizeof device->streams[index]);
    device->streams[index].index = index;
}

static void end_all_tokens(detent_t *device)
{
    device->fence_token = device->last_token + 1;
    device->fence_request_id = 0;
}

/* A power cut may come between any two steps: the floor covers every record before the first one goes (R14). */
static verdict_t retire_entries(detent_t *device, detent_stream_t *stream)
{
    bool is_scratch = memcmp(stream->name, SCRATCH_PREFIX, sizeof SCRATCH_PREFIX - 1) == 0;
    retired_t retired;
    if (!find_retired(device, text(stream->name), &retired)) {
        return STORE_UNAVAILABLE;
    }
    if (retired.slot == NO_SLOT && !is_scratch) {
        return RECORDS_FULL;
    }

    detent_key_t top = stream->floor;
    if (retired.found && is_below(&top, &retired.floor)) {
        top = retired.floor;
    }
    for (size_t slot = 0; slot < DETENT_KEYS_PER_STREAM; slot++) {
        if (stream->has_key[slot] && is_below(&top, &stream->keys[slot])) {
            top = stream->keys[slot];
        }
    }
    uint8_t entry[RETIRED_SIZE];
    put_key(entry + RETIRED_FLOOR, &top);
    detent_put_le(entry + RETIRED_NAME_CRC, 4, text_crc(stream->name));
    if (!store_changes(device, &(detent_change_t){entry + RETIRED_FLOOR, FLOOR_ID(stream), KEY_SIZE}, 1)) {
        return STORE_UNAVAILABLE;
    }
    raise_floor(stream, &top);

    for (uint8_t slot = 0; slot < DETENT_KEYS_PER_STREAM; slot++) {
        if (stream->has_key[slot] && !erase_record(device, stream, slot)) {
            return STORE_UNAVAILABLE;
        }
    }
    const detent_change_t last[] = {
        {NULL, NAME_ID(stream), 0}, {NULL, FLOOR_ID(stream), 0}, {entry, RETIRED_ID(retired.slot), RETIRED_SIZE}};
    return store_changes(device, last, is_scratch ? 2 : 3) ? DONE : STORE_UNAVAILABLE;
}

static bool has_had_keys(const detent_stream_t *stream)
{
    bool has_keys = stream->has_floor;
    for (size_t slot = 0; slot < DETENT_KEYS_PER_STREAM; slot++) {
        has_keys = has_keys || stream->has_key[slot];
    }
    return has_keys;
}

static verdict_t retire(detent_t *device, detent_stream_t *stream)
{
    if (is_running(stream)) {
        return QUEUE_FULL;
    }
    if (device->unsure_stream == stream && !freshen_store(device)) {
        return STORE_UNAVAILABLE;
    }
    if (!stream->is_stored) {
        return DONE;
    }
    if (has_had_keys(stream)) {
        return retire_entries(device, stream);
    }
    return store_changes(device, &(detent_change_t){NULL, NAME_ID(stream), 0}, 1) ? DONE : STORE_UNAVAILABLE;
}

/* ---- Requests ---- */

static bool is_fenced(const detent_t *device, const detent_sender_t *from)
{
    return from->token == device->fence_token && from->request_id <= device->fence_request_id;
}

/* Lets a request pass only if it is above all that the stream has seen (R2). */
static bool pass_fence(detent_t *device, detent_stream_t *stream, const request_t *request)
{
    const detent_sender_t *from = &request->sender;
    if (from->token < stream->token) {
        if (from->instance != stream->instance) {
            send_verdict(device, stream, request, NOT_OWNER);
        }
        return false;
    }
    if (from->token > stream->token) {
        stream->token = from->token;
        stream->instance = from->instance;
        stream->taken = 0;
    } else if (from->request_id <= stream->last_request_id) {
        return false;
    }
    stream->last_request_id = from->request_id;
    return true;
}

/* Takes a position if it is next, or if the host has given up on all that were missed (R6). */
static bool take_position(detent_stream_t *stream, const request_t *request)
{
    int64_t position = request->position;
    bool in_order = position > stream->taken && (position - 1 == stream->taken || position <= request->base_position);
    if (in_order) {
        stream->taken = position;
    }
    return in_order;
}

/* The stream's fence goes with it, so no request of before may be admitted afterwards (R14). */
static void on_retire(detent_t *device, detent_stream_t *stream, const request_t *request)
{
    if (stream == NULL) {
        send_verdict(device, NULL, request, NO_RECORD);
    } else if (pass_fence(device, stream, request)) {
        verdict_t verdict = retire(device, stream);
        send_verdict(device, stream, request, verdict);
        if (verdict == DONE) {
            clear_stream(device, stream->index);
            end_all_tokens(device);
        }
    }
}

static void on_request(detent_t *device, const request_t *request)
{
    if (is_fenced(device, &request->sender) || !is_valid_name(request->stream) || request->key_kind > LAST_KEY_KIND) {
        return;
    }
    detent_stream_t *stream = find_stream(device, request->stream);
    if (request->question == RETIRE) {
        on_retire(device, stream, request);
        return;
    }
    if (stream == NULL) {
        stream = add_stream(device, request);
    }
    if (stream == NULL || !pass_fence(device, stream, request)) {
        return;
    }
    bool in_order = request->is_execute && take_position(stream, request);
    if (request->key_kind != 0 && answer_for_key(device, stream, request)) {
        return;
    }
    const detent_job_t *job = &stream->job;
    if (in_order) {
        execute(device, stream, request);
    } else if (!request->is_execute && job->slot == NO_SLOT && job->token == request->sender.token &&
               job->position == request->position) {
        /* A command without a key is known only by its position, and only until the next one. */
        answer_for_job(device, stream, request);
    } else {
        send_verdict(device, stream, request, NO_RECORD);
    }
}

/* ---- Halts ---- */

/* The hardware is made safe first, and stays halted whatever becomes of the write. */
void detent_set_halted(detent_t *device, bool halted)
{
    const detent_config_t *config = device->config;
    bool needs_write = halted != device->halted || device->store_is_stale;
    if (halted) {
        device->halted = true;
        if (config->on_halt != NULL) {
            config->on_halt(config->context);
        }
        for (size_t i = 0; i < DETENT_STREAMS; i++) {
            detent_job_t *job = &device->streams[i].job;
            if (is_running(&device->streams[i]) && job->operation->commit != DETENT_READ) {
                job->call.stop_requested = true;
            }
        }
    }
    if (needs_write && store_device(device, halted)) {
        device->halted = halted;
    }
}

static void on_control(detent_t *device, const detent_sender_t *from, uint8_t signal)
{
    if (signal == HALT || signal == RESUME) {
        if (is_fenced(device, from)) {
            return;
        }
        device->fence_token = from->token;
        device->fence_request_id = from->request_id;
        detent_set_halted(device, signal == HALT);
    }
    begin_frame(device, from);
    begin_message(device, CONTROL_ANSWER, CONTROL_ANSWER_SIZE);
    put_i64(device, from->request_id);
    put(device, 1, device->halted);
    send_frame(device);
}

/* ---- Greetings ---- */

/*
 * The ids wait for the first Hello, whose nonce is all the randomness that some boards get. A boot id is a random step
 * above the stored one, so it does not repeat even if that Hello does (R4).
 */
static void choose_ids(detent_t *device, const detent_sender_t *from, int64_t nonce)
{
    stir(device, (uint64_t)nonce);
    stir(device, (uint64_t)from->instance);
    if (device->store_id == 0) {
        device->store_id = as_id(draw(device));
        device->boot_id = draw(device);
    }
    device->boot_id = as_id(device->boot_id + 1 + (draw(device) & UINT32_MAX));
    device->greeted = true;
    (void)store_device(device, device->halted);
}

/* Returns false for a host that has been deposed (R13). */
static bool admit_term(detent_t *device, int64_t journal_id, int64_t term)
{
    if (term <= 0) {
        return true;
    }
    if (journal_id == device->term_journal_id && term < device->term) {
        return false;
    }
    if (journal_id == device->term_journal_id && term > device->term) {
        end_all_tokens(device);
    }
    device->term_journal_id = journal_id;
    device->term = term;
    return true;
}

static void put_offer(detent_t *device, size_t opcode)
{
    const detent_operation_t *operation = &device->config->operations[opcode];
    detent_commit_t commit = operation->commit;
    begin_message(device, OFFER, OFFER_SIZE);
    put(device, 2, (uint32_t)opcode);
    put(device, 1, commit == DETENT_READ ? EFFECT_READ : commit == DETENT_REPEATABLE ? EFFECT_REPEATABLE : EFFECT_ONCE);
    put(device, 1, device->config->volatile_store ? RECORDS_VOLATILE : RECORDS_DURABLE);
    put_field(device, text(operation->name));
}

static void send_welcome(detent_t *device, const detent_sender_t *to, int64_t nonce, bool introduces)
{
    const detent_config_t *config = device->config;
    begin_frame(device, to);
    for (size_t opcode = 0; opcode < config->operation_count; opcode++) {
        put_offer(device, opcode);
    }
    if (introduces) {
        begin_message(device, INTRODUCTION, INTRODUCTION_SIZE);
        put_zeros(device, INTRODUCTION_SIZE);
        put_field(device, text(config->identity));
    }
    begin_message(device, WELCOME, WELCOME_SIZE);
    put_i64(device, nonce);
    put_i64(device, (int64_t)device->store_id);
    put(device, 4, DETENT_MAX_PAYLOAD);
    put(device, 4, 1); /* queueDepth */
    put(device, 4, DETENT_KEYS_PER_STREAM);
    put(device, 4, DETENT_MAX_FRAME);
    put(device, 1, ABLE_TO_CANCEL | ABLE_TO_RETIRE);
    put(device, 4, config->heartbeat_ms);
    send_frame(device);
}

/* A Hello's block may end after any field. */
static int64_t hello_field(span_t block, size_t offset)
{
    return offset + 8 <= block.size ? get_i64(block.bytes + offset) : 0;
}

static bool on_hello(detent_t *device, const detent_sender_t *from, span_t block)
{
    int64_t nonce = hello_field(block, HELLO_NONCE);
    int64_t journal_id = hello_field(block, HELLO_JOURNAL_ID);
    if (!admit_term(device, journal_id, hello_field(block, HELLO_TERM))) {
        send_unwelcome(device, from);
        return false;
    }
    if (!device->greeted) {
        choose_ids(device, from, nonce);
    }
    if (device->dial_stage == DIAL_ANNOUNCED) {
        device->dial_stage = DIAL_GREETED;
    }
    detent_sender_t welcomed = *from;
    welcomed.boot_id = (int64_t)device->boot_id;
    welcomed.token = ++device->last_token;
    send_welcome(device, &welcomed, nonce, journal_id != 0 && device->config->identity != NULL);
    return true;
}

/* Whether the token is a good one of this boot (R1). If not, its host is told. */
static bool admit(detent_t *device, const detent_sender_t *from)
{
    if (from->boot_id != (int64_t)device->boot_id || from->token < device->fence_token ||
        from->token > device->last_token) {
        send_unwelcome(device, from);
        return false;
    }
    device->silence_due_ns = after_ms(device, device->config->silence_ms);
    return true;
}

/* ---- Reading frames ---- */

/* Moves the first `size` bytes of `rest` to `piece`, or returns false if there are fewer. */
static bool take(span_t *rest, uint32_t size, span_t *piece)
{
    if (size > rest->size) {
        return false;
    }
    *piece = (span_t){rest->bytes, (size_t)size};
    *rest = (span_t){rest->bytes + size, rest->size - (size_t)size};
    return true;
}

static bool take_field(span_t *rest, span_t *field)
{
    span_t length;
    return take(rest, LENGTH_SIZE, &length) && take(rest, (uint32_t)detent_get_le(length.bytes, LENGTH_SIZE), field);
}

/* Returns the message's id, or 0 if there is no whole message of this schema. */
static unsigned take_block(span_t *rest, span_t *block)
{
    span_t header;
    bool whole = take(rest, HEADER_SIZE, &header) && detent_get_le(header.bytes + HEADER_SCHEMA, 2) == SCHEMA &&
                 take(rest, (uint32_t)detent_get_le(header.bytes + HEADER_BLOCK_SIZE, 2), block);
    return whole ? (unsigned)detent_get_le(header.bytes + HEADER_ID, 2) : 0;
}

static bool decode_execute(request_t *request, span_t block, span_t *rest)
{
    if (block.size < EXECUTE_SIZE || !take_field(rest, &request->stream) || !take_field(rest, &request->payload)) {
        return false;
    }
    const uint8_t *at = block.bytes;
    request->is_execute = true;
    request->sender.request_id = get_i64(at + EXECUTE_REQUEST_ID);
    request->position = get_i64(at + EXECUTE_POSITION);
    request->base_position = get_i64(at + EXECUTE_BASE_POSITION);
    request->fingerprint = detent_get_le(at + EXECUTE_FINGERPRINT, 8);
    request->submission = detent_get_le(at + EXECUTE_SUBMISSION, 8);
    request->start_by_ns = get_i64(at + EXECUTE_START_BY_NS);
    request->sender.tag = get_u32(at + EXECUTE_TAG);
    request->opcode = (uint16_t)detent_get_le(at + EXECUTE_OPCODE, 2);
    request->key_kind = at[EXECUTE_KEY_KIND];
    request->question = QUERY;
    get_key(&request->keep, at + EXECUTE_KEEP);
    if (request->key_kind != 0) {
        get_key(&request->key, at + EXECUTE_KEY);
    }
    return true;
}

static bool decode_ask(request_t *request, span_t block, span_t *rest)
{
    if (block.size < ASK_SIZE || !take_field(rest, &request->stream)) {
        return false;
    }
    const uint8_t *at = block.bytes;
    request->sender.request_id = get_i64(at + ASK_REQUEST_ID);
    request->position = get_i64(at + ASK_POSITION);
    request->fingerprint = detent_get_le(at + ASK_FINGERPRINT, 8);
    request->submission = detent_get_le(at + ASK_SUBMISSION, 8);
    request->sender.tag = get_u32(at + ASK_TAG);
    request->key_kind = at[ASK_KEY_KIND];
    request->question = at[ASK_QUESTION];
    get_key(&request->key, at + ASK_KEY);
    return true;
}

/* Handles the next message, and returns whether to read on. A frame of answers is our own echo, and ends here too. */
static bool on_message(detent_t *device, const uint8_t *envelope, span_t *rest)
{
    request_t request = {.sender = {.instance = get_i64(envelope + ENVELOPE_INSTANCE),
                                    .generation = get_i64(envelope + ENVELOPE_GENERATION),
                                    .boot_id = get_i64(envelope + ENVELOPE_BOOT_ID),
                                    .token = get_i64(envelope + ENVELOPE_TOKEN)}};
    span_t block;
    unsigned id = take_block(rest, &block);
    if (id == HELLO && block.size >= HELLO_JOURNAL_ID) {
        return on_hello(device, &request.sender, block);
    }
    if (id == CONTROL && block.size >= CONTROL_SIZE && admit(device, &request.sender)) {
        request.sender.request_id = get_i64(block.bytes + CONTROL_REQUEST_ID);
        on_control(device, &request.sender, block.bytes[CONTROL_SIGNAL]);
        return true;
    }
    bool decoded =
        (id == EXECUTE && decode_execute(&request, block, rest)) || (id == ASK && decode_ask(&request, block, rest));
    if (decoded && admit(device, &request.sender)) {
        on_request(device, &request);
        return true;
    }
    return false;
}

/* The size of the frame that this header begins, or 0 if it begins none that the device takes. */
static size_t frame_size(const uint8_t *header)
{
    uint32_t length = get_u32(header + FRAME_LENGTH);
    bool plausible = length <= DETENT_MAX_FRAME - FRAME_BODY && get_u32(header + FRAME_MAGIC) == frame_magic(length);
    return plausible ? FRAME_BODY + (size_t)length : 0;
}

/* Returns false if the frame is damaged. */
static bool on_frame(detent_t *device, const uint8_t *frame, size_t size)
{
    span_t rest = {frame + FRAME_BODY, size - FRAME_BODY};
    if (get_u32(frame + FRAME_CRC) != detent_crc32c(0, rest.bytes, rest.size)) {
        return false;
    }
    (void)read_clock(device);
    span_t envelope;
    bool more = take_block(&rest, &envelope) == ENVELOPE && envelope.size >= ENVELOPE_SIZE;
    while (more) {
        more = on_message(device, envelope.bytes, &rest);
    }
    if (device->dial_stage == DIAL_GREETED) {
        device->dial_due_ns = after_ms(device, 2 * device->config->heartbeat_ms + SILENCE_MARGIN_MS);
    }
    return true;
}

void detent_receive(detent_t *device, const void *bytes, size_t size)
{
    const uint8_t *next = bytes;
    for (size_t i = 0; i < size; i++) {
        device->in[device->received++] = next[i];
        while (device->received >= FRAME_BODY) {
            size_t frame = frame_size(device->in);
            if (frame > device->received) {
                break;
            }
            /* After damage, the next frame may begin at any byte. */
            size_t used = frame > 0 && on_frame(device, device->in, frame) ? frame : 1;
            device->received -= used;
            memmove(device->in, device->in + used, device->received);
        }
    }
}

void detent_receive_datagram(detent_t *device, const void *bytes, size_t size)
{
    if (size >= FRAME_BODY && frame_size(bytes) == size) {
        (void)on_frame(device, bytes, size);
    }
}

/* ---- Connections and timers ---- */

void detent_connected(detent_t *device)
{
    device->received = 0;
    if (device->config->dial != NULL) {
        device->dial_stage = DIAL_ANNOUNCED;
        device->connected_ns = read_clock(device);
        device->dial_due_ns = after_ms(device, HELLO_WAIT_MS);
        begin_frame(device, NULL);
        begin_message(device, ANNOUNCE, 0);
        put_field(device, text(device->config->dial->name));
        send_frame(device);
    }
}

/* The wait is random, so that a fleet which has lost its host does not come back in one instant. */
void detent_disconnected(detent_t *device)
{
    device->received = 0;
    if (device->dial_stage == DIAL_WAITING) {
        return;
    }
    int64_t lasted_ns = read_clock(device) - device->connected_ns;
    if (device->dial_stage == DIAL_GREETED && lasted_ns >= LASTING_CONNECTION_NS) {
        device->redial_limit_ms = FIRST_REDIAL_LIMIT_MS;
    }
    uint32_t limit_ms = device->redial_limit_ms;
    device->dial_stage = DIAL_WAITING;
    device->dial_due_ns = after_ms(device, (uint16_t)draw(device) * limit_ms >> 16);
    device->redial_limit_ms = limit_ms < LAST_REDIAL_LIMIT_MS / 2 ? 2 * limit_ms : LAST_REDIAL_LIMIT_MS;
}

static void on_dial_due(detent_t *device)
{
    const detent_config_t *config = device->config;
    if (device->dial_stage == DIAL_WAITING) {
        device->dial_stage = DIAL_CONNECTING;
        device->dial_due_ns = after_ms(device, HELLO_WAIT_MS);
        config->dial->connect(config->context);
    } else {
        config->dial->disconnect(config->context);
        detent_disconnected(device);
    }
}

uint32_t detent_poll(detent_t *device)
{
    const detent_config_t *config = device->config;
    int64_t now_ns = read_clock(device);
    if (now_ns >= device->silence_due_ns) {
        device->silence_due_ns = NEVER;
        if (config->on_silence != NULL) {
            config->on_silence(config->context);
        }
    }
    if (now_ns >= device->dial_due_ns) {
        on_dial_due(device);
    }
    int64_t due_ns = device->silence_due_ns < device->dial_due_ns ? device->silence_due_ns : device->dial_due_ns;
    uint64_t wait_ms = divide((uint64_t)(due_ns - now_ns) + NS_PER_MS - 1, NS_PER_MS, NULL);
    uint64_t half_wrap_ms = divide(tick_mask(config) * UINT64_C(500), config->ticks_per_second, NULL);
    wait_ms = wait_ms < half_wrap_ms ? wait_ms : half_wrap_ms;
    return wait_ms < INT32_MAX ? (uint32_t)wait_ms : (uint32_t)INT32_MAX;
}

bool detent_is_halted(const detent_t *device)
{
    return device->halted;
}

const uint8_t *detent_state(const detent_t *device)
{
    return device->state;
}

detent_error_t detent_store_error(const detent_t *device)
{
    return device->store_error;
}

/* ---- Starting ---- */

static bool is_valid_operation(const detent_config_t *config, size_t opcode)
{
    const detent_operation_t *operation = &config->operations[opcode];
    bool valid = is_valid_text(operation->name) && operation->run != NULL && operation->commit >= DETENT_READ &&
                 operation->commit <= DETENT_GUARDED;
    for (size_t earlier = 0; earlier < opcode && valid; earlier++) {
        /* Records name an operation by this CRC. */
        valid = text_crc(config->operations[earlier].name) != text_crc(operation->name);
    }
    return valid;
}

static bool is_valid_config(const detent_config_t *config)
{
    const detent_dial_t *dial = config->dial;
    bool valid = config->operations != NULL && config->operation_count > 0 && config->flash != NULL &&
                 config->send != NULL && config->ticks != NULL && config->ticks_per_second > 0 &&
                 (config->tick_bits == 0 || (config->tick_bits >= 8 && config->tick_bits <= 32)) &&
                 (config->identity == NULL || is_valid_text(config->identity)) &&
                 (config->on_silence == NULL || config->silence_ms > config->heartbeat_ms) &&
                 config->heartbeat_ms <= LONGEST_HEARTBEAT_MS &&
                 (dial == NULL || (is_valid_text(dial->name) && dial->connect != NULL && dial->disconnect != NULL));

    size_t greeting = FRAME_BODY + 3 * HEADER_SIZE + ENVELOPE_SIZE + WELCOME_SIZE + INTRODUCTION_SIZE + LENGTH_SIZE +
                      text(config->identity).size;
    for (size_t opcode = 0; opcode < config->operation_count && valid; opcode++) {
        greeting += HEADER_SIZE + OFFER_SIZE + LENGTH_SIZE + text(config->operations[opcode].name).size;
        valid = is_valid_operation(config, opcode) && greeting <= DETENT_SEND_BUFFER;
    }
    return valid;
}

/* A bank must hold every entry at its largest, and then the largest transaction. */
static bool fits_bank(const detent_flash_t *flash)
{
    const uint32_t stream = DETENT_MAX_NAME + KEY_SIZE + (uint32_t)DETENT_KEYS_PER_STREAM * RECORD_MAX_SIZE;
    const uint32_t all =
        DEVICE_SIZE + DETENT_STATE_SIZE + DETENT_RETIRED_STREAMS * RETIRED_SIZE + DETENT_STREAMS * stream;
    const uint32_t transaction = RECORD_MAX_SIZE + KEY_SIZE + DETENT_MAX_NAME + DETENT_STATE_SIZE;
    return detent_store_fits(flash, DETENT_ENTRIES_ + 4, all + transaction);
}

/* Failures are left in store_error. */
static void load_device(detent_t *device)
{
    uint8_t entry[DEVICE_SIZE];
    (void)load(device, STATE_ID, device->state, DETENT_STATE_SIZE);
    if (load(device, DEVICE_ID, entry, sizeof entry) != DEVICE_SIZE) {
        device->halted = !device->config->volatile_store;
        return;
    }
    device->store_id = detent_get_le(entry + DEVICE_STORE_ID, 8);
    device->boot_id = detent_get_le(entry + DEVICE_BOOT_ID, 8);
    device->halted = entry[DEVICE_HALTED] != 0;
    if (entry[DEVICE_STREAMS] > DETENT_STREAMS || entry[DEVICE_KEYS_PER_STREAM] > DETENT_KEYS_PER_STREAM ||
        entry[DEVICE_RETIRED_STREAMS] > DETENT_RETIRED_STREAMS) {
        device->store_error = DETENT_ERROR_LAYOUT;
    }
}

static void load_stream(detent_t *device, detent_stream_t *stream)
{
    uint8_t floor[KEY_SIZE];
    stream->is_stored = load(device, NAME_ID(stream), stream->name, DETENT_MAX_NAME) > 0;
    stream->has_floor = load(device, FLOOR_ID(stream), floor, sizeof floor) > 0;
    if (stream->has_floor) {
        get_key(&stream->floor, floor);
    }
    for (uint8_t slot = 0; slot < DETENT_KEYS_PER_STREAM; slot++) {
        record_t record;
        stream->has_key[slot] = load_record(device, stream, slot, &record);
        if (stream->has_key[slot]) {
            get_key(&stream->keys[slot], record.bytes + RECORD_KEY);
        }
        if (stream->has_key[slot] && is_finished(&record) && content_of(&record).size > DETENT_MAX_RESULT) {
            device->store_error = DETENT_ERROR_LAYOUT;
        }
    }
}

/* Asks the probes at the start, before another command can disturb their evidence. */
static void probe_stream(detent_t *device, detent_stream_t *stream)
{
    for (uint8_t slot = 0; slot < DETENT_KEYS_PER_STREAM; slot++) {
        record_t record;
        detent_call_t call;
        if (stream->has_key[slot] && load_record(device, stream, slot, &record)) {
            (void)settle(device, stream, slot, &record, &call, false);
        }
    }
}

detent_error_t detent_init_sized_(detent_t *device, const detent_config_t *config, size_t size)
{
    if (size != sizeof *device || !is_valid_config(config)) {
        return DETENT_ERROR_CONFIG;
    }
    if (!fits_bank(config->flash)) {
        return DETENT_ERROR_SPACE;
    }
    memset(device, 0, sizeof *device);
    device->config = config;
    device->fence_token = 1;
    device->last_ticks = config->ticks(config->context);
    device->silence_due_ns = NEVER;
    device->dial_due_ns = config->dial != NULL ? 0 : NEVER;
    device->redial_limit_ms = FIRST_REDIAL_LIMIT_MS;
    /* Identical boards that are switched on together have only their names to tell them apart. */
    stir(device, text_crc(config->identity));
    stir(device, text_crc(config->dial != NULL ? config->dial->name : NULL));

    detent_error_t error = detent_store_mount(&device->store, config->flash, device->places, DETENT_ENTRIES_);
    if (error != DETENT_OK) {
        return error;
    }
    load_device(device);
    for (uint8_t i = 0; i < DETENT_STREAMS; i++) {
        clear_stream(device, i);
        load_stream(device, &device->streams[i]);
    }
    if (device->store_error != DETENT_OK) {
        return device->store_error;
    }
    if (device->halted) {
        detent_set_halted(device, true);
    }
    for (size_t i = 0; i < DETENT_STREAMS; i++) {
        probe_stream(device, &device->streams[i]);
    }
    return DETENT_OK;
}
