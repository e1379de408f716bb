#include <stdint.h>
#include <stdlib.h>

typedef struct { float x, y; } Position, Velocity;
static Position *positions;
static Velocity *velocities;
static volatile uint8_t *has_health;
static uint32_t used;

#include "move.h"

static void begin(int count) {
    positions = malloc(count * sizeof *positions);
    velocities = malloc(count * sizeof *velocities);
    has_health = calloc(count, 1);
    used = 0;
}

static uint64_t spawn(float x) {
    positions[used] = (Position){x, 0};
    velocities[used] = (Velocity){1, 2};
    return used++;
}

static void frame(void) { move(positions, velocities, used); }
static const Position *position_of(uint64_t entity) { return &positions[entity]; }
static void add_health(uint64_t entity) { has_health[entity] = 1; }
static void remove_health(uint64_t entity) { has_health[entity] = 0; }

static void end(void) {
    free(positions);
    free(velocities);
    free((void *)has_health);
}

#include "workloads.h"
