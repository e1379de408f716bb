# frozen_string_literal: true

# Worlds.

test "a rocket climbs until its fuel is gone" do
  world.entity("rocket").set(spot, x: 40, y: 300).set(fuel, left: 90).add(lit)
  world.system("Climb", with: [spot, fuel, lit]) do |id, s, f, _|
    s[:y] -= 2
    f[:left] -= 1
    world.entity_for(id).remove(lit) if f[:left].zero?
  end
  100.times { world.progress(1.0 / 60) }
  equal({ x: 40.0, y: 120.0 }, world.lookup("rocket").get(spot))
  equal false, require("flecs")
end

test "worlds share nothing" do
  other = Flecs::World.new
  other_spot = other.struct("Spot", "{u8 z;}")
  world.entity("a").set(spot, x: 1)
  equal nil, other.lookup("a")
  equal({ z: 0 }, other.entity.add(other_spot).get(other_spot))
  equal false, world.entity("b") == other.entity_for(world.entity("b").id)
  raises(Flecs::Error, "another world") { other.entity.add(spot) }
  raises(TypeError) { world.dup }
end

test "a world is freed once nothing of it is reachable, though its blocks refer to it" do
  20.times do
    own = Flecs::World.new
    own.system("Keep", with: []) { own.entity }
    own.progress
  end
  collect
  worlds = 0
  ObjectSpace.each_object(Flecs::World) { worlds += 1 }
  # Stale words on the stack may keep a few.
  equal true, worlds < 10
end

test "an entity, a component or a query keeps its world and its blocks" do
  make = lambda do
    own = Flecs::World.new
    count = own.struct("Count", "{int n;}")
    own.system("Up", with: [count]) { |_, c| c[:n] += 1 }
    [own.entity("e").add(count), count, own.query(count)]
  end
  entity, component, query = (0..2).map { |at| make.call[at] }
  collect
  entity.world.progress
  equal({ n: 1 }, entity.get(entity.world.lookup("Count")))
  equal "Count", component.name
  equal([{ n: 0 }], query.map { |_, c| c })
end

test "progress, quit and delta_time" do
  seen = []
  world.system("Look", with: []) { seen << world.delta_time }
  equal [true, true, true], [world.progress, world.progress(1.0 / 60), world.progress(2)]
  equal [0.0, 1.0 / 60, 2.0], seen
  raises(TypeError) { world.progress("1") }
  [-1, Float::NAN, Float::INFINITY].each { |seconds| raises(ArgumentError) { world.progress(seconds) } }
  equal 3, seen.size
  world.quit
  equal [false, false], [world.progress, world.progress]
end

test "entities by name and by id" do
  equal [Flecs::Entity, nil], [world.entity.class, world.entity.name]
  equal 2, [world.entity.id, world.entity.id].uniq.size
  ["argo", "a.b", "#1", "Name", "größe 火", "back\\slash"].each do |name|
    equal nil, world.lookup(name)
    entity = world.entity(name)
    equal [name, entity, entity], [entity.name, world.entity(name), world.lookup(name)]
  end
  [0, 987_654, -1, 2**62].each do |id|
    equal [id, false], [world.entity_for(id).id, world.entity_for(id).alive?]
  end
  raises(TypeError) { world.entity(5) }
  raises(ArgumentError, "UTF-8") { world.entity("\xff") }
end

test "declaring a name again" do
  equal [Flecs::Component, "Spot", spot.id], [spot.class, spot.name, spot.to_i]
  equal [Flecs::Component, "Lit"], [lit.class, lit.name]
  equal [spot, lit], [world.component("Spot", " { f32 x ;\r\n\tf32 y ; } "), world.tag("Lit")]
  raises(ArgumentError, "`y`") { world.struct("Spot", "{f32 x; f64 y;}") }
  raises(ArgumentError, "`y`") { world.struct("Spot", "{f32 x;}") }
  raises(ArgumentError) { world.struct("Lit", "{f32 x;}") }
  raises(ArgumentError) { world.tag("Spot") }
  raises(ArgumentError) { world.tag("") }
  nested = "{ {u8 r;} tint[2]; f32 m[2][2]; }"
  equal world.struct("N", nested), world.struct("N", nested)
end
