/* Rl::Native: the calls into raylib. lib/flecs/rl.rb is their public face. */

#include "vm.h"

#include <math.h>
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

/* raylib keeps the title's address. */
static char title[256];

/* Far outside any window, and safe to convert to an int. */
static float clamped(double number) { return fmax(-MAX_COORDINATE, fmin(number, MAX_COORDINATE)); }

static Color unpack(double rgba) { return GetColor(fmax(0, fmin(rgba, 0xffffffffu))); }

#define REAL(at) clamped(TO_DOUBLE(arguments[at]))
#define WHOLE(at) ((int)REAL(at))
#define POINT(at) ((Vector2){WHOLE(at), WHOLE(at + 1)})
#define COLOR(at) unpack(TO_DOUBLE(arguments[at]))

/* Starts a method that needs the window, since raylib would crash without it. */
#define IN_WINDOW(name, least) \
  static Value name##_open(Vm vm, Value *arguments); \
  NATIVE(name, least) { \
    if (!is_open) REFUSE(rl_error, "no window is open; call Rl.init_window first"); \
    return name##_open(vm, arguments); \
  } \
  static Value name##_open(Vm vm, Value *arguments)

NATIVE(init_window, 3) {
  int width = WHOLE(0), height = WHOLE(1);
  if (is_open) REFUSE(rl_error, "the window is open already");
  if (width < 1 || height < 1 || width > MAX_WINDOW || height > MAX_WINDOW) {
    REFUSE(BUILTIN(ArgumentError), "a window's width and height are from 1 to 16384");
  }
  const char *text = TO_C_STRING(arguments[2]);
  size_t len = strnlen(text, sizeof title - 1);
  while (len > 0 && (text[len] & 0xc0) == 0x80) len--;
  memcpy(title, text, len);
  title[len] = 0;
  SetTraceLogLevel(LOG_LEVEL);
  InitWindow(width, height, title);
  if (!(is_open = IsWindowReady())) REFUSE(rl_error, "can't open a window; it needs a display with OpenGL");
  return NIL;
}

IN_WINDOW(close_window, 0) {
  is_open = false;
  CloseWindow();
  return NIL;
}

/* raylib draws only those whose corners go counter-clockwise. */
IN_WINDOW(draw_triangle, 7) {
  Vector2 a = POINT(0), b = POINT(2), c = POINT(4);
  bool is_clockwise = (b.x - a.x) * (c.y - a.y) > (b.y - a.y) * (c.x - a.x);
  DrawTriangle(a, is_clockwise ? c : b, is_clockwise ? b : c, COLOR(6));
  return NIL;
}

/* Converting a number may run Ruby code, so the String comes last. */
IN_WINDOW(draw_text, 5) {
  int x = WHOLE(1), y = WHOLE(2), size = WHOLE(3);
  Color color = COLOR(4);
  DrawText(TO_C_STRING(arguments[0]), x, y, size, color);
  return NIL;
}

IN_WINDOW(measure_text, 2) {
  int size = WHOLE(1);
  return INTEGER(MeasureText(TO_C_STRING(arguments[0]), size));
}

/* The frame so far, as a PNG file's bytes. */
IN_WINDOW(screenshot, 0) {
  rlDrawRenderBatchActive();
  Image image = LoadImageFromScreen();
  int len = 0;
  unsigned char *png = ExportImageToMemory(image, ".png", &len);
  UnloadImage(image);
  Value bytes = STRING((char *)png, len);
  MemFree(png);
  return bytes;
}

/* The methods that are one call: the name, how many arguments it takes, and its result. */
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

#define DEFINE(name, least, result) IN_WINDOW(name, least) { return result; }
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
