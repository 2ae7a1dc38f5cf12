/*
 * The pump on a BBC micro:bit v1 (nRF51822, Cortex-M0), with no vendor library. It speaks on the USB serial port at
 * 115,200 baud, keeps its records in the chip's own flash, and uses no random generator. Pad 0 is its valve, and pad 1
 * its motor.
 */
#include "../pump.h"

#include <string.h>

#define REGISTER(address) (*(volatile uint32_t *)(address))

#define CLOCK_START_CRYSTAL REGISTER(0x40000000)
#define UART_START_RX REGISTER(0x40002000)
#define UART_START_TX REGISTER(0x40002008)
#define UART_RX_READY REGISTER(0x40002108)
#define UART_TX_READY REGISTER(0x4000211c)
#define UART_ENABLE_INTERRUPTS REGISTER(0x40002304)
#define UART_ENABLE REGISTER(0x40002500)
#define UART_TX_PIN REGISTER(0x4000250c)
#define UART_RX_PIN REGISTER(0x40002514)
#define UART_RX REGISTER(0x40002518)
#define UART_TX REGISTER(0x4000251c)
#define UART_BAUD_RATE REGISTER(0x40002524)
#define TIMER_START REGISTER(0x40008000)
#define TIMER_CAPTURE_0 REGISTER(0x40008040)
#define TIMER_COMPARED_1 REGISTER(0x40008144)
#define TIMER_ENABLE_INTERRUPTS REGISTER(0x40008304)
#define TIMER_WIDTH REGISTER(0x40008508)
#define TIMER_PRESCALER REGISTER(0x40008510)
#define TIMER_VALUE_0 REGISTER(0x40008540)
#define TIMER_VALUE_1 REGISTER(0x40008544)
#define FLASH_READY REGISTER(0x4001e400)
#define FLASH_MODE REGISTER(0x4001e504)
#define FLASH_ERASE_PAGE REGISTER(0x4001e508)
#define GPIO_SET REGISTER(0x50000508)
#define GPIO_CLEAR REGISTER(0x5000050c)
#define GPIO_MAKE_OUTPUT REGISTER(0x50000518)
#define NVIC_ENABLE REGISTER(0xe000e100)
#define NVIC_CLEAR_PENDING REGISTER(0xe000e280)

enum { MOTOR_PIN = 2, VALVE_PIN = 3, TX_PIN = 24, RX_PIN = 25 };
enum { UART_IRQ = 2, TIMER_IRQ = 8 };
enum { FLASH_READ_ONLY = 0, FLASH_WRITABLE = 1, FLASH_ERASABLE = 2 };
enum { PAGE_SIZE = 1024, BANK_SIZE = 8 * PAGE_SIZE, BANK_COUNT = 4 };
enum { TICK_BITS = 24, TICK_MASK = 0xffffff, VALVE_US = 5000, WAKE_EVERY_US = 10000 };

/* From microbit.ld, which keeps the store out of the image, so that an update leaves it alone. */
extern uint32_t store_start[], data_image[], data_start[], data_size[], bss_start[], bss_size[], stack_top[];

static detent_t device;

/* ---- The clock ---- */

static uint32_t ticks(void *context)
{
    (void)context;
    TIMER_CAPTURE_0 = 1;
    return TIMER_VALUE_0;
}

static uint32_t micros_since(uint32_t then)
{
    return (ticks(NULL) - then) & TICK_MASK;
}

uint32_t board_millis(void)
{
    static uint32_t millis;
    static uint32_t counted_up_to;
    uint32_t whole = micros_since(counted_up_to) / 1000;
    counted_up_to += whole * 1000;
    return millis += whole;
}

/* Interrupts stay masked: one that is pending still ends the sleep. */
static void sleep_until_byte_or_timer(void)
{
    TIMER_COMPARED_1 = 0;
    TIMER_VALUE_1 = (ticks(NULL) + WAKE_EVERY_US) & TICK_MASK;
    NVIC_CLEAR_PENDING = 1u << UART_IRQ | 1u << TIMER_IRQ;
    if (UART_RX_READY == 0) {
        __asm__ volatile("wfi");
    }
}

/* ---- The hardware ---- */

static void set_pin(int pin, bool high)
{
    *(high ? &GPIO_SET : &GPIO_CLEAR) = 1u << pin;
}

static void wait_for_valve(void)
{
    uint32_t began = ticks(NULL);
    while (micros_since(began) < VALVE_US) {
    }
}

void board_pulse(int64_t amount)
{
    (void)amount;
    wait_for_valve();
    set_pin(VALVE_PIN, true);
    wait_for_valve();
    set_pin(VALVE_PIN, false);
}

