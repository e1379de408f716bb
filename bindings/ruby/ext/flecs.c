/* Flecs::Native: carries Ruby values to the Rust half and back, on tapes.
 *
 * Nothing here runs Ruby code before it raises, so no call starts while another uses the tapes. */

#include "vm.h"

#include <stdlib.h>

#include "tape.h"

/* Types nest 64 deep at most, and a row adds a level. */
#define MAX_DEPTH 70
#define MAX_CELLS (1 << 22)
#define MAX_BYTES (1 << 30)
#define RECENT_KEYS 512

static Module flecs_error, native_class;
static Tape request, *reply;
static size_t cell_room, byte_room;

/* The Symbol of each key, or 0. `recent` leads back from most of them; the rest go by name. */
static uintptr_t *symbols;
static size_t symbol_room;
static struct { uintptr_t symbol; uint32_t key; } recent[RECENT_KEYS];

static inline size_t recent_slot(uintptr_t symbol) {
  return (uint32_t)(symbol ^ symbol >> 16) * 0x9e3779b1u >> 23;
}

/* ---- From Ruby to a tape. Each function gives false if it had to end the tape early. ---- */

static bool grow(void *items, size_t *room, size_t needed, size_t size) {
  size_t wanted = needed < 2 * *room ? 2 * *room : needed;
  void *grown = realloc(*(void **)items, wanted * size);
  if (!grown) return false;
  *(void **)items = grown;
  *room = wanted;
  return true;
}

static inline bool put(Cell cell) {
  if (request.cell_count == cell_room &&
      (cell_room >= MAX_CELLS || !grow(&request.cells, &cell_room, cell_room + 1, sizeof cell))) {
    return false;
  }
  request.cells[request.cell_count++] = cell;
  return true;
}

static bool put_bytes(Kind kind, const char *bytes, size_t len) {
  size_t start = request.byte_count;
  if (len > MAX_BYTES - start) return false;
  if (start + len > byte_room && !grow(&request.bytes, &byte_room, start + len, 1)) return false;
  memcpy(request.bytes + start, bytes, len);
  request.byte_count += len;
  return put((Cell){kind, len, {start}});
}

static bool put_name(Kind kind, const char *name) { return put_bytes(kind, name, strlen(name)); }

static bool put_rare(Vm vm, Value value, int depth);

/* ---- What differs between the VMs beyond spelling. ---- */

typedef struct { int depth; bool is_whole; } Walk;
static inline bool put_value(Vm vm, Value value, int depth);

static inline bool put_pair(Vm vm, Value key, Value value, Walk *walk) {
  return walk->is_whole = put_value(vm, key, walk->depth) && put_value(vm, value, walk->depth);
}

#ifdef MOTES_MRUBY
#include "flecs_mruby.h"
#else
#include "flecs_cruby.h"
#endif

static inline bool put_value(Vm vm, Value value, int depth) {
  if (IS_FLOAT(value)) return put((Cell){CELL_FLOAT, .number = FLOAT_OF(value)});
  if (IS_SMALL_INTEGER(value)) return put((Cell){CELL_INT, .integer = INTEGER_OF(value)});
  if (IS_SYMBOL(value)) {
    size_t slot = recent_slot(SYMBOL_OF(value));
    if (recent[slot].symbol == SYMBOL_OF(value)) return put((Cell){CELL_KEY, .bits = recent[slot].key});
  }
  return put_rare(vm, value, depth);
}

static bool put_rare(Vm vm, Value value, int depth) {
  if (IS_HASH(value)) {
    Walk walk = {depth + 1, depth < MAX_DEPTH && put((Cell){CELL_HASH, HASH_SIZE(value), {0}})};
    if (walk.is_whole) put_pairs(vm, value, &walk);
    return walk.is_whole;
  }
  if (IS_ARRAY(value)) {
    long len = RARRAY_LEN(value);
    bool is_whole = depth < MAX_DEPTH && len < MAX_CELLS && put((Cell){CELL_ARRAY, len, {0}});
    for (long at = 0; is_whole && at < len; at++) is_whole = put_value(vm, ELEMENT(value, at), depth + 1);
    return is_whole;
  }
  if (IS_NIL(value)) return put((Cell){CELL_NIL, 0, {0}});
  if (IS_BOOLEAN(value)) return put((Cell){CELL_BOOL, .bits = IS_TRUE(value)});
  return put_other(vm, value);
}

static inline const Tape *request_of(Vm vm, int count, const Value *values) {
  request.cell_count = request.byte_count = 0;
  for (int at = 0; at < count && put_value(vm, values[at], 0); at++) {}
  return &request;
}

/* ---- From the reply to Ruby. ---- */

