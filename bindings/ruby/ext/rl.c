/* Rl::Native: the calls into raylib. lib/flecs/rl.rb is their public face. */

#include "vm.h"

#include <math.h>
#include <pthread.h>
#include <raylib.h>
#include <rlgl.h>

#define MAX_COORDINATE 1000000
#define MAX_WINDOW 16384

/* In a browser the page paces the frames, and raylib's ways to wait would block it. Its warnings
 * about WebGL concern only textures. */
#ifdef __EMSCRIPTEN__
#define WindowShouldClose() false
#define SetTargetFPS(fps) (void)(fps)
#define LOG_LEVEL LOG_ERROR
#else
#define LOG_LEVEL LOG_WARNING
#endif

static Module rl_error;
static bool is_open;

/* The thread that has the window's OpenGL context. */
static pthread_t owner;

/* raylib keeps the title's address. */
static char title[256];

/* Far outside any window, and safe to convert to an int. */
static float clamped(double number) { return fmax(-MAX_COORDINATE, fmin(number, MAX_COORDINATE)); }

static Color unpack(double rgba) { return GetColor(fmax(0, fmin(rgba, 0xffffffffu))); }

/* A method's arguments: its numbers, and then perhaps a text. */
typedef struct { double numbers[7]; const char *text; } Given;

/* Converting may run Ruby code, which may open or close the window or change a String. So it all
 * comes before the window is looked at, and the text comes last. */
static inline Given convert(Vm vm, Value *arguments, int numbers, int texts) {
  Given given = {0};
  for (int at = 0; at < numbers; at++) given.numbers[at] = TO_DOUBLE(arguments[at]);
  if (texts) given.text = TO_C_STRING(arguments[numbers]);
  return given;
}

#define REAL(at) clamped(given.numbers[at])
#define WHOLE(at) ((int)REAL(at))
#define POINT(at) ((Vector2){WHOLE(at), WHOLE(at + 1)})
#define COLOR(at) unpack(given.numbers[at])

static void need_window(Vm vm) {
  if (!is_open) REFUSE(rl_error, "no window is open; call Rl.init_window first");
  if (!pthread_equal(owner, pthread_self())) REFUSE(rl_error, "the window belongs to the Thread that opened it");
}

/* Starts a method that needs the window, since raylib would crash without it. */
#define IN_WINDOW(name, numbers, texts) \
  static inline Value name##_open(Vm vm, Given given); \
  NATIVE(name, numbers + texts) { \
    Given given = convert(vm, arguments, numbers, texts); \
    need_window(vm); \
    return name##_open(vm, given); \
  } \
  static inline Value name##_open(Vm vm, Given given)

NATIVE(init_window, 3) {
  Given given = convert(vm, arguments, 2, 1);
  int width = WHOLE(0), height = WHOLE(1);
  if (is_open) REFUSE(rl_error, "the window is open already");
  if (width < 1 || height < 1 || width > MAX_WINDOW || height > MAX_WINDOW) {
    REFUSE(BUILTIN(ArgumentError), "a window's width and height are from 1 to 16384");
  }
  const char *text = given.text;
  size_t len = strnlen(text, sizeof title - 1);
  while (len > 0 && (text[len] & 0xc0) == 0x80) len--;
  memcpy(title, text, len);
  title[len] = 0;
  SetTraceLogLevel(LOG_LEVEL);
  InitWindow(width, height, title);
  if (!(is_open = IsWindowReady())) REFUSE(rl_error, "can't open a window; it needs a display with OpenGL");
  owner = pthread_self();
  return NIL;
}

IN_WINDOW(close_window, 0, 0) {
  is_open = false;
  CloseWindow();
  return NIL;
}

/* raylib draws only those whose corners go counter-clockwise. */
IN_WINDOW(draw_triangle, 7, 0) {
  Vector2 a = POINT(0), b = POINT(2), c = POINT(4);
  bool is_clockwise = (b.x - a.x) * (c.y - a.y) > (b.y - a.y) * (c.x - a.x);
  DrawTriangle(a, is_clockwise ? c : b, is_clockwise ? b : c, COLOR(6));
  return NIL;
}

