/* The SIECS interface to Motes, an entity component system.
 *
 * A process has one world, which one thread uses. Descriptors and their strings are copied.
 *
 * What is called *fatal* below prints a line "siecs: CALL: CAUSE" on stderr and aborts, in every build. These
 * always are: a call without a world, an id that is not registered, a dead entity (unless the call says
 * otherwise, or is queued), and NULL for a descriptor, a value or a required callback.
 *
 * Adding, removing, setting, killing and ecs_is_a are *changes*. In a system, a hook, an observer, and
 * between ecs_defer_begin and ecs_defer_end, they are queued with a copy of their value, and reads show the
 * state before them. They are made in order when the system has had its last batch, or before the
 * outermost call returns. One that finds its entity or its target dead is dropped.
 */
#ifndef SIECS_H
#define SIECS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Names that start with siecs_ or SIECS_ serve the other macros. */
#ifdef __cplusplus
extern "C++" {
template <typename T> inline const T *siecs_address(const T &value) { return &value; }
}
#define SIECS_VALUE(T, ...) (T __VA_ARGS__)
#define SIECS_ADDRESS(T, ...) siecs_address<T>(T __VA_ARGS__)
#define SIECS_SIZE(T) (__is_empty(T) ? 0 : sizeof(T))
#define SIECS_EXTERN extern "C"
#define SIECS_PARTIAL_BEGIN \
    _Pragma("GCC diagnostic push") _Pragma("GCC diagnostic ignored \"-Wmissing-field-initializers\"")
#define SIECS_PARTIAL_END _Pragma("GCC diagnostic pop")
#else
#define SIECS_VALUE(T, ...) ((T)__VA_ARGS__)
#define SIECS_ADDRESS(T, ...) (&(T)__VA_ARGS__)
#define SIECS_SIZE(T) sizeof(T)
#define SIECS_EXTERN extern
#define SIECS_PARTIAL_BEGIN
#define SIECS_PARTIAL_END
#endif

#define SIECS_TEXT(...) #__VA_ARGS__
#define SIECS_DECLARE(kind, T, ...)                                                    \
    typedef struct T __VA_ARGS__ T;                                                    \
    __attribute__((unused)) static const char siecs_fields_##T[] = SIECS_TEXT(__VA_ARGS__); \
    SIECS_EXTERN const ecs_##kind##_desc_t siecs_desc_##T;                             \
    SIECS_EXTERN ecs_##kind##_t siecs_id_##T
#define SIECS_DEFINE(kind, T, ...)                                                     \
    static const sireflect_struct_desc_t siecs_struct_##T = {                          \
        #T, siecs_fields_##T, SIECS_SIZE(T), __alignof__(T)};                          \
    SIECS_PARTIAL_BEGIN                                                                \
    const ecs_##kind##_desc_t siecs_desc_##T = {.name = #T, __VA_ARGS__, .struct_desc = &siecs_struct_##T}; \
    SIECS_PARTIAL_END                                                                  \
    ecs_##kind##_t siecs_id_##T = 0

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Ids and the world ---- */

/* 0 is never the id of an entity, component, resource, system or module. */
typedef uint64_t ecs_entity_t;
typedef uint16_t ecs_component_t, ecs_resource_t, ecs_query_id_t, ecs_system_id_t, ecs_event_t, ecs_module_id_t;
typedef uint32_t ecs_observer_id_t;

/* The variable that holds the id of a declared component, relation, resource or module. */
#define ecs_id(T) siecs_id_##T

typedef struct {
    /* Serves the shell, the inspector and the Flecs Explorer on 127.0.0.1:4040, from inside ecs_progress.
     * If the port is busy, that is a warning on stderr. */
    bool rest;
    /* Unless this is 0, ecs_progress sleeps until its frame has lasted 1 / target_fps seconds. */
    uint16_t target_fps;
} ecs_world_feat_desc_t;

