# frozen_string_literal: true

# Queries.

test "a query follows the world" do
  query = world.query(spot, lit)
  equal [Flecs::Query, 0], [query.class, query.count]
  first, second = spots(2).each { |entity| entity.add(lit) }
  second.add(fuel)
  collect
  equal 2, query.count
  first.remove(lit)
  equal [[second.id, { x: 1.0, y: 0.0 }, nil]], query.to_a
  raises(ArgumentError) { world.query }
end

test "each stores, queues, and gives self" do
  entities = spots(3)
  query = world.query(spot)
  result = query.each do |id, s|
    s[:x] += 10
    equal false, world.entity_for(id).add(lit).has?(lit)
    collect
  end
  equal [true, [10.0, 11.0, 12.0]], [result.equal?(query), xs]
  equal(true, entities.all? { |entity| entity.has?(lit) })
end

test "break, an exception and throw end each with its work stored" do
  entity, = spots(1)
  work = ->(s) { entity.set(fuel, left: s[:x] += 1) }
  equal(:early, world.query(spot).each { |_, s| break :early if work.call(s) })
  raises(Boom) { world.query(spot).each { |_, s| raise Boom if work.call(s) } }
  catch(:out) { world.query(spot).each { |_, s| throw :out if work.call(s) } }
  equal [[3.0], { left: 3 }, true], [xs, entity.get(fuel), entity.add(lit).has?(lit)]
end

test "queries nest, and the block that ends last wins" do
  entity, = spots(1)
  query = world.query(spot)
  nest = proc do |_, outer|
    query.each do |_, inner|
      inner[:x] = inner[:y] = 5
      entity.add(lit)
    end
    equal [{ x: 5.0, y: 5.0 }, false], [entity.get(spot), entity.has?(lit)]
    outer[:x] += 1
  end
  query.each(&nest)
  equal [{ x: 1.0, y: 0.0 }, true], [entity.get(spot), entity.has?(lit)]
  entity.remove(lit)
  world.system("Nest", with: [spot], &nest)
  world.progress
  equal [{ x: 2.0, y: 0.0 }, true], [entity.get(spot), entity.has?(lit)]
end

test "a query is Enumerable" do
  ids = spots(3).map(&:id)
  query = world.query(spot)
  rows = ids.each_with_index.map { |id, at| [id, { x: at.to_f, y: 0.0 }] }
  equal [true, 3, rows], [query.is_a?(Enumerable), query.count, query.to_a.sort_by(&:first)]
  equal [true, 2], [rows.include?(query.first), query.first(2).size]
  equal [rows[1], rows[2]], [query.find { |_, s| s[:x].to_i == 1 }, query.max_by { |_, s| s[:x] }]
  equal [Enumerator, query.to_a], [query.each.class, query.each.to_a]
  equal true, world.entity.add(lit).has?(lit)
end

test "an Enumerator that is left half way holds up nothing" do
  spots(3)
  rows = world.query(spot).each
  _, first, = rows.next
  equal true, world.entity.add(lit).has?(lit)
  world.query(spot).each { |id, s| world.entity_for(id).delete unless s[:x] == first[:x] }
  equal true, world.progress
  raises(StopIteration) { rows.next }
end
