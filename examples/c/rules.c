#include "game.h"

#include <math.h>

ECS_COMPONENT_DEFINE(Position);
ECS_COMPONENT_DEFINE(Velocity);
ECS_COMPONENT_DEFINE(Look);
ECS_COMPONENT_DEFINE(Raider);
ECS_COMPONENT_DEFINE(Cannon);
ECS_COMPONENT_DEFINE(Shot);
ECS_RESOURCE_DEFINE(Input);
ECS_RESOURCE_DEFINE(Score);
ECS_MODULE_DEFINE(Rules);

static ecs_query_id_t raiders;
static ecs_event_t hit;

void register_types(void) {
    ECS_COMPONENT_REGISTER(Position);
    ECS_COMPONENT_REGISTER(Velocity);
    ECS_COMPONENT_REGISTER(Look);
    ECS_COMPONENT_REGISTER(Raider);
    ECS_COMPONENT_REGISTER(Cannon);
    ECS_COMPONENT_REGISTER(Shot);
    ECS_RESOURCE_REGISTER(Input);
    ECS_RESOURCE_REGISTER(Score);
}

/* Heads for where a shot would meet the first raider. */
static void Autopilot(ecs_iter_t *it) {
    const Position *cannon = ecs_field(it, 0);
    ecs_iter_t prey = ecs_query_iter(raiders);
    if (!ecs_iter_next(&prey)) return;
    const Position *at = ecs_field(&prey, 0);
    float gap = at->x + ecs_get(prey.entities[0], Velocity)->x * (cannon->y - at->y) - cannon->x;
    ecs_set_resource(Input, {.move = (gap > 0.5f) - (gap < -0.5f), .fire = fabsf(gap) < 1});
}

static void Steer(ecs_iter_t *it) {
    Position *at = ecs_field(it, 0);
    Cannon *cannon = ecs_field(it, 1);
    const Input *input = ecs_get_resource_read(Input);
    for (uint32_t i = 0; i < it->count; i++) {
        at[i].x = fminf(fmaxf(at[i].x + input->move, 0), WIDTH - 1);
        if (cannon[i].wait > 0) {
            cannon[i].wait--;
        } else if (input->fire) {
            cannon[i].wait = cannon[i].reload;
            ecs_entity_t shot = ecs_new();
            ecs_is_a(shot, motes_lookup("Bolt"));
            ecs_set_cid(shot, ecs_id(Position), &at[i]);
        }
    }
}

/* Speeds are in cells a frame, so that a game goes the same way at any rate. */
static void Move(ecs_iter_t *it) {
    Position *at = ecs_field(it, 0);
    const Velocity *speed = ecs_field(it, 1);
    for (uint32_t i = 0; i < it->count; i++) {
        at[i].x += speed[i].x;
        at[i].y += speed[i].y;
    }
}

static void Turn(ecs_iter_t *it) {
    const Position *at = ecs_field(it, 0);
    const Velocity *speed = ecs_field(it, 1);
    for (uint32_t i = 0; i < it->count; i++) {
        /* The speed is the prefab's until the first turn gives the raider its own. */
        if (speed[i].x < 0 ? at[i].x < 1 : at[i].x > WIDTH - 2) ecs_set(it->entities[i], Velocity, {-speed[i].x, speed[i].y});
        if (at[i].y >= HEIGHT - 1) ecs_quit();
    }
}

static void Strike(ecs_iter_t *it) {
    const Position *shot = ecs_field(it, 0);
    for (uint32_t i = 0; i < it->count; i++) {
        if (shot[i].y < 0) ecs_kill(it->entities[i]);
        for (ecs_iter_t prey = ecs_query_iter(raiders); ecs_iter_next(&prey);) {
            const Position *at = ecs_field(&prey, 0);
            for (uint32_t j = 0; j < prey.count; j++)
                if (fabsf(at[j].x - shot[i].x) < 1 && fabsf(at[j].y - shot[i].y) <= 0.5f)
                    ecs_observer_trigger(prey.entities[j], hit, &it->entities[i]);
        }
    }
}

static void OnHit(ecs_observer_event_t *event) {
    ecs_kill(*(const ecs_entity_t *)event->trigger_data);
    ecs_kill(event->entity);
}

static void OnGone(ecs_observer_event_t *event) {
    ecs_get_resource(Score)->points += ecs_get(event->entity, Raider)->points;
}

static void Judge(ecs_iter_t *it) {
    (void)it;
    ecs_iter_t left = ecs_query_iter(raiders);
    if (ecs_iter_next(&left)) return;
    ecs_get_resource(Score)->won = true;
    ecs_quit();
}

void Rules_import(const Rules_props_t *props) {
    ecs_set_resource(Input, {0});
    ecs_set_resource(Score, {0});
    raiders = ecs_query({.terms = {ecs_in(Position), ecs_filter(Raider)}});
    hit = ecs_event();
    ecs_observer({.on = hit, .query.terms = {ecs_filter(Raider)}, .callback = OnHit});
    ecs_observer({.on = EcsOnRemove, .query.terms = {ecs_in(Position), ecs_in(Raider)}, .callback = OnGone});

    ecs_system({.name = "Autopilot", .phase = EcsPostLoad, .callback = Autopilot, .disabled = !props->autopilot,
                .query.terms = {ecs_in(Position), ecs_filter(Cannon)}});
    ecs_system({.name = "Steer", .phase = EcsPreUpdate, .callback = Steer,
                .query.terms = {ecs_inout(Position), ecs_inout(Cannon)}});
    ecs_system({.name = "Move", .phase = EcsOnUpdate, .callback = Move,
                .query.terms = {ecs_inout(Position), ecs_in(Velocity)}});
    ecs_system({.name = "Turn", .phase = EcsOnUpdate, .callback = Turn,
                .query.terms = {ecs_in(Position), ecs_in(Velocity), ecs_filter(Raider)}});
    ecs_system({.name = "Strike", .phase = EcsPostUpdate, .callback = Strike,
                .query.terms = {ecs_in(Position), ecs_filter(Shot)}});
    ecs_system({.name = "Judge", .phase = EcsPostUpdate, .callback = Judge});
}
