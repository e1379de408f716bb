# frozen_string_literal: true

# Checks that the process does not grow with frames or with worlds. It reads Linux's /proc.

require "flecs"

# A leak of more than 250 bytes a frame, or 2.5 kB a world, exceeds it.
TOLERANCE_KB = 2500

def resident_kb
  File.open("/proc/self/statm", "rb", &:gets).split[1].to_i * 4
end

def stays_level(what, count, &block)
  (count / 2).times(&block)
  before = resident_kb
  count.times(&block)
  after = resident_kb
  puts "#{RUBY_ENGINE}: #{before} kB before #{count} #{what}, #{after} kB after"
  exit 1 if after - before > TOLERANCE_KB
end

def populated_world
  world = Flecs::World.new
  spot = world.struct("Spot", "{ f32 x; string label; }")
  4.times { world.entity.set(spot, label: "here") }
  world.system("Move", with: [spot]) { |_, s| s[:x] += world.delta_time }
  [world, spot]
end

world, spot = populated_world
stays_level("frames", 10_000) do
  world.progress(0.1)
  world.query(spot).each { |id, s| world.entity_for(id).set(spot, label: s[:x].to_s) }
end
stays_level("worlds", 1000) { populated_world.first.progress }