IN_WINDOW(draw_text, 4, 1) {
  DrawText(given.text, WHOLE(0), WHOLE(1), WHOLE(2), COLOR(3));
  return NIL;
}

IN_WINDOW(measure_text, 1, 1) { return INTEGER(MeasureText(given.text, WHOLE(0))); }

/* The frame so far, as a PNG file's bytes. */
IN_WINDOW(screenshot, 0, 0) {
  rlDrawRenderBatchActive();
  Image image = LoadImageFromScreen();
  int len = 0;
  unsigned char *png = ExportImageToMemory(image, ".png", &len);
  UnloadImage(image);
  Value bytes = STRING((char *)png, len);
  MemFree(png);
  return bytes;
}

/* The methods that are one call: the name, how many numbers it takes, and its result. */
#define ONE_LINERS(X) \
  X(should_close, 0, BOOLEAN(WindowShouldClose())) \
  X(set_target_fps, 1, (SetTargetFPS(WHOLE(0)), NIL)) \
  X(frame_time, 0, FLOAT(GetFrameTime())) \
  X(elapsed_time, 0, FLOAT(GetTime())) \
  X(fps, 0, INTEGER(GetFPS())) \
  X(screen_width, 0, INTEGER(GetScreenWidth())) \
  X(screen_height, 0, INTEGER(GetScreenHeight())) \
  X(begin_drawing, 0, (BeginDrawing(), NIL)) \
  X(end_drawing, 0, (EndDrawing(), NIL)) \
  X(clear, 1, (ClearBackground(COLOR(0)), NIL)) \
  X(draw_circle, 4, (DrawCircleV(POINT(0), REAL(2), COLOR(3)), NIL)) \
  X(draw_circle_lines, 4, (DrawCircleLinesV(POINT(0), REAL(2), COLOR(3)), NIL)) \
  X(draw_rectangle, 5, (DrawRectangleV(POINT(0), POINT(2), COLOR(4)), NIL)) \
  X(draw_rectangle_lines, 5, (DrawRectangleLines(WHOLE(0), WHOLE(1), WHOLE(2), WHOLE(3), COLOR(4)), NIL)) \
  X(draw_line, 6, (DrawLineEx(POINT(0), POINT(2), REAL(4), COLOR(5)), NIL)) \
  X(key_down, 1, BOOLEAN(IsKeyDown(WHOLE(0)))) \
  X(key_pressed, 1, BOOLEAN(IsKeyPressed(WHOLE(0)))) \
  X(key_released, 1, BOOLEAN(IsKeyReleased(WHOLE(0)))) \
  X(mouse_button_down, 1, BOOLEAN(IsMouseButtonDown(WHOLE(0)))) \
  X(mouse_button_pressed, 1, BOOLEAN(IsMouseButtonPressed(WHOLE(0)))) \
  X(mouse_button_released, 1, BOOLEAN(IsMouseButtonReleased(WHOLE(0)))) \
  X(mouse_x, 0, INTEGER(GetMouseX())) \
  X(mouse_y, 0, INTEGER(GetMouseY())) \
  X(mouse_wheel, 0, FLOAT(GetMouseWheelMove()))

#define DEFINE(name, numbers, result) IN_WINDOW(name, numbers, 0) { return result; }
ONE_LINERS(DEFINE)

#define REGISTER(name, ...) FUNCTION(native, #name, name);

INIT(rl) {
  Module rl = MODULE("Rl"), native = MODULE_IN(rl, "Native");
  rl_error = CLASS_IN(rl, "Error", BUILTIN(StandardError));
  KEEP(rl_error);
  ONE_LINERS(REGISTER)
  REGISTER(init_window)
  REGISTER(close_window)
  REGISTER(draw_triangle)
  REGISTER(draw_text)
  REGISTER(measure_text)
  REGISTER(screenshot)
}
