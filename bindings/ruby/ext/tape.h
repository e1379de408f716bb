/* The interface of the Rust half. src/tape.rs, src/fault.rs and src/ffi.rs document it. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum {
  CELL_NIL, CELL_BOOL, CELL_INT, CELL_UNSIGNED, CELL_HUGE, CELL_FLOAT, CELL_TEXT, CELL_ENCODED,
  CELL_SYMBOL, CELL_KEY, CELL_ARRAY, CELL_HASH, CELL_OTHER, CELL_OBJECT
} Kind;

typedef enum { STATUS_OK, STATUS_FLECS, STATUS_ARGUMENT, STATUS_TYPE, STATUS_RANGE } Status;

typedef struct {
  uint32_t kind, len;
  union { uint64_t bits; int64_t integer; double number; };
} Cell;

typedef struct {
  Cell *cells;
  size_t cell_count;
  char *bytes;
  size_t byte_count;
} Tape;

uint64_t motes_rb_phase(size_t at);
Tape *motes_rb_reply(void);
uint32_t motes_rb_world(bool has_bignums, Tape *reply);
uint32_t motes_rb_call(void *object, const Tape *arguments, Tape *reply);
uint32_t motes_rb_advance(void *object, const Tape *row, Tape *reply);
void motes_rb_free(void *object, Tape *reply);
const char *motes_rb_key_name(uint32_t key, size_t *len);
