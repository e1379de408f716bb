/* motes.h, and the server. */
#include "harness.h"

#include <arpa/inet.h>
#include <sys/socket.h>
#include <unistd.h>

CASE(scripts_use_the_games_components) {
    write_file("scene.flecs", "\xef\xbb\xbfprefab Boat {\r\n Speed: {3}\r\n mast { Tag }\r\n}\r\nargo : Boat { Position: {1, 2} }");
    CHECK(motes_load_script("scene.flecs"));
    ecs_entity_t argo = motes_lookup("argo"), boat = motes_lookup("Boat"), own = ecs_new();
    CHECK(ecs_get(argo, Position)->y == 2 && ecs_get(argo, Speed)->value == 3 && ecs_has(boat, Abstract));
    CHECK_TEXT(ecs_get(argo, Name)->value, "argo");
    ecs_is_a(own, boat);
    CHECK(COUNT({.terms = {ecs_in(Tag), ecs_in(ChildOf)}}) == 2);

    write_file("bad.flecs", "wreck { Position: {z: 1} }");
    CHECK(!motes_load_script("bad.flecs") && strstr(motes_error(), "bad.flecs:1:"));
    write_file("layout.flecs", "struct Tag(a: f64)");
    CHECK(!motes_load_script("layout.flecs") && strstr(motes_error(), "holds its layout"));
    CHECK(!motes_load_script("missing.flecs") && strstr(motes_error(), "missing.flecs"));
    CHECK(!motes_lookup("\xff") && strstr(motes_error(), "UTF-8"));
}

static ecs_system_id_t metered;
static void idle(ecs_iter_t *it) { (void)it; }
static void stop_metered(ecs_entity_t entity, ecs_component_t component, void *value) {
    (void)entity, (void)component, (void)value;
    ecs_system_disable(metered);
}
ECS_COMPONENT_DECLARE(Quota, { int runs; });
ECS_COMPONENT_DEFINE(Quota, .on_add = stop_metered);

CASE(a_set_survives_a_hook_that_moves_its_entity) {
    ECS_COMPONENT_REGISTER(Quota);
    metered = ecs_system({.name = "Metered", .phase = EcsOnUpdate, .callback = idle});
    shell("set Metered Quota {runs: 7}");
    ecs_entity_t system = motes_lookup("Metered");
    CHECK(ecs_has(system, Disabled) && ecs_get(system, Quota)->runs == 7);
}

static void push(motes_call_t *call) {
    if (call->args[1].integer < 0) {
        call->error = "too slow";
        return;
    }
    ecs_set(call->args[0].entity, Speed, {call->args[1].integer * call->user_data});
    note("%u %g %d", call->count, call->args[2].number, call->args[3].boolean);
    call->result.integer = ecs_get(call->args[0].entity, Speed)->value;
}
static void print(motes_call_t *call) {
    const char *text = call->args[0].string;
    call->result.string = motes_create_resource(call->session, "text/plain", text, strlen(text));
}

CASE(commands_have_typed_parameters_and_make_resources) {
    new_named("argo");
    CHECK(motes_command({.path = "game.push", .brief = "Speeds a ship up", .result = MotesInt, .callback = push, .user_data = 2,
                         .params = {{.name = "ship", .type = MotesEntity}, {.name = "by", .type = MotesInt},
                                    {"share", MotesFloat, NULL, true}, {"hard", MotesBool, NULL, true}}}));
    CHECK(motes_command({"game.print", NULL, {{.name = "text", .type = MotesString}}, MotesResource, print, 0}));
    CHECK(!motes_command({.path = "unscoped", .callback = push}) && strstr(motes_error(), "scope"));
    ecs_entity_t session = motes_open_session();
    CHECK_TEXT(motes_run_line(session, "push argo 2; push argo (1 + 2) 0.5 true"), "4\n6\n");
    CHECK_NOTES("2 0 0 4 0.5 1");
    CHECK(!motes_run_line(session, "push argo -1") && strstr(motes_error(), "too slow"));
    CHECK(!motes_run_line(session, "push argo fast") && strstr(motes_error(), "'by'"));

    CHECK_TEXT(motes_run_line(session, "print hello"), "{\"name\":\"1\",\"content_type\":\"text/plain\"}\n");
    size_t size;
    const char *type, *bytes = motes_read_resource(session, "1", &size, &type);
    CHECK(size == 5 && memcmp(bytes, "hello", 5) == 0 && strcmp(type, "text/plain") == 0);
    CHECK(!motes_read_resource(session, "2", NULL, NULL) && !motes_create_resource(session, "none", NULL, 0));
    ecs_kill(session);
    CHECK(!motes_run_line(session, "ls"));
}

ECS_COMPONENT(Label, { const char *text; });
ECS_COMPONENT(Texture, { void *pixels; });
ECS_RESOURCE(Round, { int number; });
static void reset(ecs_observer_event_t *event) { note("%d", ((const Speed *)event->trigger_data)->value); }

