/* A dosing pump, as both example boards serve it. It has the operations that `detent send` knows. */
#ifndef PUMP_H
#define PUMP_H

#include "detent.h"

#define PUMP_OPERATION_COUNT 6
extern const detent_operation_t pump_operations[PUMP_OPERATION_COUNT];

/* Ends a move that is over. Returns whether one is still under way, and so whether to call again soon. */
bool pump_poll(detent_t *device);

/* Stops the motor, for a halt or a silent host. A move that is under way then ends with how far it got. */
void pump_stop(void *context);

/* What the pump needs of its board. */
uint32_t board_millis(void);
void board_set_speed(int64_t speed);
void board_pulse(int64_t amount);
void board_run_motor(bool on);

/* The dispenser is told each dose's key, and can say later whether it gave that dose. */
void board_dispense(const detent_call_t *dose, int64_t amount);
detent_outcome_t board_find_dose(const detent_call_t *dose);

#endif