/* Makes the world, with no features. Fatal if there is one. */
void ecs_init(void);
/* The same, with features: ecs_with_features({ .target_fps = 60 }). */
void ecs_init_w_features(const ecs_world_feat_desc_t *features);
#define ecs_with_features(...) ecs_init_w_features(SIECS_ADDRESS(ecs_world_feat_desc_t, __VA_ARGS__))
/* Ends the world. It runs on_remove for each resource, then for each component value, and no observers. It sets
 * each ecs_id back to 0, so the next world registers them again. Fatal in a callback. */
void ecs_fini(void);
/* Makes ecs_progress return false from now on. */
void ecs_quit(void);

/* ---- Components ---- */

/* Runs when the value exists, filled with zeroes. A tag's hooks get NULL. */
typedef void (*ecs_component_on_add_t)(ecs_entity_t entity, ecs_component_t component, void *value);
/* Runs before new_value is copied over current_value. */
typedef void (*ecs_component_on_set_t)(ecs_entity_t entity, ecs_component_t component, const void *new_value,
                                       void *current_value);
/* Runs while the value can still be read: at a removal, a kill, or ecs_fini. */
typedef void (*ecs_component_on_remove_t)(ecs_entity_t entity, ecs_component_t component, void *value);

/* Shows a struct's members to scripts, the shell, JSON and saves. `fields` is its body as text, with the braces.
 * If that is not understood, or gives another size, the component works but shows no members. */
typedef struct {
    const char *name;
    const char *fields;
    size_t size;
    size_t align;
} sireflect_struct_desc_t;

typedef struct {
    const char *name;
    /* Values are moved as bytes. Size 0 makes a tag, whose pointers are NULL. */
    uint64_t size;
    /* Each hook may be NULL, and runs before the observers. Writing through a pointer runs none. */
    ecs_component_on_set_t on_set;
    ecs_component_on_remove_t on_remove;
    ecs_component_on_add_t on_add;
    /* With EcsRelationTarget it is a relation, whose value is one ecs_entity_t. */
    uint32_t relation_flags;
    /* Without it, values are aligned to the largest power of two, up to 16, that divides their size. */
    const sireflect_struct_desc_t *struct_desc;
} ecs_component_desc_t;

/* Registers a new component on each call. */
ecs_component_t ecs_component_init(const ecs_component_desc_t *desc);
#define ecs_component(...) ecs_component_init(SIECS_ADDRESS(ecs_component_desc_t, __VA_ARGS__))
/* Registers one into *id if that is 0, and returns *id. The variable must last until ecs_fini. */
ecs_component_t ecs_component_register(ecs_component_t *id, const ecs_component_desc_t *desc);

/* Declares a struct as a component, in a header or not: ECS_COMPONENT_DECLARE(Position, { float x, y; }). */
#define ECS_COMPONENT_DECLARE(T, ...) SIECS_DECLARE(component, T, __VA_ARGS__)
/* Defines it, once in a program. Hooks may follow: ECS_COMPONENT_DEFINE(Position, .on_set = moved). */
#define ECS_COMPONENT_DEFINE(T, ...) SIECS_DEFINE(component, T, .size = SIECS_SIZE(T), ##__VA_ARGS__)
/* Declares and defines it. */
#define ECS_COMPONENT(T, ...) \
    ECS_COMPONENT_DECLARE(T, __VA_ARGS__); \
    ECS_COMPONENT_DEFINE(T)
/* Registers a component or relation with the world, unless that was done. */
#define ECS_COMPONENT_REGISTER(T) ecs_component_register(&ecs_id(T), &siecs_desc_##T)

/* ---- Relations ---- */

typedef enum {
    EcsRelationTarget = 1,
    /* Internal. */
    EcsRelationSource = 2,
    /* Sources die with their target. Without it they lose the relation. */
    EcsRelationCascadeDelete = 4,
    /* These two change nothing. */
    EcsRelationOneToOne = 8,
    EcsRelationOneToMany = 16
} ecs_relation_flags_t;

/* Declares a component { ecs_entity_t target; }. ecs_set links an entity to one live target, and ecs_remove
 * unlinks it. Don't write the target through a pointer. ecs_add is fatal, as it gives none. */
