/* One spelling for what CRuby and mruby both have. `vm` is in scope wherever these are used. */
#pragma once

#ifdef MOTES_MRUBY

#include <mruby.h>
#include <mruby/array.h>
#include <mruby/class.h>
#include <mruby/data.h>
#include <mruby/error.h>
#include <mruby/hash.h>
#include <mruby/string.h>

typedef mrb_state *Vm;
typedef mrb_value Value;
typedef struct RClass *Module;

#define NIL mrb_nil_value()
#define BOOLEAN(truth) mrb_bool_value(truth)
#define INTEGER(number) mrb_int_value(vm, number)
#define FLOAT(number) mrb_float_value(vm, number)
#define STRING(bytes, len) mrb_str_new(vm, bytes, len)
#define TO_DOUBLE(value) mrb_as_float(vm, value)
#define TO_C_STRING(value) mrb_string_value_cstr(vm, &(value))
#define IS_ARRAY(value) mrb_array_p(value)

#define MODULE(name) mrb_define_module(vm, name)
#define MODULE_IN(outer, name) mrb_define_module_under(vm, outer, name)
#define CLASS_IN(outer, name, base) mrb_define_class_under(vm, outer, name, base)
#define CONSTANT(outer, name, value) mrb_define_const(vm, outer, name, value)
#define METHOD(class, name, body) mrb_define_method(vm, class, name, body, MRB_ARGS_ANY())
#define FUNCTION(outer, name, body) mrb_define_class_method(vm, outer, name, body, MRB_ARGS_ANY())

#define KEEP(class) mrb_gc_register(vm, mrb_obj_value(class))
#define BUILTIN(name) mrb_class_get(vm, #name)
#define RAISE(class, message) mrb_exc_raise(vm, mrb_exc_new_str(vm, class, message))

#define ENTRY(name) \
  static Value name(Vm vm, Value self) { \
    return name##_body(vm, self, mrb_get_argc(vm), (Value *)mrb_get_argv(vm)); \
  }
#define INIT(name) void motes_init_##name(Vm vm)

#else

#include <ruby.h>
#include <ruby/encoding.h>

typedef void *Vm;
typedef VALUE Value;
typedef VALUE Module;

#define NIL Qnil
#define BOOLEAN(truth) ((truth) ? Qtrue : Qfalse)
#define INTEGER(number) LL2NUM(number)
#define FLOAT(number) DBL2NUM(number)
#define STRING(bytes, len) rb_utf8_str_new(bytes, len)
#define TO_DOUBLE(value) NUM2DBL(value)
#define TO_C_STRING(value) StringValueCStr(value)
#define IS_ARRAY(value) RB_TYPE_P(value, T_ARRAY)

#define MODULE(name) rb_define_module(name)
#define MODULE_IN(outer, name) rb_define_module_under(outer, name)
#define CLASS_IN(outer, name, base) rb_define_class_under(outer, name, base)
#define CONSTANT(outer, name, value) rb_define_const(outer, name, value)
#define METHOD(class, name, body) rb_define_method(class, name, body, -1)
#define FUNCTION(outer, name, body) rb_define_singleton_method(outer, name, body, -1)

#define KEEP(class) rb_gc_register_mark_object(class)
#define BUILTIN(name) rb_path2class(#name)
#define RAISE(class, message) rb_exc_raise(rb_exc_new_str(class, message))

#define ENTRY(name) \
  static Value name(int count, Value *arguments, Value self) { \
    return name##_body(NULL, self, count, arguments); \
  }
#define INIT(name) \
  static void init(Vm vm); \
  void Init_##name##_native(void) { init(NULL); } \
  static void init(Vm vm)

#endif

#include <stdbool.h>
#include <string.h>

#define REFUSE(class, message) RAISE(class, STRING(message, strlen(message)))

/* Starts a method that takes `least` arguments or more, as `arguments` and `count`. */
#define NATIVE(name, least) \
  static inline Value name##_checked(Vm vm, Value self, int count, Value *arguments); \
  static inline Value name##_body(Vm vm, Value self, int count, Value *arguments) { \
    if (count < (least)) REFUSE(BUILTIN(ArgumentError), "too few arguments"); \
    return name##_checked(vm, self, count, arguments); \
  } \
  ENTRY(name) \
  static inline Value name##_checked(Vm vm, Value self, int count, Value *arguments)
