# frozen_string_literal: true

# A system over two components, against a pure Ruby loop that builds the same Hashes, yields them
# and stores them back. The two take turns, and each counts with its median round.

require "flecs"

# Enough for each round to pay for collecting its garbage.
ENTITIES = 20_000
ROUNDS = (ARGV[0] || 50).to_i

# The same data in plain Arrays.
class Columns
  def initialize
    @columns = [0.0, 0.0, 1.0, 2.0].map { |value| Array.new(ENTITIES, value) }
  end

  def each
    x, y, dx, dy = @columns
    id = 0
    while id < ENTITIES
      spot = { x: x[id], y: y[id] }
      drift = { x: dx[id], y: dy[id] }
      yield id, spot, drift
      x[id] = spot[:x]
      y[id] = spot[:y]
      dx[id] = drift[:x]
      dy[id] = drift[:y]
      id += 1
    end
  end
end

def clock
  RUBY_ENGINE == "mruby" ? Time.now : Process.clock_gettime(Process::CLOCK_THREAD_CPUTIME_ID)
end

def nanoseconds_each
  start = clock
  yield
  (clock - start) * 1e9 / ENTITIES
end

move = proc do |_, spot, drift|
  spot[:x] += drift[:x]
  spot[:y] += drift[:y]
end

world = Flecs::World.new
spot = world.struct("Spot", "{ f32 x; f32 y; }")
drift = world.struct("Drift", "{ f32 x; f32 y; }")
ENTITIES.times { world.entity.add(spot).set(drift, x: 1, y: 2) }
world.system("Move", with: [spot, drift], &move)
columns = Columns.new

rounds = Array.new(ROUNDS) { [nanoseconds_each { world.progress }, nanoseconds_each { columns.each(&move) }] }
raise "the system did not run" unless world.query(spot).all? { |_, s| s[:y].to_i == 2 * ROUNDS }

system, pure = rounds.transpose.map { |times| times.sort[ROUNDS / 2] }
puts "#{RUBY_ENGINE}: #{system.round} ns for each entity, pure Ruby #{pure.round} ns, ratio #{(system / pure).round(2)}"
