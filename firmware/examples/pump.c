#include "pump.h"

enum { BAD_PAYLOAD = 1, STOPPED = 2, BUSY = 3 };

static detent_call_t *move_under_way;
static uint32_t move_began_ms;
static uint32_t move_length_ms;
static bool move_was_stopped;

static bool take_number(detent_call_t *call, int64_t *number)
{
    if (call->payload_size != 8) {
        call->status = BAD_PAYLOAD;
        return false;
    }
    *number = (int64_t)detent_get_le(call->payload, 8);
    return true;
}

static detent_outcome_t executed(detent_call_t *call, uint64_t result)
{
    detent_put_le(call->result, 8, result);
    call->result_size = 8;
    return DETENT_EXECUTED;
}

static detent_outcome_t get(detent_call_t *call)
{
    return executed(call, detent_get_le(call->state, 8));
}

static detent_outcome_t set(detent_call_t *call)
{
    int64_t speed;
    if (!take_number(call, &speed)) {
        return DETENT_NOT_EXECUTED;
    }
    if (move_under_way != NULL) {
        /* Another stream's move has the motor, and would report a length that it did not run. */
        call->status = BUSY;
        return DETENT_NOT_EXECUTED;
    }
    board_set_speed(speed);
    return executed(call, (uint64_t)speed);
}

static detent_outcome_t add(detent_call_t *call)
{
    int64_t amount;
    if (!take_number(call, &amount)) {
        return DETENT_NOT_EXECUTED;
    }
    uint64_t total = detent_get_le(call->state, 8) + (uint64_t)amount;
    detent_put_le(call->state, 8, total);
    return executed(call, total);
}

static detent_outcome_t pulse(detent_call_t *call)
{
    int64_t amount;
    if (!take_number(call, &amount)) {
        return DETENT_NOT_EXECUTED;
    }
    board_pulse(amount);
    return executed(call, (uint64_t)amount);
}

static detent_outcome_t dispense(detent_call_t *call)
{
    int64_t amount;
    if (!take_number(call, &amount)) {
        return DETENT_NOT_EXECUTED;
    }
    board_dispense(call, amount);
    return executed(call, (uint64_t)amount);
}

static detent_outcome_t probe_dispense(detent_call_t *call)
{
    int64_t amount;
    if (!take_number(call, &amount)) {
        return DETENT_NOT_EXECUTED;
    }
    detent_outcome_t found = board_find_dose(call);
    return found == DETENT_EXECUTED ? executed(call, (uint64_t)amount) : found;
}

static detent_outcome_t move(detent_call_t *call)
{
    int64_t length_ms;
    if (!take_number(call, &length_ms) || length_ms < 0 || length_ms > INT32_MAX) {
        call->status = BAD_PAYLOAD;
        return DETENT_NOT_EXECUTED;
    }
    if (move_under_way != NULL) {
        /* Another stream has the motor. */
        call->status = BUSY;
        return DETENT_NOT_EXECUTED;
    }
    move_under_way = call;
    move_was_stopped = false;
    move_began_ms = board_millis();
    move_length_ms = (uint32_t)length_ms;
    board_run_motor(true);
    return DETENT_RUNNING;
}

void pump_stop(void *context)
{
    (void)context;
    board_run_motor(false);
    move_was_stopped = true;
}

bool pump_poll(detent_t *device)
{
    detent_call_t *call = move_under_way;
    uint32_t moved_ms = board_millis() - move_began_ms;
    if (call != NULL && (moved_ms >= move_length_ms || call->stop_requested || move_was_stopped)) {
        board_run_motor(false);
        move_under_way = NULL;
        call->status = moved_ms < move_length_ms ? STOPPED : 0;
        detent_finish(device, call, executed(call, moved_ms < move_length_ms ? moved_ms : move_length_ms));
    }
    return move_under_way != NULL;
}

const detent_operation_t pump_operations[PUMP_OPERATION_COUNT] = {
    {.name = "get", .commit = DETENT_READ, .run = get},
    {.name = "set", .commit = DETENT_REPEATABLE, .run = set},
    {.name = "pulse", .commit = DETENT_GUARDED, .run = pulse},
    {.name = "dispense", .commit = DETENT_GUARDED, .run = dispense, .probe = probe_dispense},
    {.name = "move", .commit = DETENT_GUARDED, .run = move},
    {.name = "add", .commit = DETENT_ATOMIC, .run = add},
};
