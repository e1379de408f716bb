/* The most ids, terms and parameters. */
#include "harness.h"

static void idle(ecs_iter_t *it) { (void)it; }
static void import_nothing(const void *desc) { (void)desc; }

/* Takes every id in turn, and then asks for one more. */
#define RUNS_OUT(what, function, ...)                           \
    ENLIST("limits", what, #function, "at most 65535 " #what) { \
        while (function(__VA_ARGS__) < UINT16_MAX) continue;    \
        function(__VA_ARGS__);                                  \
    }
RUNS_OUT(components, ecs_component_init, &(ecs_component_desc_t){0})
RUNS_OUT(resources, ecs_resource_init, &(ecs_resource_desc_t){0})
RUNS_OUT(queries, ecs_query_init, &(ecs_query_desc_t){.terms = {ecs_in(Speed)}})
RUNS_OUT(systems, ecs_system_init, &(ecs_system_desc_t){.callback = idle})
RUNS_OUT(modules, ecs_module_init, &(ecs_module_desc_t){.import = import_nothing})

ENLIST("limits", events, "ecs_event", "at most 65535 events") {
    for (;;) ecs_event();
}

ENLIST("limits", relation_in_the_last_place, "ecs_component_init", "at most 65535 components") {
    while (ecs_component_init(&(ecs_component_desc_t){0}) < UINT16_MAX - 1) continue;
    ecs_component_init(&(ecs_component_desc_t){.relation_flags = EcsRelationTarget});
}

CASE(the_ids_of_ended_queries_are_used_again_lowest_first) {
    for (int at = 0; at < 4; at++) ecs_query({.terms = {ecs_in(Speed)}});
    ecs_query_fini(2);
    ecs_query_fini(3);
    for (int at = 0; at < 3; at++) note("%d", (int)ecs_query({.terms = {ecs_in(Speed)}}));
    CHECK_NOTES("2 3 5");
}

CASE(a_query_may_fill_its_descriptor) {
    ecs_query_desc_t desc = {0};
    ecs_entity_t entity = ecs_new();
    CHECK(sizeof desc.terms / sizeof *desc.terms == 16);
    for (int at = 0; at < 16; at++) {
        desc.terms[at].id = ecs_component({.size = sizeof at});
        ecs_set_cid(entity, desc.terms[at].id, &at);
    }
    ecs_iter_t it = ecs_query_iter(ecs_query_init(&desc));
    CHECK(ecs_iter_next(&it) && *(int *)ecs_field(&it, 15) == 15);
}

static void give_last(motes_call_t *call) { call->result.integer = call->args[call->count - 1].integer; }

CASE(a_command_may_fill_its_descriptor) {
    static const char *const NAMES[] = {"a", "b", "c", "d", "e", "f", "g", "h"};
    motes_command_desc_t desc = {.path = "tools.last", .result = MotesInt, .callback = give_last};
    CHECK(sizeof desc.params / sizeof *desc.params == 8);
    for (int at = 0; at < 8; at++) desc.params[at].name = NAMES[at], desc.params[at].type = MotesInt;
    CHECK(motes_command_init(&desc));
    CHECK_TEXT(shell("last 1 2 3 4 5 6 7 8"), "8\n");
}
