/* Keys and drawing, on a POSIX terminal. */
#include "game.h"

#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <termios.h>
#include <unistd.h>

ECS_MODULE_DEFINE(Terminal);

static struct termios before;
static char screen[HEIGHT][WIDTH];

static void restore_terminal(void) { tcsetattr(STDIN_FILENO, TCSANOW, &before); }

static void ReadKeys(ecs_iter_t *it) {
    (void)it;
    Input *input = ecs_get_resource(Input);
    *input = (Input){0};
    char key;
    while (poll(&(struct pollfd){.fd = STDIN_FILENO, .events = POLLIN}, 1, 0) > 0 && read(STDIN_FILENO, &key, 1) == 1) {
        input->move = (key == 'd') - (key == 'a');
        input->fire |= key == ' ';
        if (key == 'q' || key == before.c_cc[VINTR]) ecs_quit();
    }
}

static void Paint(ecs_iter_t *it) {
    const Position *at = ecs_field(it, 0);
    const Look *look = ecs_field(it, 1);
    for (uint32_t i = 0; i < it->count; i++)
        if (at[i].x >= 0 && at[i].x < WIDTH && at[i].y >= 0 && at[i].y < HEIGHT) screen[(int)at[i].y][(int)at[i].x] = look[i].glyph;
}

static void Show(ecs_iter_t *it) {
    (void)it;
    printf("\033[H\033[Ja and d move, space fires, q quits. Score: %d\n", ecs_get_resource_read(Score)->points);
    for (int y = 0; y < HEIGHT; y++) printf("|%.*s|\n", WIDTH, screen[y]);
    fflush(stdout);
    memset(screen, ' ', sizeof screen);
}

void Terminal_import(const Terminal_props_t *props) {
    (void)props;
    if (tcgetattr(STDIN_FILENO, &before) == 0) {
        struct termios raw = before;
        raw.c_lflag &= ~(tcflag_t)(ICANON | ECHO | ISIG);
        tcsetattr(STDIN_FILENO, TCSANOW, &raw);
        atexit(restore_terminal);
    }
    memset(screen, ' ', sizeof screen);
    ecs_system({.name = "ReadKeys", .phase = EcsOnLoad, .callback = ReadKeys});
    ecs_system({.name = "Paint", .phase = EcsOnRender, .callback = Paint, .query.terms = {ecs_in(Position), ecs_in(Look)}});
    ecs_system({.name = "Show", .phase = EcsPostRender, .callback = Show});
}