#define ECS_RELATION_DECLARE(T) ECS_COMPONENT_DECLARE(T, { ecs_entity_t target; })
/* Defines it, once in a program, with 0 or EcsRelationCascadeDelete. */
#define ECS_RELATION_DEFINE(T, flags) ECS_COMPONENT_DEFINE(T, .relation_flags = EcsRelationTarget | (flags))
/* The id that an entity has while it is a target of the relation, for ecs_has_cid and for terms. */
#define ecs_source(T) ((ecs_component_t)(ecs_id(T) + 1))

/* ---- Entities ---- */

/* Makes an entity, which is alive at once, in a callback too. */
ecs_entity_t ecs_new(void);
/* False for 0, and for a killed entity ever after. */
bool ecs_is_alive(const ecs_entity_t entity);
/* Deletes an entity. Its instances lose their base. */
void ecs_kill(ecs_entity_t entity);
/* Gives an entity its one base, whose components it shares until it gets its own. Name, Disabled, Abstract and
 * relations are not shared. A cycle is fatal. */
void ecs_is_a(ecs_entity_t entity, ecs_entity_t target);
/* Whether target is the entity, its base, or a base further up. Either may be dead. */
bool ecs_is(ecs_entity_t entity, ecs_entity_t target);

/* Gives an entity a value of zeroes, unless it owns the component. */
void ecs_add_cid(ecs_entity_t entity, ecs_component_t id);
#define ecs_add(entity, T) ecs_add_cid(entity, ecs_id(T))
/* Takes a component away, if the entity owns it. */
void ecs_remove_cid(ecs_entity_t entity, ecs_component_t id);
#define ecs_remove(entity, T) ecs_remove_cid(entity, ecs_id(T))
/* Whether an entity owns or inherits a component. */
bool ecs_has_cid(const ecs_entity_t entity, ecs_component_t id);
#define ecs_has(entity, T) ecs_has_cid(entity, ecs_id(T))
/* The value that an entity owns or inherits; fatal if there is none. The pointer can be written through, and
 * lasts until the next add, remove, kill or ecs_is_a on any entity. */
void *ecs_get_cid(ecs_entity_t entity, ecs_component_t id);
#define ecs_get(entity, T) ((T *)ecs_get_cid(entity, ecs_id(T)))
/* The same, but NULL if there is none. */
void *ecs_try_get_cid(ecs_entity_t entity, ecs_component_t cid);
#define ecs_try_get(entity, T) ((T *)ecs_try_get_cid(entity, ecs_id(T)))
/* Adds a component if need be, and copies a value in, which may be another entity's:
 * ecs_set(ship, Position, { .x = 1, .y = 2 }). */
void ecs_set_cid(ecs_entity_t entity, ecs_component_t id, const void *data);
#define ecs_set(entity, T, ...) ecs_set_cid(entity, ecs_id(T), SIECS_ADDRESS(T, __VA_ARGS__))
/* From now on, adding or setting `component` first adds `require`, and what that requires, to an entity that
 * lacks it. A cycle is fatal. */
void ecs_with(ecs_component_t component, ecs_component_t require);

/* Queues changes until the matching ecs_defer_end. Pairs nest. */
void ecs_defer_begin(void);
/* Makes the queued changes, if this is the outermost pair. Fatal without a matching ecs_defer_begin. */
void ecs_defer_end(void);

/* ---- Resources: one value of a type in the world. Their ids are not those of components. ---- */

typedef void (*ecs_resource_hook_t)(const void *ptr);
typedef struct {
    const char *name;
    uint64_t size;
    /* Gets the incoming value of each set. */
    ecs_resource_hook_t on_set;
    /* Gets the stored value at a removal or at ecs_fini, but not when it is overwritten. */
    ecs_resource_hook_t on_remove;
    const sireflect_struct_desc_t *struct_desc;
} ecs_resource_desc_t;

/* Registers a new resource on each call. It has no value until it is set. */
ecs_resource_t ecs_resource_init(const ecs_resource_desc_t *desc);
/* Registers one into *id if that is 0, and returns *id. The variable must last until ecs_fini. */
ecs_resource_t ecs_resource_register(ecs_resource_t *id, const ecs_resource_desc_t *desc);

