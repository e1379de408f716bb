# frozen_string_literal: true

require_relative "rl_native" unless Flecs.const_defined?(:Host)

# A window, shapes, text, keys and the mouse, through raylib.
module Rl
  # Red, green, blue and opacity, each from 0 to 255.
  class Color
    attr_reader :r, :g, :b, :a

    def initialize(r, g, b, a = 255)
      @r, @g, @b, @a = [r, g, b, a].map do |part|
        raise TypeError, "expected a number for a colour, not #{part.class}" unless part.is_a?(Numeric)

        part.to_i.clamp(0, 255)
      end
    end

    # The same colour, with an opacity from 0.0 to 1.0.
    def fade(opacity)
      Color.new(@r, @g, @b, opacity * 255)
    end

    def to_a
      [@r, @g, @b, @a]
    end

    # 0xRRGGBBAA
    def to_i
      (@r << 24) | (@g << 16) | (@b << 8) | @a
    end
    alias hash to_i

    def ==(other)
      other.is_a?(Color) && to_i == other.to_i
    end
    alias eql? ==
  end

  {
    LIGHTGRAY: [200, 200, 200], GRAY: [130, 130, 130], DARKGRAY: [80, 80, 80], YELLOW: [253, 249, 0],
    GOLD: [255, 203, 0], ORANGE: [255, 161, 0], PINK: [255, 109, 194], RED: [230, 41, 55],
    MAROON: [190, 33, 55], GREEN: [0, 228, 48], LIME: [0, 158, 47], DARKGREEN: [0, 117, 44],
    SKYBLUE: [102, 191, 255], BLUE: [0, 121, 241], DARKBLUE: [0, 82, 172], PURPLE: [200, 122, 255],
    VIOLET: [135, 60, 190], DARKPURPLE: [112, 31, 126], BEIGE: [211, 176, 131], BROWN: [127, 106, 79],
    DARKBROWN: [76, 63, 47], WHITE: [255, 255, 255], BLACK: [0, 0, 0], BLANK: [0, 0, 0, 0],
    MAGENTA: [255, 0, 255], RAYWHITE: [245, 245, 245]
  }.each { |name, parts| const_set(name, Color.new(*parts)) }

  # Runs of keys with consecutive codes, by the first code.
  {
    32 => %w[SPACE], 39 => %w[APOSTROPHE], 59 => %w[SEMICOLON], 61 => %w[EQUAL], 96 => %w[GRAVE],
    44 => %w[COMMA MINUS PERIOD SLASH ZERO ONE TWO THREE FOUR FIVE SIX SEVEN EIGHT NINE],
    65 => ("A".."Z").to_a + %w[LEFT_BRACKET BACKSLASH RIGHT_BRACKET],
    256 => %w[ESCAPE ENTER TAB BACKSPACE INSERT DELETE RIGHT LEFT DOWN UP PAGE_UP PAGE_DOWN HOME END],
    290 => (1..12).map { |number| "F#{number}" },
    340 => %w[LEFT_SHIFT LEFT_CONTROL LEFT_ALT LEFT_SUPER RIGHT_SHIFT RIGHT_CONTROL RIGHT_ALT RIGHT_SUPER]
  }.each { |first, names| names.each_with_index { |name, at| const_set("KEY_#{name}", first + at) } }

  MOUSE_BUTTON_LEFT = 0
  MOUSE_BUTTON_RIGHT = 1
  MOUSE_BUTTON_MIDDLE = 2

  class << self
    def init_window(width, height, title)
      Native.init_window(width, height, title.to_s)
      @open = true
      self.target_fps = 60
    end

    # Inside `while_window_open`, the frame is finished first.
    def close_window
      Native.close_window if @open && !@looping
      @open = false
      nil
    end

    def window_open?
      @open ? !Native.should_close : false
    end

    # In a browser this returns at once, and the page calls the block.
    def while_window_open(&block)
      raise ArgumentError, "while_window_open needs a block" unless block
      raise Error, "no window is open; call Rl.init_window first" unless @open

      if Flecs.const_defined?(:Host) && Flecs::Host.in_browser
        Flecs::Host.each_frame = -> { frame(&block) }
      else
        nil while frame(&block)
      end
      nil
    end

    def target_fps=(fps)
      Native.set_target_fps(fps)
    end

    def frame_time = Native.frame_time
    def time = Native.elapsed_time
    def fps = Native.fps
    def screen_width = Native.screen_width
    def screen_height = Native.screen_height

    def draw(clear_color: BLACK)
      Native.clear(rgba(clear_color))
      Native.begin_drawing
      begin
        yield if block_given?
      ensure
        @drawn = true
        Native.end_drawing
      end
    end

    def draw_circle(x, y, radius, color) = Native.draw_circle(x, y, radius, rgba(color))
    def draw_circle_lines(x, y, radius, color) = Native.draw_circle_lines(x, y, radius, rgba(color))
    def draw_rectangle(x, y, width, height, color) = Native.draw_rectangle(x, y, width, height, rgba(color))
    def draw_rectangle_lines(x, y, width, height, color) = Native.draw_rectangle_lines(x, y, width, height, rgba(color))
    def draw_line(x1, y1, x2, y2, color, thickness: 1) = Native.draw_line(x1, y1, x2, y2, thickness, rgba(color))
    def draw_triangle(x1, y1, x2, y2, x3, y3, color) = Native.draw_triangle(x1, y1, x2, y2, x3, y3, rgba(color))
    def draw_text(text, x, y, size, color) = Native.draw_text(x, y, size, rgba(color), text.to_s)
    def measure_text(text, size) = Native.measure_text(size, text.to_s)

    # Writes what `draw` has drawn so far as a PNG file.
    def take_screenshot(path)
      png = Native.screenshot
      File.open(path, "wb") { |file| file.write(png) }
      nil
    end

    def key_down?(key) = Native.key_down(key)
    def key_pressed?(key) = Native.key_pressed(key)
    def key_released?(key) = Native.key_released(key)
    def mouse_button_down?(button = MOUSE_BUTTON_LEFT) = Native.mouse_button_down(button)
    def mouse_button_pressed?(button = MOUSE_BUTTON_LEFT) = Native.mouse_button_pressed(button)
    def mouse_button_released?(button = MOUSE_BUTTON_LEFT) = Native.mouse_button_released(button)
    def mouse_x = Native.mouse_x
    def mouse_y = Native.mouse_y
    def mouse_wheel = Native.mouse_wheel

    private

    def rgba(color)
      raise TypeError, "expected an Rl::Color, not #{color.class}" unless color.is_a?(Color)

      color.to_i
    end

    # Gives false after the last. raylib reads input and waits only when it presents a frame.
    def frame
      @looping = true
      @drawn = false
      yield
      draw unless @drawn
      @open = window_open?
    ensure
      @looping = false
      Native.close_window unless @open
    end
  end

  private_constant :Native if respond_to?(:private_constant)
end
