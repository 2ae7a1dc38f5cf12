/* The example pump reports only what its motor really did. */
#include "../examples/pump.h"
#include "check.h"

#include <string.h>

static detent_t device;
static uint32_t now_ms;
static bool motor_runs;

uint32_t board_millis(void)
{
    return now_ms;
}

void board_run_motor(bool on)
{
    motor_runs = on;
}

void board_set_speed(int64_t speed)
{
    motor_runs = speed != 0;
}

void board_pulse(int64_t amount)
{
    (void)amount;
}

void board_dispense(const detent_call_t *dose, int64_t amount)
{
    (void)dose;
    (void)amount;
}

detent_outcome_t board_find_dose(const detent_call_t *dose)
{
    (void)dose;
    return DETENT_UNKNOWN;
}

static detent_outcome_t run(const char *name, detent_call_t *call, uint64_t number)
{
    static uint8_t payload[8];
    const detent_operation_t *operation = pump_operations;
    while (strcmp(operation->name, name) != 0) {
        operation++;
    }
    detent_put_le(payload, sizeof payload, number);
    *call = (detent_call_t){.payload = payload, .payload_size = sizeof payload};
    return operation->run(call);
}

static void a_move_that_a_silent_host_cuts_short_says_how_far_it_got(void)
{
    detent_call_t move;
    CHECK(run("move", &move, 9000) == DETENT_RUNNING);
    now_ms += 5000;
    pump_stop(NULL);
    CHECK(!motor_runs && !pump_poll(&device));
    CHECK(move.status != 0 && detent_get_le(move.result, 8) == 5000);
}

static void no_other_command_takes_the_motor_from_a_move(void)
{
    detent_call_t move;
    detent_call_t other;
    CHECK(run("move", &move, 100) == DETENT_RUNNING);
    CHECK(run("set", &other, 0) == DETENT_NOT_EXECUTED);
    CHECK(run("move", &other, 1) == DETENT_NOT_EXECUTED);
    CHECK(pump_poll(&device) && motor_runs);
    now_ms += 100;
    CHECK(!pump_poll(&device) && !motor_runs);
    CHECK(move.status == 0 && detent_get_le(move.result, 8) == 100);
}

int main(void)
{
    RUN(a_move_that_a_silent_host_cuts_short_says_how_far_it_got);
    RUN(no_other_command_takes_the_motor_from_a_move);
    return 0;
}