static void learn_key(Vm vm, uint32_t key) {
  size_t known = symbol_room, len;
  if (key >= known) {
    if (!grow(&symbols, &symbol_room, key + 1, sizeof *symbols)) REFUSE(flecs_error, "out of memory");
    memset(symbols + known, 0, (symbol_room - known) * sizeof *symbols);
  }
  const char *name = motes_rb_key_name(key, &len);
  uintptr_t symbol = symbols[key] = intern(vm, name, len);
  recent[recent_slot(symbol)].symbol = symbol;
  recent[recent_slot(symbol)].key = key;
}

static Value take_rare(Vm vm, const Cell *cell, const Cell **next);

static inline Value take(Vm vm, const Cell **next) {
  const Cell *cell = (*next)++;
  if (cell->kind == CELL_KEY) {
    if (cell->bits >= symbol_room || !symbols[cell->bits]) learn_key(vm, cell->bits);
    return SYMBOL(symbols[cell->bits]);
  }
  if (cell->kind == CELL_FLOAT) return FLOAT(cell->number);
  return cell->kind == CELL_INT ? INTEGER(cell->integer) : take_rare(vm, cell, next);
}

static Value take_rare(Vm vm, const Cell *cell, const Cell **next) {
  switch (cell->kind) {
  case CELL_HASH: {
    Value hash = NEW_HASH(cell->len), pairs[16];
    for (uint32_t left = cell->len * 2, count; left > 0; left -= count) {
      int held = HELD;
      for (count = 0; count < left && count < 16; count++) pairs[count] = take(vm, next);
      insert_pairs(vm, hash, count, pairs);
      RELEASE(held);
    }
    return hash;
  }
  case CELL_ARRAY: {
    Value array = NEW_ARRAY(cell->len);
    for (uint32_t at = 0; at < cell->len; at++) {
      int held = HELD;
      SET_ELEMENT(array, at, take(vm, next));
      RELEASE(held);
    }
    return array;
  }
  case CELL_BOOL: return BOOLEAN(cell->bits);
  case CELL_UNSIGNED: return UNSIGNED(cell->bits);
  case CELL_TEXT: return STRING(reply->bytes + cell->bits, cell->len);
  case CELL_OBJECT: return wrap(vm, (void *)(uintptr_t)cell->bits);
  default: return NIL;
  }
}

static Value answer(Vm vm, Status status) {
  const Cell *next = reply->cells;
  Value value = reply->cell_count ? take(vm, &next) : NIL;
  switch (status) {
  case STATUS_OK: return value;
  case STATUS_ARGUMENT: RAISE(BUILTIN(ArgumentError), value);
  case STATUS_TYPE: RAISE(BUILTIN(TypeError), value);
  case STATUS_RANGE: RAISE(BUILTIN(RangeError), value);
  default: RAISE(flecs_error, value);
  }
}

/* ---- The methods. ---- */

NATIVE(native_world, 0) {
  expect_world(vm);
  return answer(vm, motes_rb_world(HAS_BIGNUMS, reply));
}

/* call(name, *arguments); src/calls.rs lists them. */
NATIVE(native_call, 1) {
  void *object = unwrap(vm, self);
  return answer(vm, motes_rb_call(object, request_of(vm, count, arguments), reply));
}

/* advance(row): stores a cursor's row, and fills the Array with the next. False if there is none. */
NATIVE(native_advance, 1) {
  void *cursor = unwrap(vm, self);
  Value row = arguments[0];
  if (!IS_ARRAY(row)) REFUSE(BUILTIN(TypeError), "a row is an Array");
  Status status = motes_rb_advance(cursor, request_of(vm, 1, &row), reply);
  if (status != STATUS_OK) return answer(vm, status);
  const Cell *next = reply->cells, *end = next + reply->cell_count;
  for (long at = 0; next < end; at++) SET_ELEMENT(row, at, take(vm, &next));
  return BOOLEAN(reply->cell_count > 0);
}

INIT(flecs) {
  static const char *const PHASES[] = {"ON_START", "ON_LOAD", "PRE_UPDATE", "ON_UPDATE"};
  Module flecs = MODULE("Flecs");
  flecs_error = CLASS_IN(flecs, "Error", BUILTIN(StandardError));
  native_class = CLASS_IN(flecs, "Native", BUILTIN(Object));
  KEEP(flecs_error);
  KEEP(native_class);
  prepare_native_class(vm);
  reply = motes_rb_reply();
  if (!grow(&request.cells, &cell_room, 64, sizeof(Cell)) || !grow(&request.bytes, &byte_room, 256, 1)) {
    REFUSE(flecs_error, "out of memory");
  }
  for (int at = 0; at < 4; at++) CONSTANT(flecs, PHASES[at], INTEGER(motes_rb_phase(at)));
  FUNCTION(native_class, "world", native_world);
  METHOD(native_class, "call", native_call);
  METHOD(native_class, "advance", native_advance);
}