void board_dispense(const detent_call_t *dose, int64_t amount)
{
    (void)dose;
    board_pulse(amount);
}

/* This board has no dispenser that keeps a log. */
detent_outcome_t board_find_dose(const detent_call_t *dose)
{
    (void)dose;
    return DETENT_UNKNOWN;
}

void board_set_speed(int64_t speed)
{
    set_pin(MOTOR_PIN, speed != 0);
}

void board_run_motor(bool on)
{
    set_pin(MOTOR_PIN, on);
}

/* ---- The flash ---- */

static void write_and_wait(volatile uint32_t *to, uint32_t value)
{
    *to = value;
    while (FLASH_READY == 0) {
    }
}

static bool flash_read(void *context, uint32_t address, void *bytes, size_t size)
{
    (void)context;
    memcpy(bytes, (const uint8_t *)store_start + address, size);
    return true;
}

static bool flash_program(void *context, uint32_t address, const void *bytes, size_t size)
{
    (void)context;
    write_and_wait(&FLASH_MODE, FLASH_WRITABLE);
    for (size_t at = 0; at < size; at += 4) {
        write_and_wait(&store_start[(address + at) / 4], (uint32_t)detent_get_le((const uint8_t *)bytes + at, 4));
    }
    write_and_wait(&FLASH_MODE, FLASH_READ_ONLY);
    return true;
}

static bool flash_erase(void *context, uint32_t address, uint32_t size)
{
    (void)context;
    write_and_wait(&FLASH_MODE, FLASH_ERASABLE);
    for (uint32_t page = address; page < address + size; page += PAGE_SIZE) {
        write_and_wait(&FLASH_ERASE_PAGE, (uint32_t)store_start + page);
    }
    write_and_wait(&FLASH_MODE, FLASH_READ_ONLY);
    return true;
}

static const detent_flash_t flash = {
    .read = flash_read,
    .program = flash_program,
    .erase = flash_erase,
    .bank_size = BANK_SIZE,
    .bank_count = BANK_COUNT,
    .program_size = 4,
};

/* ---- The link ---- */

static void send_frame(void *context, const uint8_t *frame, size_t size)
{
    (void)context;
    for (size_t i = 0; i < size; i++) {
        UART_TX_READY = 0;
        UART_TX = frame[i];
        while (UART_TX_READY == 0) {
        }
    }
}

static void receive_bytes(void)
{
    while (UART_RX_READY != 0) {
        UART_RX_READY = 0;
        uint8_t byte = (uint8_t)UART_RX;
        detent_receive(&device, &byte, 1);
    }
}

static const detent_config_t config = {
    .operations = pump_operations,
    .operation_count = PUMP_OPERATION_COUNT,
    .flash = &flash,
    .send = send_frame,
    .ticks = ticks,
    .ticks_per_second = 1000000,
    .tick_bits = TICK_BITS,
    .on_halt = pump_stop,
    .on_silence = pump_stop,
    .silence_ms = 5000,
};

/* ---- Starting ---- */

static void start_peripherals(void)
{
    /* The RC oscillator is too inexact for deadlines. */
    CLOCK_START_CRYSTAL = 1;
    TIMER_WIDTH = 2;     /* 24 bits */
    TIMER_PRESCALER = 4; /* 1 MHz */
    TIMER_ENABLE_INTERRUPTS = 1u << 17;
    TIMER_START = 1;

    set_pin(TX_PIN, true);
    GPIO_MAKE_OUTPUT = 1u << TX_PIN | 1u << MOTOR_PIN | 1u << VALVE_PIN;
    UART_TX_PIN = TX_PIN;
    UART_RX_PIN = RX_PIN;
    UART_BAUD_RATE = 0x01d7e000;
    UART_ENABLE = 4;
    UART_ENABLE_INTERRUPTS = 1u << 2;
    UART_START_RX = 1;
    UART_START_TX = 1;

    __asm__ volatile("cpsid i");
    NVIC_ENABLE = 1u << UART_IRQ | 1u << TIMER_IRQ;
}

static void stand_still(void)
{
    board_run_motor(false);
    for (;;) {
    }
}

void reset(void);

void reset(void)
{
    memcpy(data_start, data_image, (size_t)data_size);
    memset(bss_start, 0, (size_t)bss_size);
    start_peripherals();
    if (detent_init(&device, &config) != DETENT_OK) {
        stand_still();
    }
    for (;;) {
        receive_bytes();
        (void)pump_poll(&device);
        (void)detent_poll(&device);
        sleep_until_byte_or_timer();
    }
}

__attribute__((section(".vectors"), used)) static const struct {
    uint32_t *stack;
    void (*handlers[3])(void); /* Reset, NMI and HardFault. */
} vectors = {stack_top, {reset, stand_still, stand_still}};
