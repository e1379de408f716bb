/* The program that runs a Ruby game on mruby, on the desktop and in a browser. The rest of it is
 * in prelude.rb. */

#include "../ext/vm.h"

#include <mruby/compile.h>
#include <mruby/proc.h>
#include <stdio.h>
#include <stdlib.h>

#include "library.h"

#ifdef __EMSCRIPTEN__
#include <emscripten.h>
#include <unistd.h>
#endif

INIT(flecs);
INIT(rl);

/* Runs code at the top level. It is called as a block is, so that its own blocks can outlive it. */
static Value run(Vm vm, const char *file, const char *code, size_t len) {
  mrbc_context *context = mrbc_context_new(vm);
  mrbc_filename(vm, context, file);
  context->capture_errors = true;
  struct mrb_parser_state *parser = mrb_parse_nstring(vm, code, len, context);
  struct RProc *program = NULL;
  Value problem = mrb_format(vm, "%s: it can't be compiled", file);
  if (parser && parser->nerr > 0 && parser->error_buffer[0].message) {
    struct mrb_parser_message *first = &parser->error_buffer[0];
    problem = mrb_format(vm, "%s:%d: %s", file, (int)first->lineno, first->message);
  } else if (parser && parser->nerr == 0) {
    program = mrb_generate_code(vm, parser);
  }
  if (parser) mrb_parser_free(parser);
  mrbc_context_free(vm, context);
  if (!program) RAISE(BUILTIN(SyntaxError), problem);
  program->upper = NULL;
  Vm mrb = vm;
  MRB_PROC_SET_TARGET_CLASS(program, vm->object_class);
  return mrb_yield_with_class(vm, mrb_obj_value(program), 0, NULL, mrb_top_self(vm), vm->object_class);
}

/* Host.run(file, code) */
static Value host_run(Vm vm, Value self) {
  const char *file, *code;
  mrb_int len;
  mrb_get_args(vm, "zs", &file, &code, &len);
  return run(vm, file, code, len);
}

static Value host;

/* Calls a method of Host that gives an exit status, or nil to ask for another frame. */
static void call_host(Vm vm, const char *method, Value argument) {
  int held = mrb_gc_arena_save(vm);
  Value status = mrb_funcall(vm, host, method, 1, argument);
  if (vm->exc) mrb_print_error(vm);
  if (vm->exc || !mrb_nil_p(status)) {
    int code = !vm->exc && mrb_integer_p(status) ? mrb_integer(status) : EXIT_FAILURE;
#ifdef __EMSCRIPTEN__
    emscripten_force_exit(code);
#endif
    mrb_close(vm);
    exit(code);
  }
  mrb_gc_arena_restore(vm, held);
}

static Value load_library(Vm vm, void *unused) {
  motes_init_flecs(vm);
  motes_init_rl(vm);
  Module module = MODULE_IN(MODULE("Flecs"), "Host");
  KEEP(module);
  FUNCTION(module, "run", host_run);
  for (size_t at = 0; at < sizeof LIBRARY / sizeof *LIBRARY; at++) {
    run(vm, LIBRARY[at].file, LIBRARY[at].code, strlen(LIBRARY[at].code));
  }
  return mrb_obj_value(module);
}

#ifdef __EMSCRIPTEN__
static void frame(void *vm) { call_host(vm, "frame", NIL); }
#endif

int main(int count, char **words) {
  Vm vm = mrb_open();
  if (!vm) return EXIT_FAILURE;
  mrb_bool failed;
  host = mrb_protect_error(vm, load_library, NULL, &failed);
  if (failed) {
    vm->exc = mrb_obj_ptr(host);
    mrb_print_error(vm);
    return EXIT_FAILURE;
  }
  Value arguments = mrb_ary_new(vm);
  for (int at = 1; at < count; at++) mrb_ary_push(vm, arguments, mrb_str_new_cstr(vm, words[at]));
#ifdef __EMSCRIPTEN__
  if (chdir("/game") != 0) return EXIT_FAILURE;
  EM_ASM(keepFiles());
  call_host(vm, "start_page", arguments);
  emscripten_set_main_loop_arg(frame, vm, 0, true);
#else
  call_host(vm, "start", arguments);
#endif
}
