/* What Motes adds to siecs.h: scripts, the shell, the server and saves.
 *
 * Bad text and bad files never abort. A call that fails returns false, 0 or NULL, and motes_error says why. As in
 * siecs.h, a call without a world is fatal, and so is NULL where a string or descriptor is needed.
 *
 * Text and bytes that a call returns belong to the library, and last until the same function is called again.
 * The calls marked "between frames" fail where changes are queued: in systems, hooks, observers, and after
 * ecs_defer_begin.
 */
#ifndef MOTES_H
#define MOTES_H

#include "siecs.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Why the last call that failed did so. It lasts until the next failure. */
const char *motes_error(void);

/* ---- Scripts ---- */

/* Runs a Flecs Script file, between frames. It can use the components and resources that are registered. A script
 * with an error stays in the world, where the shell can correct it. */
bool motes_load_script(const char *path);
/* The entity at a path such as "fleet.argo". */
ecs_entity_t motes_lookup(const char *path);

/* ---- The shell ---- */

/* Serves the shell, the inspector and the Flecs Explorer on a port of 127.0.0.1, as the feature `rest` does on
 * 4040. With 0 the system picks a free one. Returns the port. Between frames. */
uint16_t motes_serve(uint16_t port);
/* Opens a session, between frames. It changes nothing in the simulation, and ecs_kill closes it. */
ecs_entity_t motes_open_session(void);
/* Runs a line of commands up to the first that fails, between frames. Returns their results as JSON, each
 * followed by a newline. */
const char *motes_run_line(ecs_entity_t session, const char *line);

typedef enum { MotesVoid, MotesBool, MotesInt, MotesFloat, MotesString, MotesEntity, MotesResource } motes_type_t;

/* A value of one of those types. A resource is its name, in `string`. */
typedef union {
    bool boolean;
    int64_t integer;
    double number;
    const char *string;
    ecs_entity_t entity;
} motes_value_t;

typedef struct {
    const char *name;
    /* Neither MotesVoid nor MotesResource. */
    motes_type_t type;
    /* For `help`; may be NULL. */
    const char *brief;
    /* It may be left out, and then so must those after it. */
    bool optional;
} motes_param_t;

/* One run of a command. Strings that the command puts in it are copied after it returns. */
typedef struct {
    ecs_entity_t session;
    uintptr_t user_data;
    /* How many arguments were given. The others are zeroes. */
    uint32_t count;
    motes_value_t args[8];
    /* For the command to fill, if it has a result. */
    motes_value_t result;
    /* The command fails if it puts a message here. */
    const char *error;
} motes_call_t;

typedef struct {
    /* A scope and a name, such as "game.commands.spawn". Users type the name. */
    const char *path;
    /* For `help`; may be NULL. */
    const char *brief;
    /* Up to the first without a name. */
    motes_param_t params[8];
    motes_type_t result;
    /* Runs between frames, so its changes are made at once. */
    void (*callback)(motes_call_t *call);
    uintptr_t user_data;
} motes_command_desc_t;

/* Adds a command to all sessions, between frames. The shell converts and checks its arguments. */
bool motes_command_init(const motes_command_desc_t *desc);
#define motes_command(...) motes_command_init(SIECS_ADDRESS(motes_command_desc_t, __VA_ARGS__))

/* Keeps a copy of a file that a command has produced, such as a screenshot, while the session is open. Returns
 * the name of that resource of the shell, which has nothing to do with ecs_resource_t. */
const char *motes_create_resource(ecs_entity_t session, const char *content_type, const void *bytes, size_t size);
/* The bytes of such a resource. `size` and `content_type` are filled unless they are NULL. */
const void *motes_read_resource(ecs_entity_t session, const char *name, size_t *size, const char **content_type);

/* ---- Saves ---- */

/* Writes the simulation to a file, between frames: as JSON if the path ends in ".json". Fails, naming the type,
 * for a value that shows no members or holds a pointer other than to text, unless its component is local. */
bool motes_save(const char *path);
/* Replaces the simulation with a saved one, between frames. Hooks and observers hear of what differs. Members
 * that are text then point to copies which last until ecs_fini: don't free those. */
bool motes_load(const char *path);
/* Gives a hash of the simulation, for peers and replays to compare. It fails where motes_save would. */
bool motes_digest(uint64_t *digest);
/* Keeps a component, such as a texture's handle, out of saves and digests. Call it between frames, before any
 * entity has the component. Queries for it have one entity in each batch. */
bool motes_make_local(ecs_component_t component);

#ifdef __cplusplus
}
#endif

#endif
