/* Cases register themselves. Each starts in a new world that has the components below. */
#ifndef HARNESS_H
#define HARNESS_H

#include <motes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

ECS_COMPONENT_DECLARE(Position, { float x, y; });
ECS_COMPONENT_DECLARE(Speed, { int value; });
ECS_COMPONENT_DECLARE(Tag, {});

typedef struct Case {
    const char *group, *name;
    void (*run)(void);
    /* For a case that must abort: the call that its one line names, and a part of the cause. */
    const char *call, *cause;
    struct Case *next;
} Case;

void enlist(Case *it);

#define ENLIST(group, name, call, cause)                                      \
    static void name(void);                                                   \
    __attribute__((constructor)) static void enlist_##name(void) {            \
        static Case it = {group, #name, name, call, cause, NULL};             \
        enlist(&it);                                                          \
    }                                                                         \
    static void name(void)
#define CASE(name) ENLIST("cases", name, NULL, NULL)
#define FATAL(name, call, cause) ENLIST("fatal", name, call, cause)

#define CHECK(condition) ((condition) ? (void)0 : fail(__FILE__, __LINE__, #condition, "false"))
#define CHECK_TEXT(actual, expected) check_text(__FILE__, __LINE__, actual, expected)
/* Compares what was noted since the last time. */
#define CHECK_NOTES(expected) CHECK_TEXT(take_notes(), expected)

_Noreturn void fail(const char *file, int line, const char *expected, const char *actual);
void check_text(const char *file, int line, const char *actual, const char *expected);
__attribute__((format(printf, 1, 2))) void note(const char *format, ...);
const char *take_notes(void);

/* How many entities a query matches. */
int count_matches(uint32_t query);
#define COUNT(...) count_matches(ecs_query(__VA_ARGS__))

ecs_entity_t new_with_speed(int value);
ecs_entity_t new_named(const char *name);
/* The results of a line in the shell, or its error. */
const char *shell(const char *line);
void write_file(const char *path, const char *text);

#endif
