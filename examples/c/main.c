/* Raiders, a small game for the terminal. Run it in the folder that has level.flecs.
 *
 * While it runs, `motes shell --connect http://127.0.0.1:4040` can look into it: try `raid 5`.
 * With --demo it plays by itself, unseen and as fast as it can. */
#include "game.h"

#include <stdio.h>
#include <string.h>

static void raid(motes_call_t *call) {
    ecs_entity_t scout = motes_lookup("Scout");
    if (!scout || call->args[0].integer > WIDTH / 2) {
        call->error = scout ? "that many don't fit" : motes_error();
        return;
    }
    for (int i = 0; i < call->args[0].integer; i++) {
        ecs_entity_t raider = ecs_new();
        ecs_is_a(raider, scout);
        ecs_set(raider, Position, {.x = 2 * i, .y = 0});
    }
}

int main(int argc, char **argv) {
    bool is_demo = argc > 1 && strcmp(argv[1], "--demo") == 0;
    ecs_with_features({.rest = !is_demo, .target_fps = is_demo ? 0 : 30});
    register_types();
    ECS_MODULE_IMPORT(Rules, {.autopilot = is_demo});

    bool is_ready = motes_load_script("level.flecs") &&
                    motes_command({.path = "game.raid", .brief = "Sends in more scouts", .callback = raid,
                                   .params = {{.name = "count", .type = MotesInt}}});
    if (is_ready) {
        if (!is_demo) ECS_MODULE_IMPORT(Terminal, {});
        while (ecs_progress()) continue;
        const Score *score = ecs_get_resource_read(Score);
        printf("You %s, with %d points.\n", score->won ? "won" : "lost", score->points);
    } else {
        fprintf(stderr, "%s\n", motes_error());
    }
    ecs_fini();
    return !is_ready;
}
