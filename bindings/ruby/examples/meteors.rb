# frozen_string_literal: true

# Meteors: steer with the arrows or the mouse, and fire with Space or a click. S saves and L loads.
#
#   meteors.rb                  plays
#   meteors.rb --frames 300     lets the autopilot play without a window, and prints the digest

require "flecs"

WIDTH = 640
HEIGHT = 360
STEP = 1.0 / 60
SAVE = "meteors.save"

WORLD = Flecs::World.new
SPOT = WORLD.struct("Spot", "{ f32 x; f32 y; }")
DRIFT = WORLD.struct("Drift", "{ f32 x; f32 y; }")
SHIP = WORLD.struct("Ship", "{ i32 lives; i32 score; f32 reload; f32 next_meteor; u32 seed; }")
METEOR = WORLD.struct("Meteor", "{ f32 radius; }")
SPARK = WORLD.struct("Spark", "{ f32 life; }")
SHOT = WORLD.tag("Shot")
STAR = WORLD.tag("Star")
WORLD.load_script(File.join(__dir__, "meteors.flecs"))
PLAYER = WORLD.lookup("ship")

input = { steer: 0, fire: false }

# The generator's state is in a component, so that saves and digests cover it.
def roll(ship, least, most)
  ship[:seed] = ((ship[:seed] * 1_664_525) + 1_013_904_223) & 0xffffffff
  least + ((ship[:seed] >> 8) % (most - least + 1))
end

def launch(x, y, speed_x, speed_y)
  WORLD.entity.set(SPOT, x: x, y: y).set(DRIFT, x: speed_x, y: speed_y)
end

def near?(one, other, reach)
  x = one[:x] - other[:x]
  y = one[:y] - other[:y]
  (x * x) + (y * y) < reach * reach
end

def shatter(ship, id, spot, radius)
  WORLD.entity_for(id).delete
  10.times { launch(spot[:x], spot[:y], roll(ship, -140, 140), roll(ship, -140, 140)).set(SPARK, life: 0.5) }
  return if radius < 18

  [-40, 40].each { |side| launch(spot[:x], spot[:y], side, 70).set(METEOR, radius: radius / 2) }
end

WORLD.system("Steer", with: [SHIP, SPOT, DRIFT], phase: Flecs::PRE_UPDATE) do |_, ship, spot, drift|
  drift[:x] = ship[:lives].positive? ? input[:steer] * 300 : 0
  spot[:x] = spot[:x].clamp(12.0, WIDTH - 12.0)
  ship[:reload] -= STEP
  next unless input[:fire] && ship[:reload] <= 0

  ship[:reload] = 0.2
  ship.merge!(lives: 3, score: 0) if ship[:lives].zero?
  launch(spot[:x], spot[:y] - 14, 0, -420).add(SHOT)
end

WORLD.system("Rain", with: [SHIP]) do |_, ship|
  next if (ship[:next_meteor] -= STEP).positive?

  ship[:next_meteor] = 20.0 / (40 + ship[:score])
  meteor = launch(roll(ship, 20, WIDTH - 20), -28, roll(ship, -25, 25), roll(ship, 50, 110))
  meteor.set(METEOR, radius: roll(ship, 10, 28))
end

WORLD.system("Move", with: [SPOT, DRIFT]) do |id, spot, drift|
  spot[:x] += drift[:x] * STEP
  spot[:y] += drift[:y] * STEP
  next if spot[:y].between?(-30, HEIGHT + 30)

  entity = WORLD.entity_for(id)
  entity.has?(STAR) ? spot[:y] = 0 : entity.delete
end

WORLD.system("Fade", with: [SPARK]) do |id, spark|
  WORLD.entity_for(id).delete if (spark[:life] -= STEP) <= 0
end

WORLD.system("Collide", with: [SHIP, SPOT]) do |_, ship, here|
  shots = WORLD.query(SPOT, SHOT).to_a
  WORLD.query(SPOT, METEOR).each do |id, spot, meteor|
    if (shot = shots.find { |_, at| near?(at, spot, meteor[:radius] + 3) })
      WORLD.entity_for(shots.delete(shot).first).delete
      ship[:score] += 1
      shatter(ship, id, spot, meteor[:radius])
    elsif ship[:lives].positive? && near?(here, spot, meteor[:radius] + 8)
      ship[:lives] -= 1
      ship[:reload] = 1.5 if ship[:lives].zero?
      shatter(ship, id, spot, 0)
    end
  end
end

WORLD.mark_level

def draw_sky
  WORLD.query(SPOT, STAR).each { |_, s| Rl.draw_rectangle(s[:x], s[:y], 2, 2, Rl::GRAY) }
  WORLD.query(SPOT, SHOT).each { |_, s| Rl.draw_line(s[:x], s[:y], s[:x], s[:y] + 10, Rl::GREEN, thickness: 2) }
  WORLD.query(SPOT, SPARK).each { |_, s, spark| Rl.draw_circle(s[:x], s[:y], 2, Rl::ORANGE.fade(spark[:life] * 2)) }
  WORLD.query(SPOT, METEOR).each do |_, s, meteor|
    Rl.draw_circle(s[:x], s[:y], meteor[:radius], Rl::BROWN)
    Rl.draw_circle_lines(s[:x], s[:y], meteor[:radius], Rl::BEIGE)
  end
end

def draw_player
  ship = PLAYER.get(SHIP)
  x, y = PLAYER.get(SPOT).values
  Rl.draw_text("Score #{ship[:score]}    Lives #{ship[:lives]}", 10, 10, 20, Rl::RAYWHITE)
  Rl.draw_text("Arrows or mouse steer, Space or click fires, S saves, L loads", 10, HEIGHT - 18, 10, Rl::LIGHTGRAY)
  return Rl.draw_triangle(x, y - 14, x - 12, y + 10, x + 12, y + 10, Rl::SKYBLUE) if ship[:lives].positive?

  text = "Game over. Fire to play again."
  Rl.draw_text(text, (WIDTH - Rl.measure_text(text, 30)) / 2, 160, 30, Rl::RED)
end

def steering
  return ((Rl.mouse_x - PLAYER.get(SPOT)[:x]) / 20.0).clamp(-1.0, 1.0) if Rl.mouse_button_down?

  (Rl.key_down?(Rl::KEY_RIGHT) ? 1 : 0) - (Rl.key_down?(Rl::KEY_LEFT) ? 1 : 0)
end

if ARGV[0] == "--frames"
  ARGV[1].to_i.times do |frame|
    input.merge!(steer: (frame + 45) % 180 < 90 ? 1 : -1, fire: true)
    WORLD.progress(STEP)
  end
  puts "#{WORLD.digest}, score #{PLAYER.get(SHIP)[:score]}"
  exit
end

behind = 0.0
Rl.init_window(WIDTH, HEIGHT, "Meteors")
Rl.while_window_open do
  input.merge!(steer: steering, fire: Rl.key_down?(Rl::KEY_SPACE) || Rl.mouse_button_down?)
  WORLD.save(SAVE) if Rl.key_pressed?(Rl::KEY_S)
  WORLD.load(SAVE) if Rl.key_pressed?(Rl::KEY_L) && File.exist?(SAVE)
  # Steps of one length keep the game the same at any frame rate.
  steps, behind = [behind + Rl.frame_time, 0.2].min.divmod(STEP)
  steps.to_i.times { WORLD.progress(STEP) }
  Rl.draw(clear_color: Rl::BLACK) do
    draw_sky
    draw_player
  end
end
