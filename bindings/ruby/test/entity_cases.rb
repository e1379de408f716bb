# frozen_string_literal: true

# Entities.

test "renaming" do
  entity = world.entity("old")
  entity.name = "new"
  equal ["new", nil, entity], [entity.name, world.lookup("old"), world.lookup("new")]
  raises(ArgumentError, "new") { world.entity.name = "new" }
  entity.name = "new"
  entity.name = nil
  equal [nil, nil], [entity.name, world.lookup("new")]
end

test "a deleted entity stays dead" do
  entity = world.entity("gone").set(spot, x: 1)
  2.times { entity.delete }
  heir = world.entity("gone").add(spot)
  equal [entity.id & 0xffffffff, true], [heir.id & 0xffffffff, heir.id > 2**32]
  equal([heir.id], world.query(spot).map { |id, _| id })
  entity.delete
  equal [false, true], [entity.alive?, heir.alive?]
  equal [nil, nil, false], [entity.get(spot), entity.name, entity.has?(spot)]
  raises(Flecs::Error) { entity.set(spot, x: 1) }
  raises(Flecs::Error) { entity.add(lit) }
  raises(Flecs::Error) { entity.remove(spot) }
  raises(Flecs::Error) { entity.name = "back" }
end

test "set, get, add, remove and has?" do
  entity = world.entity
  equal [nil, false], [entity.get(spot), entity.has?(spot)]
  results = [entity.set(spot, x: 1), entity.add(spot), entity.add(lit), entity.remove(fuel)]
  equal(true, results.all? { |result| result.equal?(entity) })
  entity.get(spot)[:x] = 9
  equal [{ x: 1.0, y: 0.0 }, nil, true], [entity.get(spot), entity.get(lit), entity.has?(lit)]
  equal [false, { x: 0.0, y: 0.0 }], [entity.remove(spot).has?(spot), entity.add(spot).get(spot)]
end

test "anything with to_i is a component, and a plain entity is a tag" do
  id = spot.id
  stand_in = Object.new
  stand_in.define_singleton_method(:to_i) { id }
  [world.lookup("Spot"), id, stand_in].each_with_index do |it, at|
    entity = world.entity.add(it).set(it, x: at)
    world.system("Up#{at}", with: [it]) { |_, s| s[:y] += 1 }
    world.progress
    equal [{ x: at.to_f, y: at + 1.0 }, 1], [entity.get(it), world.query(it).count]
    equal [true, false], [entity.has?(it), entity.remove(it).has?(it)]
  end
  team = world.entity
  player = world.entity.add(team)
  query = world.query(team)
  equal [[player.id, nil]], query.to_a
  team.delete
  equal [false, []], [player.has?(team), query.to_a]
  raises(TypeError) { player.add(Object.new) }
end

test "wrappers of one id are equal" do
  entity = world.entity
  twin = world.entity_for(entity.id)
  equal [true, true, entity.hash, 1], [entity == twin, entity.eql?(twin), twin.hash, { entity => 1 }[twin]]
  equal [true, false, false], [spot == world.lookup("Spot"), entity == world.entity, entity == entity.id]
end

test "misuse raises Flecs::Error" do
  equal StandardError, Flecs::Error.superclass
  entity = world.entity.add(spot)
  [0, 987_654, -1, nil].each do |id|
    raises(Flecs::Error) { entity.add(id) }
    raises(Flecs::Error) { entity.remove(id) }
    raises(Flecs::Error) { entity.set(id, x: 1) }
    raises(Flecs::Error) { world.query(id) }
    raises(Flecs::Error) { world.system("Never", with: [id]) { nil } }
  end
  raises(Flecs::Error, "Lit is a tag") { entity.set(lit, x: 1) }
  raises(Flecs::Error) { world.entity_for(spot).delete }
  raises(Flecs::Error) { world.entity_for(Flecs::ON_UPDATE).delete }
  equal [nil, true], [world.lookup("Never"), entity.has?(spot)]
end

test "no id, built in or not, breaks the world" do
  (0..(MODE == "stress" ? 1 : 200)).flat_map { |index| [index, index + (2**30)] }.each do |id|
    entity = world.entity
    [-> { entity.add(id) }, -> { entity.set(id, {}).get(id) }, -> { world.query(id).to_a },
     -> { entity.remove(id) }, -> { entity.has?(id) }, -> { entity.delete }].each do |call|
      call.call
    rescue Flecs::Error, ArgumentError => e
      equal false, e.message.include?("a bug in Motes")
    end
  end
  equal true, world.progress
end