/* As for components. */
#define ECS_RESOURCE_DECLARE(T, ...) SIECS_DECLARE(resource, T, __VA_ARGS__)
#define ECS_RESOURCE_DEFINE(T, ...) SIECS_DEFINE(resource, T, .size = SIECS_SIZE(T), ##__VA_ARGS__)
#define ECS_RESOURCE(T, ...) \
    ECS_RESOURCE_DECLARE(T, __VA_ARGS__); \
    ECS_RESOURCE_DEFINE(T)
#define ECS_RESOURCE_REGISTER(T) ecs_resource_register(&ecs_id(T), &siecs_desc_##T)

/* Copies a value in. No call on a resource is ever queued. */
void ecs_set_resource_rid(ecs_resource_t id, const void *data);
#define ecs_set_resource(T, ...) ecs_set_resource_rid(ecs_id(T), SIECS_ADDRESS(T, __VA_ARGS__))
/* The value, which stays at its address until it is removed. Fatal if there is none. */
void *ecs_resource_rid(ecs_resource_t id);
#define ecs_get_resource(T) ((T *)ecs_resource_rid(ecs_id(T)))
#define ecs_get_resource_read(T) ((const T *)ecs_resource_rid(ecs_id(T)))
/* The same, but NULL if there is none. */
void *ecs_try_resource_rid(ecs_resource_t id);
#define ecs_try_get_resource(T) ((T *)ecs_try_resource_rid(ecs_id(T)))
#define ecs_try_get_resource_read(T) ((const T *)ecs_try_resource_rid(ecs_id(T)))
/* Whether it has a value. */
bool ecs_has_resource_rid(const ecs_resource_t id);
#define ecs_has_resource(T) ecs_has_resource_rid(ecs_id(T))
/* Takes the value away, if there is one. */
void ecs_remove_resource_rid(ecs_resource_t id);
#define ecs_remove_resource(T) ecs_remove_resource_rid(ecs_id(T))

/* ---- Queries ---- */

typedef enum { EcsIn, EcsOut, EcsInOut, EcsInOptional, EcsInOutOptional, EcsFilter, EcsNot } ecs_term_access_t;
typedef struct {
    ecs_component_t id;
    ecs_term_access_t access;
} ecs_query_term_t;

/* Owned or inherited. The field is for reading only. */
#define ecs_in(T) SIECS_VALUE(ecs_query_term_t, {ecs_id(T), EcsIn})
/* Owned. The field is for writing, or for both. */
#define ecs_out(T) SIECS_VALUE(ecs_query_term_t, {ecs_id(T), EcsOut})
#define ecs_inout(T) SIECS_VALUE(ecs_query_term_t, {ecs_id(T), EcsInOut})
/* As ecs_in and ecs_inout, but an entity that does not qualify matches too, with a NULL field. */
#define ecs_in_optional(T) SIECS_VALUE(ecs_query_term_t, {ecs_id(T), EcsInOptional})
#define ecs_inout_optional(T) SIECS_VALUE(ecs_query_term_t, {ecs_id(T), EcsInOutOptional})
/* Owned or inherited, with no field. */
#define ecs_filter(T) SIECS_VALUE(ecs_query_term_t, {ecs_id(T), EcsFilter})
/* Neither owned nor inherited, with no field. */
#define ecs_not(T) SIECS_VALUE(ecs_query_term_t, {ecs_id(T), EcsNot})

typedef struct {
    /* Up to the first whose id is 0. */
    ecs_query_term_t terms[16];
    /* Unless this is 0, only entities that inherit from it match, at any depth. */
    ecs_entity_t is_a;
} ecs_query_desc_t;

/* One batch of results, and the place in the rest. It needs no clean-up. */
typedef struct {
    uint32_t count;
    ecs_entity_t *entities;
    /* The seconds between the last two calls of ecs_progress. */
    float delta_time;
    /* Private. */
    struct {
        uint32_t query, batch, row, bare;
        uint16_t fields, shared;
        void *field[16];
        uint64_t room[128];
    } siecs_cursor;
} ecs_iter_t;

