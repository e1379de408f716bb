/* The world, components, entities and resources. */
#include "harness.h"

#include <time.h>

ECS_COMPONENT_DECLARE(Hooked, { int value; });
static void added(ecs_entity_t entity, ecs_component_t id, void *value) {
    CHECK(id == ecs_id(Hooked) && value == ecs_get(entity, Hooked));
    note("add:%d", ((Hooked *)value)->value);
    ((Hooked *)value)->value = -1;
}
static void set(ecs_entity_t entity, ecs_component_t id, const void *incoming, void *current) {
    CHECK(current == ecs_get_cid(entity, id));
    note("set:%d>%d", ((Hooked *)current)->value, ((const Hooked *)incoming)->value);
}
static void removed(ecs_entity_t entity, ecs_component_t id, void *value) {
    CHECK(value == ecs_get_cid(entity, id));
    note("remove:%d", ((Hooked *)value)->value);
}
ECS_COMPONENT_DEFINE(Hooked, .on_add = added, .on_set = set, .on_remove = removed);

ECS_RESOURCE_DECLARE(Score, { int points; });
static void score_set(const void *value) { note("score:%d", ((const Score *)value)->points); }
static void score_gone(const void *value) { note("gone:%d", ((const Score *)value)->points); }
ECS_RESOURCE_DEFINE(Score, .on_set = score_set, .on_remove = score_gone);
ECS_RESOURCE(Wind, { float x, y; });

static void observed(ecs_observer_event_t *event) { note("observer:%d", event->event); }

CASE(ending_runs_hooks_and_a_second_world_follows) {
    ECS_COMPONENT_REGISTER(Hooked);
    ECS_RESOURCE_REGISTER(Score);
    ecs_set(ecs_new(), Hooked, {4});
    ecs_set_resource(Score, {9});
    ecs_observer({.on = EcsOnRemove, .callback = observed});
    take_notes();
    ecs_fini();
    CHECK_NOTES("gone:9 remove:4");
    CHECK(!ecs_id(Hooked) && !ecs_id(Score) && !ecs_id(Position) && !ecs_id(ChildOf) && !ecs_id(Name));

    ecs_init();
    CHECK(ecs_id(ChildOf) && ecs_id(Name) && ecs_id(Disabled) && ecs_id(Abstract));
    ECS_COMPONENT_REGISTER(Speed);
    CHECK(ecs_get(new_with_speed(3), Speed)->value == 3 && COUNT({.terms = {ecs_in(Speed)}}) == 1);
}

static double seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec + now.tv_nsec * 1e-9;
}
static float delta;
static void keep_delta(ecs_iter_t *it) { delta = it->delta_time; }

CASE(frames_are_paced_and_end_at_quit) {
    ecs_fini();
    ecs_with_features({.rest = false, .target_fps = 50});
    ecs_system({.phase = EcsOnUpdate, .callback = keep_delta});
    delta = -1;
    double start = seconds();
    CHECK(ecs_progress() && delta == 0);
    CHECK(ecs_progress() && delta >= 0.0199f && delta <= seconds() - start);
    CHECK(seconds() - start >= 0.0399);
    ecs_quit();
    CHECK(!ecs_progress() && !ecs_progress());
}

CASE(components_are_registered_and_aligned) {
    ecs_component_t before = ecs_id(Position);
    CHECK(before != 0 && ECS_COMPONENT_REGISTER(Position) == before);
    char name[] = "Twin";
    ecs_component_t a = ecs_component({.name = name, .size = 48}), b = ecs_component({.name = name, .size = 48});
    name[0] = 'X';
    CHECK(a != b && motes_lookup("Twin") && motes_lookup("Twin_2"));
    sireflect_struct_desc_t layout = {"Wide", "{ ? }", 512, 256};
    ecs_component_t wide = ecs_component({.size = 512, .struct_desc = &layout}), odd = ecs_component({.size = 3});
    for (int i = 0; i < 9; i++) {
        ecs_entity_t entity = ecs_new();
        ecs_set_cid(entity, odd, "ab");
        ecs_add_cid(entity, a);
        ecs_add_cid(entity, wide);
        CHECK((uintptr_t)ecs_get_cid(entity, a) % 16 == 0 && (uintptr_t)ecs_get_cid(entity, wide) % 256 == 0);
        CHECK(memcmp(ecs_get_cid(entity, wide), (char[512]){0}, 512) == 0);
        CHECK_TEXT(ecs_get_cid(entity, odd), "ab");
    }
}

