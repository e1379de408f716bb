# frozen_string_literal: true

# Limits.

test "a value with too many parts is refused" do
  next if MODE == "stress"

  with_file("list.flecs", "vector Numbers(type: f32)\nstruct List(all: Numbers)") do |path|
    world.load_script(path)
  end
  list = world.lookup("List")
  entity = world.entity.set(list, all: [1])
  raises(ArgumentError, "too large") { entity.set(list, all: Array.new(1 << 22, 0)) }
  raises(ArgumentError, "too large") { world.query(list).each { |_, l| l[:all] = Array.new(1 << 22, 0) } }
  equal({ all: [1.0] }, entity.get(list))
end

test "a vast text is refused" do
  # CRuby takes no memory for zeroes that nobody reads.
  next if MRUBY

  raises(ArgumentError, "too large") { member("string").call("\0" * ((1 << 30) + 1)) }
end

test "a query still works once the cache has dropped it" do
  next if MODE == "stress"

  entity = world.entity.add(lit)
  first = world.query(lit)
  1024.times { world.query(world.entity) }
  equal [[entity.id, nil]], first.to_a
end

test "a window has a largest size" do
  [[16_385, 1], [1, 16_385], [1e300, 1]].each do |width, height|
    raises(ArgumentError, "from 1 to 16384") { Rl.init_window(width, height, "vast") }
  end
end

test "one step has a limit" do
  raises(Flecs::Error, "at most 100000 frames") { world.shell("step 100001") }
end
