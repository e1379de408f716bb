/* The part of flecs.c that is CRuby's alone. */

#include <math.h>

#define HAS_BIGNUMS true

#define IS_NIL(value) NIL_P(value)
#define IS_TRUE(value) ((value) == Qtrue)
#define IS_BOOLEAN(value) ((value) == Qtrue || (value) == Qfalse)
#define IS_FLOAT(value) RB_FLONUM_P(value)
#define IS_SMALL_INTEGER(value) FIXNUM_P(value)
#define IS_SYMBOL(value) SYMBOL_P(value)
#define IS_HASH(value) RB_TYPE_P(value, T_HASH)

#define FLOAT_OF(value) RFLOAT_VALUE(value)
#define INTEGER_OF(value) FIX2LONG(value)
#define SYMBOL_OF(value) (value)
#define HASH_SIZE(hash) RHASH_SIZE(hash)
#define ELEMENT(array, at) RARRAY_AREF(array, at)

#define SYMBOL(symbol) (symbol)
#define UNSIGNED(number) ULL2NUM(number)
#define NEW_HASH(size) rb_hash_new()
#define NEW_ARRAY(size) rb_ary_new_capa(size)
#define SET_ELEMENT(array, at, value) rb_ary_store(array, at, value)

/* The collector finds new objects on the C stack. */
#define HELD 0
#define RELEASE(held) (void)(held)

/* More than an empty world takes, since a used one does. */
#define WORLD_BYTES (1 << 20)

static void free_native(void *object) { motes_rb_free(object, reply); }

static const rb_data_type_t NATIVE_TYPE = {
  .wrap_struct_name = "Flecs::Native",
  .function = {.dfree = free_native},
  .flags = RUBY_TYPED_FREE_IMMEDIATELY | RUBY_TYPED_WB_PROTECTED,
};

static void prepare_native_class(Vm vm) { rb_undef_alloc_func(native_class); }

static Value wrap(Vm vm, void *object) {
  return TypedData_Wrap_Struct(native_class, &NATIVE_TYPE, object);
}

static inline void *unwrap(Vm vm, Value self) { return rb_check_typeddata(self, &NATIVE_TYPE); }

/* The collector sees only a small object, and would let dead worlds pile up. */
static void expect_world(Vm vm) { rb_gc_adjust_memory_usage(WORLD_BYTES); }

/* Registering keeps the Symbol from being freed or moved. */
static uintptr_t intern(Vm vm, const char *name, size_t len) {
  Value symbol = ID2SYM(rb_intern3(name, len, rb_utf8_encoding()));
  rb_gc_register_mark_object(symbol);
  return symbol;
}

static inline void insert_pairs(Vm vm, Value hash, int count, const Value *pairs) {
  rb_hash_bulk_insert(count, pairs, hash);
}

static int visit_pair(Value key, Value value, Value walk) {
  return put_pair(NULL, key, value, (Walk *)walk) ? ST_CONTINUE : ST_STOP;
}

/* rb_hash_foreach without its guard against changes, which is slow and which visit_pair has no
 * need of. CRuby exports it, but does not promise to. */
__attribute__((weak)) int rb_hash_stlike_foreach(Value hash, int (*visit)(Value, Value, Value), Value walk);

static inline void put_pairs(Vm vm, Value hash, Walk *walk) {
  if (rb_hash_stlike_foreach) rb_hash_stlike_foreach(hash, visit_pair, (Value)walk);
  else rb_hash_foreach(hash, visit_pair, (Value)walk);
}

static bool put_bignum(Value value) {
  uint64_t size[2];
  int flags = INTEGER_PACK_LSWORD_FIRST | INTEGER_PACK_NATIVE_BYTE_ORDER;
  int sign = rb_integer_pack(value, size, 2, sizeof *size, 0, flags);
  if (sign == 1 && !size[1]) return put((Cell){size[0] >> 63 ? CELL_UNSIGNED : CELL_INT, .bits = size[0]});
  if (sign == -1 && !size[1] && size[0] <= 1ull << 63) return put((Cell){CELL_INT, .bits = -size[0]});
  /* Near a Float's end, the conversion would call Warning.warn. */
  bool is_finite = rb_absint_numwords(value, 1, NULL) < 1024;
  return put((Cell){CELL_HUGE, .number = is_finite ? rb_big2dbl(value) : sign * HUGE_VAL});
}

static bool put_other(Vm vm, Value value) {
  if (RB_FLOAT_TYPE_P(value)) return put((Cell){CELL_FLOAT, .number = RFLOAT_VALUE(value)});
  if (RB_TYPE_P(value, T_BIGNUM)) return put_bignum(value);
  Value text = SYMBOL_P(value) ? rb_sym2str(value) : value;
  if (!RB_TYPE_P(text, T_STRING)) return put_name(CELL_OTHER, rb_obj_classname(value));
  rb_encoding *encoding = rb_enc_get(text);
  bool is_utf8 = encoding == rb_utf8_encoding() || encoding == rb_ascii8bit_encoding() ||
                 encoding == rb_usascii_encoding() || rb_enc_str_asciionly_p(text);
  if (!is_utf8 && text == value) return put_name(CELL_ENCODED, rb_enc_name(encoding));
  return put_bytes(text == value ? CELL_TEXT : CELL_SYMBOL, RSTRING_PTR(text), RSTRING_LEN(text));
}