/* Makes a query, which also matches what is made later. The result fits an ecs_query_id_t. */
uint32_t ecs_query_init(const ecs_query_desc_t *query);
#define ecs_query(...) ecs_query_init(SIECS_ADDRESS(ecs_query_desc_t, __VA_ARGS__))
/* Ends a query. A later one may get its id. */
void ecs_query_fini(ecs_query_id_t qid);
/* An iterator that stands before the first batch. Iterators may nest. Changes in such a loop are made at once,
 * unless they are deferred: they spoil the batch's pointers, and entities may be missed or seen twice. */
ecs_iter_t ecs_query_iter(ecs_query_id_t query_id);
/* Moves to the next batch, which is never empty, or returns false. Fatal for a system's iterator. */
bool ecs_iter_next(ecs_iter_t *it);
/* An array of it->count values, inherited or not, until the next batch; or NULL for a tag or an absent option.
 * The index counts the terms that have a field, from 0. One beyond them is fatal. */
void *ecs_field(ecs_iter_t *it, uint16_t field_index);
/* Whether the batch inherits that field. */
bool ecs_field_is_shared(ecs_iter_t *it, uint16_t field_index);

/* ---- Systems ---- */

typedef enum {
    /* These three run in the first frame only. */
    EcsPreStart,
    EcsStart,
    EcsPostStart,
    EcsOnLoad,
    EcsPostLoad,
    EcsPreUpdate,
    EcsOnUpdate,
    EcsPostUpdate,
    /* These three also run while the shell has paused the game, with a delta_time of 0. */
    EcsPreRender,
    EcsOnRender,
    EcsPostRender,
    EcsPhaseCount,
    OnPreUpdate = EcsPreUpdate,
    OnUpdate = EcsOnUpdate,
    OnPostUpdate = EcsPostUpdate,
    OnRender = EcsOnRender
} ecs_phase_t;

typedef struct {
    const char *name;
    /* With no terms and no is_a, the callback runs once, with a count of 1 and no entities. */
    ecs_query_desc_t query;
    /* Gets one batch in each call. */
    void (*callback)(ecs_iter_t *);
    /* If left out it is EcsPreStart, and the system runs once. */
    ecs_phase_t phase;
    /* Systems of the same phase that go first; zeros are ignored. Otherwise the oldest goes first. A cycle or
     * another phase is fatal, and so is an id that is still unknown when the phase runs. */
    ecs_system_id_t after[4];
    bool disabled;
} ecs_system_desc_t;

/* Makes a system. Ids are consecutive. */
ecs_system_id_t ecs_system_init(const ecs_system_desc_t *desc);
#define ecs_system(...) ecs_system_init(SIECS_ADDRESS(ecs_system_desc_t, __VA_ARGS__))
/* Runs one frame, phase by phase. Returns true until ecs_quit. Fatal in a callback. */
bool ecs_progress(void);
/* Runs the enabled systems of any phase now. Fatal in a hook, or in an observer of a built-in event. */
void ecs_run_phase(ecs_phase_t phase);
/* Runs one system now, if it is enabled. Fatal if it is running. */
void ecs_run_system(ecs_system_id_t system);
/* Switch a system on and off. */
void ecs_system_enable(ecs_system_id_t system);
void ecs_system_disable(ecs_system_id_t system);

/* ---- Observers ---- */

#define EcsOnAdd 0
#define EcsOnRemove 1
#define EcsOnSet 2

typedef struct {
    ecs_entity_t entity;
    ecs_event_t event;
    uintptr_t user_data;
    /* The value that was added, is about to go, or is about to be stored; or what ecs_observer_trigger got. */
    const void *trigger_data;
} ecs_observer_event_t;
typedef void (*ecs_observer_callback_t)(ecs_observer_event_t *event);

typedef struct {
    ecs_event_t on;
    /* The entity must match this: after an add, and before a removal. A built-in event must also be about one
     * of the terms other than ecs_not, if there are any. */
    ecs_query_desc_t query;
    ecs_observer_callback_t callback;
    uintptr_t user_data;
} ecs_observer_desc_t;

