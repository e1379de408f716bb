# frozen_string_literal: true

# raylib, as far as it needs no window.

test "colours and keys" do
  equal [[0, 0, 0, 255], [245, 245, 245, 255]], [Rl::BLACK.to_a, Rl::RAYWHITE.to_a]
  equal [Rl::Color.new(255, 0, 3), 127], [Rl::Color.new(300, -1, 3.5), Rl::RED.fade(0.5).a]
  equal [32, 48, 90, 262, 265, 301], [Rl::KEY_SPACE, Rl::KEY_ZERO, Rl::KEY_Z, Rl::KEY_RIGHT, Rl::KEY_UP, Rl::KEY_F12]
end

test "drawing without a window raises" do
  raises(Rl::Error, "init_window") { Rl.draw_circle(1, 1, 1, Rl::RED) }
  raises(Rl::Error, "init_window") { Rl.draw(clear_color: Rl::BLACK) { nil } }
  raises(Rl::Error, "init_window") { Rl.while_window_open { nil } }
  raises(TypeError, "Color") { Rl.draw_circle(1, 1, 1, :red) }
  raises(ArgumentError) { Rl.init_window(0, 100, "flat") }
  equal false, Rl.window_open?
end
