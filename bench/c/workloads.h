/* The workloads, over the few operations that each peer's file defines before it includes this one.
 *
 * The argument is the number of entities. Each line of output is a workload's name, its best time in nanoseconds for
 * one entity, and a sum that all peers must agree on. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return time.tv_sec * 1e9 + time.tv_nsec;
}

#define TIMED(best, operations, ...)                         \
    do {                                                     \
        double start = now();                                \
        __VA_ARGS__;                                         \
        best = fmin(best, (now() - start) / (operations));   \
    } while (0)

int main(int argc, char **argv) {
    int count = argc > 1 ? atoi(argv[1]) : 10000, rounds = count < 100000 ? 20 : 3, frames = 1 + 10000000 / count;
    uint64_t *entities = malloc(count * sizeof *entities), *shuffled = malloc(count * sizeof *shuffled);
    double create = INFINITY, loop = INFINITY, get = INFINITY, change = INFINITY, sum = 0;
    for (int round = 0; round < rounds; round++) {
        begin(count);
        TIMED(create, count, for (int i = 0; i < count; i++) entities[i] = spawn(i % 100));
        uint64_t random = 1;
        for (int i = 0; i < count; i++) {
            random = random * 6364136223846793005u + 1442695040888963407u;
            int other = (random >> 33) % (i + 1);
            shuffled[i] = other < i ? shuffled[other] : 0;
            shuffled[other] = entities[i];
        }
        TIMED(loop, (double)count * frames, for (int i = 0; i < frames; i++) frame());
        double seen = 0;
        for (int pass = 0; pass < rounds; pass++)
            TIMED(get, count, for (int i = 0; i < count; i++) seen += position_of(shuffled[i])->x);
        sum += seen;
        TIMED(change, count, {
            for (int i = 0; i < count; i++) add_health(entities[i]);
            for (int i = 0; i < count; i++) remove_health(entities[i]);
        });
        end();
    }
    printf("loop %g %.0f\nnew_set %g %.0f\nget %g %.0f\nadd_remove %g %.0f\n", loop, sum, create, sum, get, sum, change, sum);
    free(entities);
    free(shuffled);
    return 0;
}