CASE(saves_bring_the_simulation_back) {
    ECS_COMPONENT_REGISTER(Label);
    ECS_COMPONENT_REGISTER(Texture);
    ECS_RESOURCE_REGISTER(Round);
    CHECK(motes_make_local(ecs_id(Texture)) && !motes_make_local(ecs_id(Name)));
    ecs_entity_t ship = new_with_speed(1), twin = new_named("x"), other = new_named("x");
    ecs_set(ship, Label, {"Argo"});
    ecs_set(twin, Texture, {&ship});
    ecs_set(twin, ChildOf, {ship});
    ecs_set_resource(Round, {1});
    Round *round = ecs_get_resource(Round);
    Speed *speed = ecs_get(ship, Speed);
    ecs_observer({EcsOnSet, {.terms = {ecs_in(Speed)}}, reset, 0});
    uint64_t before, after;
    CHECK(motes_digest(&before) && motes_save("game.motes") && motes_save("game.json"));
    speed->value = 2;
    CHECK(motes_digest(&after) && after != before);
    for (int i = 0; i < 2; i++) {
        ecs_get(ship, Speed)->value = round->number = 5;
        ecs_kill(other);
        CHECK(motes_load(i ? "game.json" : "game.motes") && motes_digest(&after) && after == before);
        CHECK(ecs_get_resource(Round) == round && round->number == 1 && ecs_get(twin, ChildOf)->target == ship);
        CHECK_TEXT(ecs_get(ship, Label)->text, "Argo");
        CHECK_TEXT(ecs_get(other, Name)->value, "x");
        CHECK_NOTES("1");
    }
    CHECK(COUNT({.terms = {ecs_inout(Texture)}}) == 1);
    write_file("broken.motes", "not a save");
    CHECK(!motes_load("broken.motes") && !motes_load("missing.motes") && !motes_save("missing/game.motes"));
    ecs_add_cid(ship, ecs_component({.name = "Blob", .size = 4}));
    CHECK(!motes_save("game.motes") && strstr(motes_error(), "Blob"));
}

CASE(snapshots_see_writes_through_kept_pointers) {
    ECS_RESOURCE_REGISTER(Round);
    ecs_set_resource(Round, {0});
    ecs_entity_t ship = new_with_speed(0), session = motes_open_session();
    CHECK(motes_run_line(session, "record 3"));
    Round *round = ecs_get_resource(Round);
    Speed *speed = ecs_get(ship, Speed);
    for (int frame = 1; frame <= 12; frame++) {
        speed->value = round->number = frame;
        ecs_progress();
    }
    CHECK(motes_run_line(session, "rewind 2"));
    CHECK(ecs_get(ship, Speed)->value == 10 && round->number == 10);
}

static struct sockaddr_in loopback(uint16_t port) {
    return (struct sockaddr_in){.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
}

/* Whether this process has a socket on that port of 127.0.0.1. */
static bool holds_port(uint16_t port) {
    struct sockaddr_in wanted = loopback(port), found;
    for (int fd = 0; fd < 256; fd++)
        if (getsockname(fd, (struct sockaddr *)&found, &(socklen_t){sizeof found}) == 0 && found.sin_family == AF_INET &&
            found.sin_port == wanted.sin_port && found.sin_addr.s_addr == wanted.sin_addr.s_addr)
            return true;
    return false;
}

static const char *ask(uint16_t port, const char *request) {
    static char reply[4096];
    struct sockaddr_in address = loopback(port);
    int client = socket(AF_INET, SOCK_STREAM, 0);
    CHECK(holds_port(port) && connect(client, (struct sockaddr *)&address, sizeof address) == 0);
    dprintf(client, "%s HTTP/1.1\r\nHost: 127.0.0.1:%d\r\nConnection: close\r\n\r\n", request, port);
    ssize_t length = 0, got;
    while ((got = recv(client, reply + length, sizeof reply - 1 - length, MSG_DONTWAIT)) != 0) {
        length += got > 0 ? got : 0;
        ecs_progress();
        usleep(1000);
    }
    close(client);
    reply[length] = 0;
    return reply;
}

static void edit_through(uint16_t port) {
    ecs_entity_t argo = new_named("argo");
    ecs_set(argo, Position, {1, 2});
    CHECK(strstr(ask(port, "GET /component/argo?component=Position"), "{\"x\":1,\"y\":2}"));
    ask(port, "PUT /component/argo?component=Position&value=%7B%22y%22:5%7D");
    CHECK(ecs_get(argo, Position)->x == 1 && ecs_get(argo, Position)->y == 5);
}

ENLIST("server", a_free_port_is_served, NULL, NULL) {
    uint16_t port = motes_serve(0);
    edit_through(port);
    CHECK(!motes_serve(port));
}

/* The one line on stderr, which the caller checks, is from the second world. */
ENLIST("server", the_feature_serves_its_port_or_warns, NULL, NULL) {
    struct sockaddr_in address = loopback(4040);
    int blocker = socket(AF_INET, SOCK_STREAM, 0);
    setsockopt(blocker, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int));
    bool was_free = bind(blocker, (struct sockaddr *)&address, sizeof address) == 0 && listen(blocker, 1) == 0;
    ecs_fini();
    ecs_with_features({.rest = true});
    CHECK(ecs_progress());
    close(blocker);
    if (!was_free) return;
    ecs_fini();
    ecs_with_features({.rest = true});
    ECS_COMPONENT_REGISTER(Position);
    edit_through(4040);
}
