#include <siecs.h>

ECS_COMPONENT(Position, { float x, y; });
ECS_COMPONENT(Velocity, { float x, y; });
ECS_COMPONENT(Health, { int points; });

#include "move.h"

static void Move(ecs_iter_t *it) { move(ecs_field(it, 0), ecs_field(it, 1), it->count); }

static void begin(int count) {
    (void)count;
    ecs_init();
    ECS_COMPONENT_REGISTER(Position);
    ECS_COMPONENT_REGISTER(Velocity);
    ECS_COMPONENT_REGISTER(Health);
    ecs_system({.phase = EcsOnUpdate, .query.terms = {ecs_inout(Position), ecs_in(Velocity)}, .callback = Move});
}

static uint64_t spawn(float x) {
    ecs_entity_t entity = ecs_new();
    ecs_set(entity, Position, {x, 0});
    ecs_set(entity, Velocity, {1, 2});
    return entity;
}

static void frame(void) { ecs_progress(); }
static const Position *position_of(uint64_t entity) { return ecs_get(entity, Position); }
static void add_health(uint64_t entity) { ecs_add(entity, Health); }
static void remove_health(uint64_t entity) { ecs_remove(entity, Health); }
static void end(void) { ecs_fini(); }

#include "workloads.h"
