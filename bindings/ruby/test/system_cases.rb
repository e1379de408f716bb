# frozen_string_literal: true

# Systems.

test "a block gets the id, then a Hash or nil for each term" do
  full = world.entity.set(spot, x: 1).set(fuel, left: 2).add(lit)
  world.entity.add(spot).add(fuel)
  seen = []
  all = world.system("All", with: [fuel, lit, spot]) { |*row| seen << row }
  world.system("Fewer", with: [lit, spot]) { |id| seen << id }
  world.system("None", with: []) { |*row| seen << row }
  world.progress
  equal [[full.id, { left: 2 }, nil, { x: 1.0, y: 0.0 }], full.id, []], seen
  equal [Flecs::Entity, "All"], [all.class, all.name]
  all.delete
  world.progress
  equal 5, seen.size
  raises(ArgumentError) { world.system("Fewer", with: []) { nil } }
  raises(ArgumentError) { world.system("Idle", with: []) }
  raises(ArgumentError) { world.system("Lost", with: [], phase: spot) { nil } }
end

test "Hashes are stored before the next entity, and are new each time" do
  sprite = world.struct("Sprite", "{ {u8 r;} tint; i32 w[2]; string s; }")
  entities = [world.entity.add(sprite), world.entity.add(sprite)]
  kept = []
  stored = []
  world.system("Paint", with: [sprite]) do |_, s|
    stored << entities.map { |entity| entity.get(sprite)[:tint][:r] }.sort
    kept.each { |old| old[:w][0] = 99 }
    kept << s
    s[:tint][:r] += 1
    s[:w][1] += 2
    next if s[:s]

    s[:s] = "wet"
  end
  2.times { world.progress }
  equal [[0, 0], [0, 1], [1, 1], [1, 2]], stored
  entities.each { |entity| equal({ tint: { r: 2 }, w: [0, 4], s: "wet" }, entity.get(sprite)) }
end

test "a bad write-back raises, and stores the sound Hashes" do
  entity = world.entity.add(spot).add(fuel)
  spoil = nil
  world.system("Spoil", with: [spot, fuel]) do |_, s, f|
    s[:x] = 5
    f[:left] += 1
    spoil.call(s)
  end
  spoil = ->(s) { s[:y] = "high" }
  raises(TypeError, "Spot.y") { world.progress }
  spoil = ->(s) { s[:z] = [1, { 2 => 3 }] }
  raises(ArgumentError, "`z`") { world.progress }
  spoil = ->(s) { raise Boom if s.merge!(y: "high") }
  raises(Boom) { world.progress }
  equal [{ x: 0.0, y: 0.0 }, { left: 3 }], [entity.get(spot), entity.get(fuel)]
  spoil = ->(s) { s.delete(:x) && s.merge!("y" => 2).freeze }
  world.progress
  equal({ x: 0.0, y: 2.0 }, entity.get(spot))
end

test "changes wait for the system's end, and follow its write-backs in order" do
  first, second = spots(2)
  seen = []
  world.system("Change", with: [spot]) do |id, s|
    s[:x] = s[:y] = 7
    next unless id == first.id

    given = { x: 1 }
    first.set(spot, given).add(lit).remove(lit).set(fuel, left: 1).set(fuel, left: 2)
    given[:x] = 100
    raises(TypeError) { first.set(fuel, left: "much") }
    second.delete
    second.set(fuel, left: 3).delete
    seen << [first.get(spot), first.has?(fuel), second.alive?, world.entity("born").set(spot, x: 3).alive?]
  end
  world.system("Next", with: []) { seen << [first.get(spot), first.get(fuel), first.has?(lit), second.alive?, xs] }
  world.progress
  equal [[{ x: 0.0, y: 0.0 }, false, true, true], [{ x: 1.0, y: 7.0 }, { left: 2 }, false, false, [1.0, 3.0]]], seen
end

test "deleting and spawning while iterating skips nobody" do
  ids = spots(12).map(&:id)
  seen = []
  world.system("Reap", with: [spot]) do |id, s|
    seen << id
    world.entity_for(id).delete
    world.entity.set(world.struct("Grave#{id}", "{f32 x;}"), x: s[:x])
  end
  world.progress
  equal [ids, []], [seen.sort, xs]
end

test "an exception ends the step, and leaves the world usable" do
  spots(2)
  error = nil
  later = 0
  world.system("Fail", with: [spot]) do |id, s|
    s[:y] += 1
    world.entity_for(id).add(lit)
    raise(error = Boom.new("bang")) unless error
  end
  line = __LINE__ - 2
  world.system("Later", with: []) { later += 1 }
  caught = raises(Boom, "bang") { world.progress }
  equal [true, true], [caught.equal?(error), caught.backtrace.first.include?("system_cases.rb:#{line}")]
  equal [0, [1.0]], [later, world.query(spot, lit).map { |_, s| s[:y] }]
  equal [true, 1, [1.0, 2.0]], [world.progress, later, world.query(spot, lit).map { |_, s| s[:y] }.sort]
end

test "throw and break through a system leave the world usable" do
  entity, = spots(1)
  way = :throw
  world.system("Leave", with: [spot]) do |_, s|
    s[:y] += 1
    entity.set(fuel, left: s[:y])
    throw :out, 5 if way == :throw
    break if way == :break
  end
  equal 5, catch(:out) { world.progress }
  equal [1.0, 1], [entity.get(spot)[:y], entity.get(fuel)[:left]]
  way = :break
  raises(LocalJumpError) { world.progress }
  equal [2.0, 2], [entity.get(spot)[:y], entity.get(fuel)[:left]]
  way = nil
  equal [true, true], [world.progress, entity.add(lit).has?(lit)]
end

test "a block can't call progress, but can run another world" do
  spots(1)
  other = Flecs::World.new
  world.query(spot).each { raises(Flecs::Error, "progress") { world.progress } }
  world.system("Other", with: [spot]) { equal true, other.progress }
  world.system("Own", with: [spot]) { world.progress }
  raises(Flecs::Error, "progress") { world.progress }
end

test "phases, and the order within one" do
  order = []
  [["u2", Flecs::ON_UPDATE], ["pre", Flecs::PRE_UPDATE], ["load2", Flecs::ON_LOAD], ["start", Flecs::ON_START],
   ["load1", Flecs::ON_LOAD]].each { |name, phase| world.system(name, with: [], phase: phase) { order << name } }
  world.system("u1", with: []) { order << "u1" }
  collect
  2.times { world.progress }
  equal %w[start load2 load1 pre u2 u1 load2 load1 pre u2 u1], order
end

test "a system may register systems and delete itself" do
  runs = []
  once = world.system("Once", with: []) do
    runs << :once
    world.system("Late", with: []) { runs << :late }
    once.delete
  end
  3.times { world.progress }
  equal %i[once late late], runs
end