CASE(values_come_and_go) {
    CHECK(!ecs_is_alive(0) && !ecs_is_alive(UINT64_MAX));
    ecs_entity_t entities[] = {ecs_new(), 0}, entity = entities[0], *next = entities;
    CHECK(ecs_is_alive(entity) && !ecs_has(entity, Position) && !ecs_try_get(entity, Position));
    ecs_remove(entity, Position);
    ecs_set(*next++, Position, {.x = 1, .y = 2});
    CHECK(next == entities + 1);
    ecs_add(entity, Position);
    ecs_get(entity, Position)->x += 4;
    ecs_add(entity, Tag);
    CHECK(ecs_has(entity, Tag) && !ecs_get(entity, Tag) && !ecs_try_get(entity, Tag));
    CHECK(ecs_try_get(entity, Position)->x == 5 && ecs_get(entity, Position)->y == 2);
    ecs_remove(entity, Position);
    ecs_remove(entity, Tag);
    ecs_set_cid(entity, ecs_id(Tag), NULL);
    CHECK(!ecs_has(entity, Position) && ecs_has(entity, Tag));
    ecs_kill(entity);
    ecs_entity_t heir = ecs_new();
    CHECK((uint32_t)heir == (uint32_t)entity && !ecs_is_alive(entity) && ecs_is_alive(heir));
}

CASE(a_value_may_come_from_the_table_that_grows) {
    ecs_component_t big = ecs_component({.size = 400});
    ecs_entity_t last = new_with_speed(7);
    ecs_set_cid(last, big, (char[400]){[399] = 5});
    for (int i = 0; i < 40; i++) {
        ecs_entity_t a = ecs_new(), b = ecs_new();
        ecs_add_cid(a, big);
        ecs_set_cid(a, ecs_id(Speed), ecs_get(last, Speed));
        ecs_set_cid(a, big, ecs_get_cid(last, big));
        ecs_set_cid(b, ecs_id(Speed), ecs_get(a, Speed));
        ecs_set_cid(b, big, ecs_get_cid(a, big));
        ecs_set_cid(b, big, ecs_get_cid(b, big));
        last = b;
    }
    CHECK(ecs_get(last, Speed)->value == 7 && ((char *)ecs_get_cid(last, big))[399] == 5);
}

CASE(hooks_see_each_step) {
    ECS_COMPONENT_REGISTER(Hooked);
    ecs_entity_t entity = ecs_new();
    ecs_set(entity, Hooked, {1});
    ecs_set(entity, Hooked, {2});
    CHECK_NOTES("add:0 set:-1>1 set:1>2");
    ecs_add(entity, Hooked);
    ecs_add(entity, Position);
    ecs_get(entity, Hooked)->value = 3;
    CHECK_NOTES("");
    for (ecs_event_t on = 0; on < 3; on++) ecs_observer({on, {.terms = {ecs_in(Hooked)}}, observed, 0});
    ecs_remove(entity, Hooked);
    ecs_set(entity, Hooked, {4});
    ecs_kill(entity);
    CHECK_NOTES("remove:3 observer:1 add:0 observer:0 set:-1>4 observer:2 remove:4 observer:1");
}

CASE(hooks_see_the_same_steps_from_tools) {
    ECS_COMPONENT_REGISTER(Hooked);
    ECS_RESOURCE_REGISTER(Score);
    ecs_with(ecs_id(Hooked), ecs_id(Tag));
    ecs_entity_t a = new_named("a"), b = new_named("b");
    shell("set a Hooked {value: 0}; set a Hooked {value: 2}; add b Hooked");
    CHECK_NOTES("add:0 set:-1>0 set:0>2 add:0");
    CHECK(ecs_get(a, Hooked)->value == 2 && ecs_get(b, Hooked)->value == -1 && ecs_has(a, Tag) && ecs_has(b, Tag));
    shell("rm a; set Score Score {points: 5}; rm Score Score");
    CHECK_NOTES("remove:2 score:5 gone:5");
}