/* Makes an enabled observer. The oldest runs first. A first set sends EcsOnAdd, and then EcsOnSet. */
ecs_observer_id_t ecs_observer_init(const ecs_observer_desc_t *desc);
#define ecs_observer(...) ecs_observer_init(SIECS_ADDRESS(ecs_observer_desc_t, __VA_ARGS__))
/* Switch an observer on and off. It never hears of the events in between. */
void ecs_observer_enable(ecs_observer_id_t id);
void ecs_observer_disable(ecs_observer_id_t id);
/* Makes an event of the game's own. */
ecs_event_t ecs_event(void);
/* Calls the observers of an event that match the entity, before it returns. trigger_data may be NULL. */
void ecs_observer_trigger(ecs_entity_t entity, ecs_event_t event, const void *trigger_data);

/* ---- Modules ---- */

typedef void (*ecs_module_import_t)(const void *desc);
typedef struct {
    const char *name;
    /* Where the module's id is kept, or NULL. The variable must last until ecs_fini. */
    ecs_module_id_t *id;
    /* Gets desc. The components, systems and observers that it registers belong to the module. */
    ecs_module_import_t import;
    const void *desc;
    /* Not used. */
    uint32_t desc_size;
    /* Disables the module after its import. */
    bool disabled;
} ecs_module_desc_t;

/* Imports a module, unless *id says that was done: the first settings win. */
ecs_module_id_t ecs_module_init(const ecs_module_desc_t *desc);
#define ecs_module(...) ecs_module_init(SIECS_ADDRESS(ecs_module_desc_t, __VA_ARGS__))
/* *id if that module is imported, and otherwise 0. */
ecs_module_id_t ecs_module_find(const ecs_module_id_t *id);
/* Let a module's systems and observers run, or stop them. Their own switches stay as they are, and so do the
 * module's components and the modules that it imported. */
void ecs_module_enable(ecs_module_id_t module);
void ecs_module_disable(ecs_module_id_t module);
/* Whether a module is enabled. */
bool ecs_module_is_enabled(const ecs_module_id_t module);

/* Declares the settings M_props_t, and the function M_import for the game to write. */
#define ECS_MODULE_DECLARE(M, ...)                      \
    typedef struct M##_props_t __VA_ARGS__ M##_props_t; \
    SIECS_EXTERN void M##_import(const M##_props_t *props); \
    SIECS_EXTERN void siecs_import_##M(const void *props); \
    SIECS_EXTERN ecs_module_id_t ecs_id(M)
/* Defines the module, once in a program. */
#define ECS_MODULE_DEFINE(M)                                                              \
    void siecs_import_##M(const void *props) { M##_import((const M##_props_t *)props); } \
    ecs_module_id_t ecs_id(M) = 0
/* Imports it and gives its id: ECS_MODULE_IMPORT(Physics, { .gravity = 10 }). The word `world` may come first. */
#define ECS_MODULE_IMPORT(first, ...) \
    SIECS_SECOND(SIECS_PROBE_##first, SIECS_IMPORT, )(first, __VA_ARGS__)

#define SIECS_PROBE_world , SIECS_IMPORT_IN_WORLD
#define SIECS_SECOND(...) SIECS_SECOND_OF(__VA_ARGS__)
#define SIECS_SECOND_OF(first, second, ...) second
#define SIECS_IMPORT_IN_WORLD(word, ...) SIECS_IMPORT(__VA_ARGS__)
#define SIECS_IMPORT(M, ...) \
    ecs_module({#M, &ecs_id(M), siecs_import_##M, SIECS_ADDRESS(M##_props_t, __VA_ARGS__), sizeof(M##_props_t), false})

#ifdef __cplusplus
}
#endif

/* ---- Built-in components ---- */

/* The hierarchy. Children die with their parent, and a cycle is fatal. */
ECS_RELATION_DECLARE(ChildOf);
/* The entity's name, which need not be unique. ecs_set copies the text, and is the only way to change it. */
ECS_COMPONENT_DECLARE(Name, { char *value; });
/* Hides an entity from each query, system and observer that has no term for Disabled. */
ECS_COMPONENT_DECLARE(Disabled, {});
/* Marks a base, and hides it in the same way. Add it last. */
ECS_COMPONENT_DECLARE(Abstract, {});

#endif
