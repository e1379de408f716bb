/* Runs the cases of the group that the first argument names; with a second, only the case of that name. */
#include "harness.h"

#include <signal.h>
#include <stdarg.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

ECS_COMPONENT_DEFINE(Position);
ECS_COMPONENT_DEFINE(Speed);
ECS_COMPONENT_DEFINE(Tag);

static Case *first, **last = &first, *current;
static char notes[4096];

void enlist(Case *it) {
    *last = it;
    last = &it->next;
}

void fail(const char *file, int line, const char *expected, const char *actual) {
    printf("%s:%d: in %s\n  expected: %s\n  actual:   %s\n", file, line, current->name, expected, actual);
    exit(1);
}

void check_text(const char *file, int line, const char *actual, const char *expected) {
    if (!actual || strcmp(actual, expected) != 0) fail(file, line, expected, actual ? actual : "NULL");
}

void note(const char *format, ...) {
    size_t used = strlen(notes);
    if (used > 0) notes[used++] = ' ';
    va_list arguments;
    va_start(arguments, format);
    CHECK(vsnprintf(notes + used, sizeof notes - used, format, arguments) < (int)(sizeof notes - used - 1));
    va_end(arguments);
}

const char *take_notes(void) {
    static char taken[sizeof notes];
    strcpy(taken, notes);
    notes[0] = 0;
    return taken;
}

int count_matches(uint32_t query) {
    int count = 0;
    for (ecs_iter_t it = ecs_query_iter(query); ecs_iter_next(&it); count += it.count) CHECK(it.count > 0);
    return count;
}

ecs_entity_t new_with_speed(int value) {
    ecs_entity_t entity = ecs_new();
    ecs_set(entity, Speed, {value});
    return entity;
}

ecs_entity_t new_named(const char *name) {
    ecs_entity_t entity = ecs_new();
    ecs_set(entity, Name, {(char *)name});
    return entity;
}

const char *shell(const char *line) {
    ecs_entity_t session = motes_open_session();
    const char *results = motes_run_line(session, line);
    ecs_kill(session);
    return results ? results : motes_error();
}

void write_file(const char *path, const char *text) {
    FILE *file = fopen(path, "wb");
    CHECK(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

static void run_in_child(void) {
    int ends[2], status;
    CHECK(pipe(ends) == 0);
    pid_t child = fork();
    if (child == 0) {
        setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
        dup2(ends[1], STDERR_FILENO);
        current->run();
        _exit(0);
    }
    close(ends[1]);
    char said[1024] = "", start[128];
    FILE *from = fdopen(ends[0], "r");
    size_t length = fread(said, 1, sizeof said - 1, from);
    fclose(from);
    CHECK(waitpid(child, &status, 0) == child);
    snprintf(start, sizeof start, "siecs: %s: ", current->call);
    if (strstr(said, start) != said) fail(__FILE__, __LINE__, start, said);
    if (!strstr(said, current->cause)) fail(__FILE__, __LINE__, current->cause, said);
    CHECK(strchr(said, '\n') == said + length - 1);
    CHECK(WIFSIGNALED(status) && WTERMSIG(status) == SIGABRT);
}

int main(int argc, char **argv) {
    int count = 0;
    bool has_world = false;
    for (current = first; current && argc > 1; current = current->next) {
        if (strcmp(current->group, argv[1]) != 0 || (argc > 2 && strcmp(current->name, argv[2]) != 0)) continue;
        if (!has_world) {
            ecs_init();
            ECS_COMPONENT_REGISTER(Position);
            ECS_COMPONENT_REGISTER(Speed);
            ECS_COMPONENT_REGISTER(Tag);
        }
        /* A child leaves its parent's world as it was. */
        has_world = current->call != NULL;
        has_world ? run_in_child() : (current->run(), ecs_fini());
        take_notes();
        count++;
    }
    if (has_world) ecs_fini();
    printf("%d passed\n", count);
    return count == 0;
}
