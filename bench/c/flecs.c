#include <flecs.h>

typedef struct { float x, y; } Position, Velocity;
typedef struct { int points; } Health;
ECS_COMPONENT_DECLARE(Position);
ECS_COMPONENT_DECLARE(Velocity);
ECS_COMPONENT_DECLARE(Health);
static ecs_world_t *world;

#include "move.h"

static void Move(ecs_iter_t *it) { move(ecs_field(it, Position, 0), ecs_field(it, Velocity, 1), it->count); }

static void begin(int count) {
    (void)count;
    world = ecs_init();
    ECS_COMPONENT_DEFINE(world, Position);
    ECS_COMPONENT_DEFINE(world, Velocity);
    ECS_COMPONENT_DEFINE(world, Health);
    ecs_system(world, {.entity = ecs_entity(world, {.add = ecs_ids(ecs_dependson(EcsOnUpdate))}), .callback = Move,
                       .query.terms = {{.id = ecs_id(Position)}, {.id = ecs_id(Velocity), .inout = EcsIn}}});
}

static uint64_t spawn(float x) {
    ecs_entity_t entity = ecs_new(world);
    ecs_set(world, entity, Position, {x, 0});
    ecs_set(world, entity, Velocity, {1, 2});
    return entity;
}

static void frame(void) { ecs_progress(world, 1); }
static const Position *position_of(uint64_t entity) { return ecs_get(world, entity, Position); }
static void add_health(uint64_t entity) { ecs_add(world, entity, Health); }
static void remove_health(uint64_t entity) { ecs_remove(world, entity, Health); }
static void end(void) { ecs_fini(world); }

#include "workloads.h"
