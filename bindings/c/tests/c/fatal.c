/* Misuse. Each case runs in a child process, which must print one line and abort. */
#include "harness.h"

static void idle(ecs_iter_t *it) { (void)it; }
static void ignore(ecs_observer_event_t *event) { (void)event; }
static ecs_entity_t dead(void) {
    ecs_entity_t entity = ecs_new();
    ecs_kill(entity);
    return entity;
}
static ecs_resource_t resource(void) { return ecs_resource_init(&(ecs_resource_desc_t){.name = "Wind", .size = 4}); }

#define NAMED(line) NAMED_AT(line)
#define NAMED_AT(line) line_##line
#define FATAL_AT(name, ...) FATAL(name, __VA_ARGS__)
/* A call of a function, and a part of what it must say. */
#define REFUSES(function, arguments, cause) FATAL_AT(NAMED(__LINE__), #function, cause) { function arguments; }
#define NEEDS_WORLD(function, arguments) FATAL_AT(NAMED(__LINE__), #function, "no world") { ecs_fini(), function arguments; }

NEEDS_WORLD(ecs_fini, ())
NEEDS_WORLD(ecs_quit, ())
NEEDS_WORLD(ecs_new, ())
NEEDS_WORLD(ecs_is_alive, (1))
NEEDS_WORLD(ecs_get_cid, (1, 1))
NEEDS_WORLD(ecs_progress, ())
NEEDS_WORLD(ecs_event, ())
NEEDS_WORLD(ecs_defer_begin, ())
NEEDS_WORLD(ecs_module_find, (NULL))
NEEDS_WORLD(motes_open_session, ())
REFUSES(ecs_init, (), "already")
REFUSES(ecs_init_w_features, (&(ecs_world_feat_desc_t){0}), "already")

REFUSES(ecs_init_w_features, (NULL), "NULL")
REFUSES(ecs_component_init, (NULL), "NULL")
REFUSES(ecs_resource_init, (NULL), "NULL")
REFUSES(ecs_resource_register, (NULL, &(ecs_resource_desc_t){0}), "NULL")
REFUSES(ecs_query_init, (NULL), "NULL")
REFUSES(ecs_system_init, (NULL), "NULL")
REFUSES(ecs_observer_init, (NULL), "NULL")
REFUSES(ecs_module_init, (NULL), "NULL")
REFUSES(ecs_iter_next, (NULL), "NULL")
REFUSES(motes_load_script, (NULL), "NULL")
REFUSES(ecs_system_init, (&(ecs_system_desc_t){0}), "callback is NULL")
REFUSES(ecs_observer_init, (&(ecs_observer_desc_t){0}), "callback is NULL")
REFUSES(ecs_module_init, (&(ecs_module_desc_t){0}), "callback is NULL")
REFUSES(ecs_set_cid, (ecs_new(), ecs_id(Speed), NULL), "NULL")
REFUSES(ecs_set_resource_rid, (resource(), NULL), "NULL")

REFUSES(ecs_add_cid, (ecs_new(), 0), "ECS_COMPONENT_REGISTER")
REFUSES(ecs_remove_cid, (ecs_new(), 99), "component 99")
REFUSES(ecs_has_cid, (ecs_new(), 99), "component 99")
REFUSES(ecs_get_cid, (ecs_new(), 99), "component 99")
REFUSES(ecs_try_get_cid, (ecs_new(), 99), "component 99")
REFUSES(ecs_set_cid, (ecs_new(), 99, ""), "component 99")
REFUSES(ecs_with, (ecs_id(Tag), 99), "component 99")
REFUSES(ecs_query_init, (&(ecs_query_desc_t){.terms = {{99, EcsIn}}}), "component 99")
REFUSES(ecs_query_init, (&(ecs_query_desc_t){.terms = {{1, 7}}}), "ecs_term_access_t")
REFUSES(ecs_set_resource_rid, (1, ""), "resource 1")
REFUSES(ecs_resource_rid, (0), "resource 0")
REFUSES(ecs_try_resource_rid, (1), "resource 1")
REFUSES(ecs_has_resource_rid, (1), "resource 1")
REFUSES(ecs_remove_resource_rid, (1), "resource 1")
REFUSES(ecs_query_iter, (1), "query 1")
REFUSES(ecs_query_fini, (0), "query 0")
REFUSES(ecs_run_system, (1), "system 1")
REFUSES(ecs_system_enable, (0), "system 0")
REFUSES(ecs_system_disable, (1), "system 1")
REFUSES(ecs_run_phase, (EcsPhaseCount), "not a phase")
REFUSES(ecs_system_init, (&(ecs_system_desc_t){.callback = idle, .phase = EcsPhaseCount}), "not a phase")
REFUSES(ecs_observer_enable, (1), "observer 1")
REFUSES(ecs_observer_disable, (1), "observer 1")
REFUSES(ecs_observer_init, (&(ecs_observer_desc_t){.on = 3, .callback = ignore}), "event 3")
REFUSES(ecs_observer_trigger, (ecs_new(), 3, NULL), "event 3")
REFUSES(ecs_module_enable, (1), "module 1")
REFUSES(ecs_module_disable, (1), "module 1")
REFUSES(ecs_module_is_enabled, (0), "module 0")

