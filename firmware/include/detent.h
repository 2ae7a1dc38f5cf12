/*
 * Detent for firmware: the device's side of the protocol, which never runs a keyed command twice.
 *
 * The board supplies its operations, a clock, a way to send, and some flash or FRAM. Then it does this for ever:
 *
 *     detent_receive(&device, bytes, size);    whenever bytes have come
 *     detent_poll(&device);                    now and then
 *
 * The library has no heap, no globals and no threads, and waits for nothing but the board's own callbacks. Make all
 * calls for one device from one thread, never from an interrupt, and never from within one of its callbacks.
 *
 * SPDX-License-Identifier: Apache-2.0
 */
#ifndef DETENT_H
#define DETENT_H

#include "detent_store.h"

#ifdef __cplusplus
extern "C" {
#endif

/*
 * ---- Limits ----
 *
 * Define them for the whole build, not for one file. A firmware update may raise any of them and keep its records.
 */

/* How many streams the device serves at one time, from 1 to 250. */
#ifndef DETENT_STREAMS
#define DETENT_STREAMS 2
#endif

/* How many keys a stream remembers, from 1 to 250. Take 8 or more if keys can come out of order. */
#ifndef DETENT_KEYS_PER_STREAM
#define DETENT_KEYS_PER_STREAM 8
#endif

/* How many streams can be retired after they have had keys, from 1 to 250. */
#ifndef DETENT_RETIRED_STREAMS
#define DETENT_RETIRED_STREAMS 8
#endif

/* The most bytes in a command's payload, from 1 to 1,800. */
#ifndef DETENT_MAX_PAYLOAD
#define DETENT_MAX_PAYLOAD 64
#endif

/* The most bytes in a command's result, from 1 to 1,800. */
#ifndef DETENT_MAX_RESULT
#define DETENT_MAX_RESULT 16
#endif

/* The bytes of stored state that atomic operations work on, from 1 to 1,800. */
#ifndef DETENT_STATE_SIZE
#define DETENT_STATE_SIZE 16
#endif

/* The longest frame to send. The greeting takes 142 bytes, the identity, and for each operation 16 and its name. */
#ifndef DETENT_SEND_BUFFER
#define DETENT_SEND_BUFFER (368 + DETENT_MAX_RESULT)
#endif

/* Names have 1 to 64 characters from A-Z a-z 0-9 _ . / - and do not start with . / or - */
#define DETENT_MAX_NAME 64

/* The longest frame that the device takes. */
#define DETENT_MAX_FRAME (DETENT_MAX_PAYLOAD + 228)

/* ---- Operations ---- */

typedef struct {
    uint64_t high;
    uint64_t low; /* A numbered key is all in here. */
} detent_key_t;

/* One command, as its handler or probe sees it. */
typedef struct {
    void *context;      /* The configuration's. */
    const char *stream; /* The stream's name. */
    detent_key_t key;   /* 0 if the command has none. */

    /* These are valid only until the handler returns. Changes to the state are kept only for DETENT_ATOMIC. */
    const uint8_t *payload; /* It may be unaligned: read numbers with detent_get_le(). */
    size_t payload_size;
    uint8_t *state; /* DETENT_STATE_SIZE bytes, which are zero in a new store. */

    /* These start as 0, for the handler to fill in. A status other than 0 is a failure, with a code of your own. */
    int32_t status;
    size_t result_size;
    uint8_t result[DETENT_MAX_RESULT];

    /* Turns true when a command that is running is cancelled or halted. Stop, and finish it with what it did. */
    bool stop_requested;
} detent_call_t;

typedef enum {
    /* Nobody can tell whether it had an effect. Its key stays in doubt until a probe or an operator settles it. */
    DETENT_UNKNOWN = 0,
    /* It ran, wholly or in part. Its key never runs again. */
    DETENT_EXECUTED,
    /* It had no effect at all, and cannot have one any more. Its key may run later. */
    DETENT_NOT_EXECUTED,
    /* It has begun. Keep the call, and pass it to detent_finish() later. Not for probes or atomic operations. */
    DETENT_RUNNING
} detent_outcome_t;

typedef detent_outcome_t (*detent_handler_t)(detent_call_t *call);

/* How an effect and its record are kept in step. Take the first that fits. */
typedef enum {
    DETENT_READ = 1,   /* It changes nothing, and is served while the device is halted too. */
    DETENT_REPEATABLE, /* It sets a target that may be set again. */
    DETENT_ATOMIC,     /* It changes only call->state, which is stored with its record. It is never in doubt. */
    DETENT_GUARDED     /* Any other effect. Its start is stored first, so a power cut can leave it in doubt. */
} detent_commit_t;

typedef struct {
    const char *name;
    detent_commit_t commit;
    detent_handler_t run;

    /*
     * Optional. Finds out what became of a key that started and never finished. It is called from detent_init(), and
     * whenever a host asks about that key. Later commands may have run by then, so it needs evidence of this very key.
     */
    detent_handler_t probe;
} detent_operation_t;

/* ---- The board ---- */

/* For a device that connects to its host, as from behind NAT. detent_poll() decides when. */
typedef struct {
    /* The name that the host's application knows the device by. */
    const char *name;

    /* Begins to connect. Report how that ends with detent_connected() or detent_disconnected(). */
    void (*connect)(void *context);

    /* Closes the connection, or gives up making it. */
    void (*disconnect)(void *context);
} detent_dial_t;

/* It must outlive the device, as must all that it points to, and so is best made static and const. */
typedef struct {
    /* Passed to each callback, and in each call. */
    void *context;

    /* At least one, with names that differ. A firmware update may add, drop and reorder them. */
    const detent_operation_t *operations;
    size_t operation_count;

    /* Where the records go. */
    const detent_flash_t *flash;

    /* Sends or queues one whole frame. If there is no room, drop all of it: the host will ask again. */
    void (*send)(void *context, const uint8_t *frame, size_t size);

    /* A counter that counts up, also during sleep and flash writes, and wraps to 0 after `tick_bits` bits. */
    uint32_t (*ticks)(void *context);
    uint32_t ticks_per_second;

    /* All of the rest is optional, and may be left 0. */

    /* From 8 to 32, which is the default. */
    uint8_t tick_bits;

    /* A lasting name, such as a serial number. Hosts pin it, and send nothing to other hardware at this address. */
    const char *identity;

    /* A true random generator. Without one, the ids of a boot and a store get their randomness from the first host. */
    uint32_t (*random)(void *context);

    /* Puts the hardware in its safe state: at each halt, and in detent_init() if the device starts halted. */
    void (*on_halt)(void *context);

    /* Is called once each time that no host has been heard for `silence_ms`, after one was. */
    void (*on_silence)(void *context);
    uint32_t silence_ms;

    /* Asks hosts to ping only after this much quiet, for at most an hour. Keep `silence_ms` above twice this + 10 s. */
    uint32_t heartbeat_ms;

    const detent_dial_t *dial;

    /* The flash's callbacks work on plain RAM. Hosts are told that a restart loses the records, and the halt too. */
    bool volatile_store;
} detent_config_t;

/* ---- The device. Everything down to "Functions" is private, and is here only so that it needs no heap. ---- */

/* Small and busy fields come first, because a Cortex-M0 reaches low offsets with shorter code. */

/* What an answer repeats of its request. */
typedef struct {
    int64_t instance;
    int64_t generation;
    int64_t boot_id;
    int64_t token;
    int64_t request_id;
    uint32_t tag;
} detent_sender_t;

/* A stream's latest command, which may still be running. */
typedef struct {
    uint8_t slot;
    uint8_t verdict;
    bool duplicate;
    const detent_operation_t *operation;
    int64_t token;
    int64_t position;
    uint64_t fingerprint;
    uint64_t submission;
    detent_call_t call;
    detent_sender_t asker; /* The latest request about it. */
} detent_job_t;

typedef struct {
    bool has_floor;
    bool is_stored;
    uint8_t index;
    bool has_key[DETENT_KEYS_PER_STREAM];
    detent_key_t floor;
    int64_t token;
    int64_t instance;
    int64_t last_request_id;
    int64_t taken;
    detent_job_t job;
    detent_key_t keys[DETENT_KEYS_PER_STREAM];
    char name[DETENT_MAX_NAME + 1];
} detent_stream_t;

#define DETENT_ENTRIES_ (2 + DETENT_RETIRED_STREAMS + DETENT_STREAMS * (2 + DETENT_KEYS_PER_STREAM))

typedef struct {
    const detent_config_t *config;
    bool halted;
    bool greeted;
    bool store_is_stale;
    uint8_t dial_stage;
    detent_error_t store_error;
    size_t received;
    size_t to_send;
    uint32_t last_ticks;
    uint32_t tick_remainder;
    uint32_t redial_limit_ms;
    const detent_stream_t *unsure_stream;
    int64_t now_ns;
    int64_t silence_due_ns;
    int64_t dial_due_ns;
    uint64_t entropy;
    uint64_t store_id;
    uint64_t boot_id;
    int64_t last_token;
    int64_t fence_token;
    int64_t fence_request_id;
    int64_t term_journal_id;
    int64_t term;
    int64_t connected_ns;
    detent_key_t unsure_key;
    detent_store_t store;
    detent_place_t places[DETENT_ENTRIES_];
    detent_stream_t streams[DETENT_STREAMS];
    uint8_t state[DETENT_STATE_SIZE];
    uint8_t in[DETENT_MAX_FRAME];
    uint8_t out[DETENT_SEND_BUFFER];
} detent_t;

detent_error_t detent_init_sized_(detent_t *device, const detent_config_t *config, size_t size);

/* ---- Functions ---- */

/*
 * Loads the records, and runs the probes. After an error, call nothing else, and keep the hardware safe.
 *
 * A store that is blank or damaged is replaced by an empty one. The device then starts halted, because a halt may have
 * been lost with it. DETENT_ERROR_CONFIG also means that this file and the library were built with different limits.
 */
static inline detent_error_t detent_init(detent_t *device, const detent_config_t *config)
{
    return detent_init_sized_(device, config, sizeof *device);
}

/* Takes bytes from a serial line, TCP or TLS, in any pieces. Handlers run, and answers are sent, within this call. */
void detent_receive(detent_t *device, const void *bytes, size_t size);

/* The same for one datagram. Direct `send` at its sender first. */
void detent_receive_datagram(detent_t *device, const void *bytes, size_t size);

/*
 * Keeps the time, and runs the silence hook and the dialling. Returns how many milliseconds the board may sleep if it
 * calls nothing else meanwhile. The clock falls behind, and deadlines with it, if the ticks go round between two calls.
 */
uint32_t detent_poll(detent_t *device);

/* Ends a call whose handler returned DETENT_RUNNING. Until then, its stream takes no other command. */
void detent_finish(detent_t *device, detent_call_t *call, detent_outcome_t outcome);

/* Says that a connection was accepted or made, and takes the place of any earlier one. */
void detent_connected(detent_t *device);

/* Says that the connection has ended, or could not be made. Commands that are running go on. */
void detent_disconnected(detent_t *device);

/* Halts or resumes as a host would, for a button on the device. A resume fails if it cannot be stored. */
void detent_set_halted(detent_t *device, bool halted);

bool detent_is_halted(const detent_t *device);

/* The DETENT_STATE_SIZE bytes that the last atomic command left. */
const uint8_t *detent_state(const detent_t *device);

/* The last failure of the store since detent_init(), or DETENT_OK. The device stays safe, but should be looked at. */
detent_error_t detent_store_error(const detent_t *device);

#ifdef __cplusplus
}
#endif

#endif