CASE(requirements_are_added_first) {
    ECS_COMPONENT_REGISTER(Hooked);
    ecs_entity_t old = new_with_speed(1), fresh = ecs_new(), kept = ecs_new();
    ecs_set(kept, Position, {8, 9});
    ecs_with(ecs_id(Speed), ecs_id(Position));
    ecs_with(ecs_id(Position), ecs_id(Hooked));
    ecs_observer({EcsOnAdd, {.terms = {ecs_in(Speed)}}, observed, 0});
    CHECK(!ecs_has(old, Position));
    ecs_add(fresh, Speed);
    CHECK_NOTES("add:0 observer:0");
    ecs_set(kept, Speed, {2});
    ecs_set(old, Speed, {2});
    ecs_remove(fresh, Speed);
    CHECK(ecs_has(fresh, Position) && ecs_has(kept, Hooked) && ecs_get(kept, Position)->x == 8 && ecs_has(old, Hooked));
}

CASE(resources_have_one_value) {
    ECS_RESOURCE_REGISTER(Score);
    CHECK(ecs_id(Score) == 1 && ECS_RESOURCE_REGISTER(Score) == 1 && ECS_RESOURCE_REGISTER(Wind) == 2);
    ecs_resource_desc_t desc = {.name = "Wind", .size = 4};
    CHECK(ecs_resource_init(&desc) == 3 && ecs_resource_init(&desc) == 4);
    CHECK(!ecs_has_resource(Score) && !ecs_try_get_resource(Score) && !ecs_try_get_resource_read(Score));
    ecs_remove_resource(Score);

    ecs_defer_begin();
    ecs_set_resource(Score, {1});
    Score *score = ecs_get_resource(Score);
    ecs_defer_end();
    ecs_set_resource(Wind, {1, 2});
    ecs_set_resource(Score, {2});
    ecs_add(motes_lookup("Score"), Tag);
    score->points++;
    CHECK(ecs_has_resource(Score) && ecs_get_resource_read(Score) == score && ecs_try_get_resource(Score)->points == 3);
    CHECK(COUNT({.terms = {ecs_not(Position)}}) == 0);
    ecs_remove_resource(Score);
    CHECK_NOTES("score:1 score:2 gone:3");
    CHECK(!ecs_has_resource(Score) && ecs_get_resource(Wind)->y == 2);
}

#define HITS 2
ECS_COMPONENT(Ship, {
    Position at;
    int32_t hits[HITS];
    bool armed;
    const char *label;
    struct { double fuel; size_t tanks; } engine;
    ecs_entity_t escort;
});
ECS_COMPONENT(Handle, { unsigned char slot; void *texture; });
ECS_COMPONENT(Packed, { union { int whole; float real; } as; });

CASE(members_show_in_the_shell) {
    ECS_COMPONENT_REGISTER(Ship);
    ECS_COMPONENT_REGISTER(Handle);
    ECS_COMPONENT_REGISTER(Packed);
    ecs_entity_t argo = new_named("argo");
    ecs_set(argo, Ship, {{1, 2}, {3, 4}, true, "Argo", {0.5, 6}, argo});
    CHECK_TEXT(shell("get argo Ship"), "{\"Ship\":{\"at\":{\"x\":1,\"y\":2},\"hits\":[3,4],\"armed\":true,\"label\":\"Argo\","
                                       "\"engine\":{\"fuel\":0.5,\"tanks\":6},\"escort\":\"argo\"}}\n");
    const char *label = ecs_get(argo, Ship)->label;
    shell("set argo Ship {at: {y: 7}}");
    CHECK(strstr(shell("set argo Ship {label: \"other\"}"), "only the game can change"));
    CHECK(ecs_get(argo, Ship)->at.y == 7 && ecs_get(argo, Ship)->label == label);

    ecs_set(argo, Handle, {2, &argo});
    ecs_set(argo, Packed, {{5}});
    CHECK_TEXT(shell("get argo Handle"), "{\"Handle\":{\"slot\":2,\"texture\":null}}\n");
    sireflect_struct_desc_t wrong = {"Short", "{ int a; }", 8, 4};
    ecs_add_cid(argo, ecs_component({.name = "Short", .size = 8, .struct_desc = &wrong}));
    CHECK(ecs_get(argo, Packed)->as.whole == 5 && !motes_lookup("Packed.as") && !motes_lookup("Short.a"));
    CHECK(motes_lookup("Short") && motes_lookup("Handle.slot"));
}