REFUSES(ecs_kill, (dead()), "not alive")
REFUSES(ecs_kill, (0), "not alive")
REFUSES(ecs_add_cid, (dead(), ecs_id(Tag)), "not alive")
REFUSES(ecs_add_cid, (dead(), ecs_id(Speed)), "not alive")
REFUSES(ecs_remove_cid, (dead(), ecs_id(Speed)), "not alive")
REFUSES(ecs_has_cid, (dead(), ecs_id(Speed)), "not alive")
REFUSES(ecs_get_cid, (dead(), ecs_id(Speed)), "not alive")
REFUSES(ecs_try_get_cid, (dead(), ecs_id(Speed)), "not alive")
REFUSES(ecs_set_cid, (dead(), ecs_id(Speed), &(Speed){1}), "not alive")
REFUSES(ecs_set_cid, (ecs_new(), ecs_id(ChildOf), &(ChildOf){dead()}), "not alive")
REFUSES(ecs_is_a, (dead(), ecs_new()), "not alive")
REFUSES(ecs_is_a, (ecs_new(), dead()), "not alive")
REFUSES(ecs_query_init, (&(ecs_query_desc_t){.is_a = dead()}), "not alive")
REFUSES(ecs_observer_trigger, (dead(), ecs_event(), NULL), "not alive")

REFUSES(ecs_get_cid, (new_named("two\nlines"), ecs_id(Speed)), "has no Speed")
REFUSES(ecs_resource_rid, (resource()), "Wind has no value")
REFUSES(ecs_add_cid, (ecs_new(), ecs_id(ChildOf)), "needs a target")
REFUSES(ecs_add_cid, (ecs_new(), ecs_source(ChildOf)), "can't be changed")
REFUSES(ecs_component_init, (&(ecs_component_desc_t){.size = UINT64_MAX}), "size")
REFUSES(ecs_component_init, (&(ecs_component_desc_t){.size = 4, .relation_flags = EcsRelationTarget}), "size 4")
REFUSES(ecs_defer_end, (), "no ecs_defer_begin")
REFUSES(ecs_with, (ecs_id(Tag), ecs_id(Tag)), "cycle")

FATAL(cycle_of_requirements, "ecs_with", "cycle") {
    ecs_with(ecs_id(Tag), ecs_id(Speed));
    ecs_with(ecs_id(Speed), ecs_id(Position));
    ecs_with(ecs_id(Position), ecs_id(Tag));
}
FATAL(cycle_of_bases, "ecs_is_a", "cycle") {
    ecs_entity_t a = ecs_new(), b = ecs_new();
    ecs_is_a(a, b);
    ecs_is_a(b, a);
}
FATAL(queued_cycle_of_parents, "ecs_set_cid", "cycle") {
    ecs_entity_t a = ecs_new(), b = ecs_new();
    ecs_defer_begin();
    ecs_set(a, ChildOf, {b});
    ecs_set(b, ChildOf, {a});
    ecs_defer_end();
}
FATAL(field_past_the_last, "ecs_field", "no field 1") {
    new_with_speed(1);
    ecs_iter_t it = ecs_query_iter(ecs_query({.terms = {ecs_in(Speed), ecs_not(Tag)}}));
    ecs_iter_next(&it);
    ecs_field(&it, 1);
}
FATAL(ended_query, "ecs_iter_next", "query 1") {
    ecs_iter_t it = ecs_query_iter(ecs_query({.terms = {ecs_in(Speed)}}));
    ecs_query_fini(1);
    ecs_iter_next(&it);
}
FATAL(cycle_of_systems, "ecs_system_init", "cycle") {
    ecs_system({.callback = idle, .after = {2}});
    ecs_system({.callback = idle, .after = {1}});
}
REFUSES(ecs_system_init, (&(ecs_system_desc_t){.callback = idle, .after = {1}}), "cycle")
FATAL(after_another_phase, "ecs_system_init", "another phase") {
    ecs_system({.callback = idle, .phase = EcsOnUpdate, .after = {ecs_system({.callback = idle})}});
}
FATAL(after_no_system, "ecs_progress", "system 7") {
    ecs_system({.callback = idle, .phase = EcsOnUpdate, .after = {7}});
    ecs_progress();
}

#define IN_SYSTEM(function, arguments, cause)                                  \
    static void calls_##function(ecs_iter_t *it) { (void)it, function arguments; } \
    FATAL(function##_in_a_system, #function, cause) { ecs_run_system(ecs_system({.callback = calls_##function})); }
IN_SYSTEM(ecs_fini, (), "callback")
IN_SYSTEM(ecs_progress, (), "callback")
IN_SYSTEM(ecs_iter_next, (it), "one batch")
IN_SYSTEM(ecs_run_system, (1), "running already")

static void sets_again(ecs_entity_t entity, ecs_component_t id, const void *incoming, void *current) {
    (void)current;
    ecs_set_cid(entity, id, incoming);
}
FATAL(endless_chain, "ecs_set_cid", "endless") { ecs_set_cid(ecs_new(), ecs_component({.on_set = sets_again}), NULL); }
