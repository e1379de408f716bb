/* Systems, the queue, observers and modules. */
#include "harness.h"

#define NOTING(letter) \
    static void letter(ecs_iter_t *it) { CHECK(it->count == 1 && !it->entities), note(#letter); }
NOTING(a)
NOTING(b)
NOTING(c)

static void makes_systems(ecs_iter_t *it) {
    (void)it;
    ecs_system({.phase = EcsPostStart, .callback = c});
}

CASE(phases_run_in_order) {
    void (*callbacks[])(ecs_iter_t *) = {a, b, c};
    for (int phase = EcsPhaseCount - 1; phase > 0; phase--)
        CHECK(ecs_system({.name = "same.name", .phase = phase, .callback = callbacks[phase % 3]}) == EcsPhaseCount - phase);
    ecs_system({.callback = a});
    ecs_run_phase(EcsStart);
    ecs_run_phase(OnRender);
    CHECK_NOTES("b a");
    ecs_system({.phase = EcsStart, .callback = makes_systems});
    ecs_progress();
    CHECK_NOTES("a b c c a b c a b c a b");
    ecs_progress();
    ecs_run_phase(EcsPreStart);
    CHECK_NOTES("a b c a b c a b a");
    shell("pause");
    ecs_progress();
    CHECK_NOTES("c a b");
    CHECK(OnPreUpdate == EcsPreUpdate && OnUpdate == EcsOnUpdate && OnPostUpdate == EcsPostUpdate);
}

CASE(systems_are_ordered_and_switched) {
    ecs_system_id_t first = ecs_system({.phase = EcsOnUpdate, .callback = a, .after = {0, 3}});
    ecs_system_id_t second = ecs_system({.phase = EcsOnUpdate, .callback = b, .after = {0}, .disabled = true});
    ecs_system({.phase = EcsOnUpdate, .callback = c});
    ecs_progress();
    ecs_run_phase(EcsOnUpdate);
    ecs_run_system(second);
    CHECK_NOTES("c a c a");
    ecs_system_enable(second);
    ecs_progress();
    ecs_system_disable(first);
    ecs_run_system(first);
    ecs_run_system(second);
    CHECK_NOTES("c a b b");
}

static ecs_entity_t base, born;
static void changes(ecs_iter_t *it) {
    Speed *speeds = ecs_field(it, 0), value = {1};
    for (uint32_t i = 0; i < it->count; i++) {
        ecs_entity_t entity = it->entities[i];
        CHECK(ecs_is_alive(born = ecs_new()) && COUNT({.terms = {ecs_in(Position)}}) == 0);
        ecs_set_cid(born, ecs_id(Speed), &value);
        value.value = -1;
        if (speeds[i].value == 0) ecs_kill(entity), ecs_kill(entity);
        ecs_add(entity, Position);
        ecs_set(entity, Speed, {10});
        ecs_remove(entity, Speed);
        ecs_set(entity, Speed, {20});
        ecs_is_a(entity, base);
        CHECK(ecs_is_alive(entity) && ecs_get(entity, Speed)->value < 10 && !ecs_is(entity, base));
        speeds[i].value = 9;
    }
}
static void counts(ecs_iter_t *it) { note("%u:%d", it->count, ((Speed *)ecs_field(it, 0))->value); }

CASE(changes_wait_for_the_last_batch) {
    base = ecs_new();
    ecs_entity_t doomed = new_with_speed(0), kept = new_with_speed(2);
    ecs_add(kept, Tag);
    ecs_system({.phase = EcsOnUpdate, .query = {.terms = {ecs_inout(Speed)}}, .callback = changes});
    ecs_system({.phase = EcsOnUpdate, .query = {.terms = {ecs_in(Speed)}, .is_a = base}, .callback = counts});
    ecs_progress();
    CHECK_NOTES("1:20");
    CHECK(!ecs_is_alive(doomed) && ecs_has(kept, Position) && ecs_get(born, Speed)->value == 1);

    ecs_defer_begin();
    ecs_defer_begin();
    char name[] = "kept";
    ecs_set(kept, Name, {name});
    name[0] = 0;
    ecs_add(doomed, Tag);
    ecs_kill(born);
    ecs_set(kept, ChildOf, {born});
    ecs_defer_end();
    CHECK(ecs_is_alive(born));
    ecs_defer_end();
    CHECK(!ecs_is_alive(born) && motes_lookup("kept") == kept);
}

static void heard(ecs_observer_event_t *event) {
    const Speed *given = event->trigger_data, *stored = ecs_try_get(event->entity, Speed);
    note("%c%d:%d/%d", (int)event->user_data, event->event, given ? given->value : -1, stored ? stored->value : -1);
}

CASE(observers_hear_their_terms) {
    ecs_entity_t entity = new_with_speed(1);
    ecs_observer_id_t ids[3];
    for (ecs_event_t on = 0; on < 3; on++) ids[on] = ecs_observer({on, {.terms = {ecs_in(Speed), ecs_not(Tag)}}, heard, 'a'});
    ecs_observer({EcsOnSet, {.terms = {ecs_filter(Speed), ecs_in(Speed)}}, heard, 'b'});
    ecs_set(entity, Speed, {2});
    ecs_add(entity, Position);
    ecs_add(entity, Tag);
    ecs_set(entity, Speed, {3});
    ecs_remove(entity, Tag);
    CHECK_NOTES("a2:2/1 b2:2/1 b2:3/2");
    ecs_remove(entity, Speed);
    ecs_set(entity, Speed, {4});
    CHECK_NOTES("a1:3/3 a0:0/0 a2:4/0 b2:4/0");
    ecs_observer_disable(ids[EcsOnSet]);
    ecs_set(entity, Speed, {5});
    ecs_observer_enable(ids[EcsOnSet]);
    ecs_add(entity, Disabled);
    ecs_set(entity, Speed, {6});
    ecs_remove(entity, Disabled);
    ecs_kill(entity);
    CHECK_NOTES("b2:5/4 a1:6/6");

    ecs_observer({EcsOnAdd, {.terms = {ecs_not(Position)}}, heard, 'c'});
    entity = ecs_new();
    ecs_add(entity, Tag);
    ecs_add_cid(entity, ecs_component({.size = 4}));
    ecs_add(entity, Position);
    CHECK_NOTES("c0:-1/-1 c0:0/-1");
}

static void counts_down(ecs_observer_event_t *event) {
    int left = ((const Speed *)event->trigger_data)->value;
    if (left > 0) ecs_set(event->entity, Speed, {left - 1});
    ecs_add(event->entity, Tag);
    CHECK(left < 300 || !ecs_has(event->entity, Tag));
}
static ecs_resource_t made_late;
static void registers(ecs_observer_event_t *event) {
    int value = 4;
    made_late = ecs_resource_init(&(ecs_resource_desc_t){.size = sizeof value});
    ecs_set_resource_rid(made_late, &value);
    ecs_set_cid(ecs_new(), ecs_component({.size = sizeof value}), &value);
    ecs_run_system(ecs_system({.callback = a}));
    ecs_observer({EcsOnRemove, {.terms = {ecs_in(Tag)}}, registers, 0});
    ecs_kill(event->entity);
    CHECK(ecs_is_alive(event->entity) && COUNT({.terms = {ecs_in(Tag)}}) == 1 && !motes_open_session());
}

CASE(observers_call_back_in) {
    ecs_observer({EcsOnSet, {.terms = {ecs_in(Speed)}}, counts_down, 0});
    ecs_entity_t entity = new_with_speed(300);
    CHECK(ecs_get(entity, Speed)->value == 0 && ecs_has(entity, Tag));
    ecs_observer({EcsOnRemove, {.terms = {ecs_in(Tag)}}, registers, 0});
    ecs_set(entity, Name, {"it"});
    shell("rm it Tag");
    CHECK(!ecs_is_alive(entity) && *(int *)ecs_resource_rid(made_late) == 4);
    CHECK_NOTES("a");
}

CASE(custom_events_are_never_queued) {
    ecs_event_t hit = ecs_event(), other = ecs_event();
    CHECK(hit == 3 && other == 4);
    ecs_entity_t entity = new_with_speed(1);
    ecs_observer({hit, {.terms = {ecs_in(Speed)}}, heard, 'a'});
    ecs_observer({.on = hit, .callback = heard, .user_data = 'b'});
    ecs_defer_begin();
    ecs_observer_trigger(entity, hit, &(Speed){7});
    ecs_observer_trigger(ecs_new(), hit, NULL);
    ecs_observer_trigger(entity, other, NULL);
    CHECK_NOTES("a3:7/1 b3:7/1 b3:-1/-1");
    ecs_defer_end();
}

ECS_COMPONENT(Mass, { int value; });
ECS_MODULE_DECLARE(Inner, {});
ECS_MODULE_DEFINE(Inner);
ECS_MODULE_DECLARE(Outer, { int x, y; });
ECS_MODULE_DEFINE(Outer);

void Inner_import(const Inner_props_t *props) {
    CHECK(props && ecs_module_find(&ecs_id(Inner)));
    ecs_system({.phase = EcsOnUpdate, .callback = b});
}
void Outer_import(const Outer_props_t *props) {
    note("import:%d", props->x + props->y);
    ECS_MODULE_IMPORT(Inner, {});
    ECS_COMPONENT_REGISTER(Mass);
    ecs_system({.name = "A", .phase = EcsOnUpdate, .callback = a});
    ecs_observer({EcsOnAdd, {.terms = {ecs_in(Mass)}}, heard, 'm'});
}
static void import_c(const void *desc) { ecs_system({.phase = *(const ecs_phase_t *)desc, .callback = c}); }

CASE(modules_switch_what_they_made) {
    CHECK(ecs_module_find(&ecs_id(Outer)) == 0);
    ecs_module_id_t outer = ECS_MODULE_IMPORT(world, Outer, {.x = 1, .y = 2});
    CHECK(outer != 0 && ECS_MODULE_IMPORT(Outer, {5, 5}) == outer && ecs_module_find(&ecs_id(Outer)) == outer);
    CHECK(ecs_module_is_enabled(outer) && motes_lookup("Outer.A") && motes_lookup("Outer.Mass"));
    ecs_module_id_t loose = ecs_module({.import = import_c, .desc = &(ecs_phase_t){EcsOnUpdate}, .disabled = true});
    ecs_progress();
    CHECK_NOTES("import:3 b a");
    ecs_module_disable(outer);
    ecs_module_enable(loose);
    ecs_entity_t entity = ecs_new();
    ecs_set(entity, Mass, {2});
    ecs_progress();
    CHECK(!ecs_module_is_enabled(outer) && ecs_module_is_enabled(ecs_id(Inner)) && ecs_get(entity, Mass)->value == 2);
    ecs_module_enable(outer);
    ecs_add(ecs_new(), Mass);
    CHECK_NOTES("b c m0:0/-1");
    ecs_fini();
    CHECK(!ecs_id(Outer) && !ecs_id(Inner));
    ecs_init();
}
