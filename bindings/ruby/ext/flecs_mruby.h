/* The part of flecs.c that is mruby's alone. */

#define HAS_BIGNUMS false

#define IS_NIL(value) mrb_nil_p(value)
#define IS_TRUE(value) mrb_true_p(value)
#define IS_BOOLEAN(value) (mrb_true_p(value) || mrb_false_p(value))
#define IS_FLOAT(value) mrb_float_p(value)
#define IS_SMALL_INTEGER(value) mrb_integer_p(value)
#define IS_SYMBOL(value) mrb_symbol_p(value)
#define IS_HASH(value) mrb_hash_p(value)

#define FLOAT_OF(value) mrb_float(value)
#define INTEGER_OF(value) mrb_integer(value)
#define SYMBOL_OF(value) mrb_symbol(value)
#define HASH_SIZE(hash) mrb_hash_size(vm, hash)
#define ELEMENT(array, at) RARRAY_PTR(array)[at]

#define SYMBOL(symbol) mrb_symbol_value(symbol)
/* Only a shell's result has such a number here. */
#define UNSIGNED(number) FLOAT((double)(number))
#define NEW_HASH(size) mrb_hash_new_capa(vm, size)
#define NEW_ARRAY(size) mrb_ary_new_capa(vm, size)
#define SET_ELEMENT(array, at, value) mrb_ary_set(vm, array, at, value)

/* The collector holds each new object until it is released. */
#define HELD mrb_gc_arena_save(vm)
#define RELEASE(held) mrb_gc_arena_restore(vm, held)

#define WORLDS_PER_COLLECTION 16

static void free_native(Vm vm, void *object) { motes_rb_free(object, reply); }

static const mrb_data_type NATIVE_TYPE = {"Flecs::Native", free_native};

static void prepare_native_class(Vm vm) { MRB_SET_INSTANCE_TT(native_class, MRB_TT_DATA); }

static Value wrap(Vm vm, void *object) {
  return mrb_obj_value(mrb_data_object_alloc(vm, native_class, object, &NATIVE_TYPE));
}

/* It raises for a copy or a bare instance, which have no type. */
static inline void *unwrap(Vm vm, Value self) { return mrb_data_get_ptr(vm, self, &NATIVE_TYPE); }

/* The collector counts objects, not bytes, and would let dead worlds pile up. */
static void expect_world(Vm vm) {
  static unsigned worlds;
  if (++worlds % WORLDS_PER_COLLECTION == 0) mrb_full_gc(vm);
}

static uintptr_t intern(Vm vm, const char *name, size_t len) { return mrb_intern(vm, name, len); }

static inline void insert_pairs(Vm vm, Value hash, int count, const Value *pairs) {
  for (int at = 0; at < count; at += 2) mrb_hash_set(vm, hash, pairs[at], pairs[at + 1]);
}

static int visit_pair(Vm vm, Value key, Value value, void *walk) {
  return !put_pair(vm, key, value, walk);
}

static inline void put_pairs(Vm vm, Value hash, Walk *walk) {
  mrb_hash_foreach(vm, mrb_hash_ptr(hash), visit_pair, walk);
}

static bool put_other(Vm vm, Value value) {
  if (mrb_string_p(value)) return put_bytes(CELL_TEXT, RSTRING_PTR(value), RSTRING_LEN(value));
  if (!mrb_symbol_p(value)) return put_name(CELL_OTHER, mrb_obj_classname(vm, value));
  mrb_int len;
  const char *name = mrb_sym_name_len(vm, mrb_symbol(value), &len);
  return put_bytes(CELL_SYMBOL, name, len);
}
