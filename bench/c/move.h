/* The loop that each peer runs. It is not inlined, so that all run the same instructions. */
__attribute__((noinline, aligned(64))) static void move(Position *restrict at, const Velocity *restrict speed, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        at[i].x += speed[i].x;
        at[i].y += speed[i].y;
    }
}
