# frozen_string_literal: true

# Opens a real window, and checks that what is drawn reaches it. It needs a display.

require "flecs"

def check(what, truth)
  raise "#{what} failed" unless truth
end

def refusal
  yield
  ""
rescue Rl::Error => e
  e.message
end

def picture(&block)
  Rl.draw(clear_color: Rl::DARKBLUE) do
    block.call
    Rl.take_screenshot("window.png")
  end
  File.open("window.png", "rb", &:read)
ensure
  File.unlink("window.png")
end

SHAPES = [
  -> { Rl.draw_circle(30, 30, 10, Rl::RED) },
  -> { Rl.draw_circle_lines(30.5, 30.5, 10, Rl::RED) },
  -> { Rl.draw_rectangle(5, 5, 20, 10, Rl::RED) },
  -> { Rl.draw_rectangle(5, 5, 20, 10, Rl::RED.fade(0.5)) },
  -> { Rl.draw_rectangle_lines(5, 5, 20, 10, Rl::RED) },
  -> { Rl.draw_line(0, 0, 60, 40, Rl::RED, thickness: 3) },
  -> { Rl.draw_triangle(5, 5, 40, 5, 5, 40, Rl::RED) },
  -> { Rl.draw_triangle(6, 6, 6, 30, 30, 6, Rl::RED) },
  -> { Rl.draw_text("100%s ö", 2, 2, 20, Rl::RAYWHITE) },
  -> { Rl.draw_circle(Float::NAN, 1e300, -5, Rl::RED) }
].freeze

# Only CRuby has Threads, and calls `to_f` to convert a number.
if RUBY_ENGINE == "ruby"
  Rl.init_window(96, 64, "Doomed")
  check("another Thread", Thread.new { refusal { Rl.draw } }.value.include?("Thread"))
  closing = Class.new(Numeric) { def to_f = Rl.close_window.to_f }.new
  check("closing within a call", refusal { Rl.draw_circle(closing, 1, 1, Rl::RED) }.include?("no window"))
end

Rl.init_window(96, 64, "Test")
check("the size", [Rl.screen_width, Rl.screen_height] == [96, 64])
check("measuring", Rl.measure_text("wider", 20) > Rl.measure_text("w", 20))
check("idle input", [Rl.key_down?(Rl::KEY_A), Rl.key_pressed?(-1), Rl.mouse_button_down?(99)].none?)

pictures = []
Rl.while_window_open do
  pictures << picture(&SHAPES[pictures.size])
  next if pictures.size < SHAPES.size

  check("drawing", pictures.uniq.size == SHAPES.size && pictures.last == picture { nil })
  far = [1e6, 1e300].map { |edge| picture { Rl.draw_line(0, 0, edge, 1e6, Rl::RED) } }
  check("clamping", far.uniq.size == 1 && far.first != pictures.last)
  check("the clock", Rl.frame_time.positive? && Rl.time.positive?)
  Rl.close_window
  puts "#{RUBY_ENGINE}: drew #{SHAPES.size} different pictures"
end
