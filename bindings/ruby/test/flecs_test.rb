# frozen_string_literal: true

# The tests of the Ruby API, in the Ruby that CRuby and mruby share. mruby has no test library.
#
#   flecs_test.rb [stress | compact]    the modes are CRuby's GC.stress and GC.compact

require "flecs"

MRUBY = RUBY_ENGINE == "mruby"
BROWSER = MRUBY && Flecs::Host.in_browser
MODE = ARGV[0]

class Failure < Exception; end # rubocop:disable Lint/InheritException
class Boom < StandardError; end

# What each test runs in: a new world, with a few components.
class Case
  attr_reader :world, :spot, :fuel, :lit

  def initialize
    @world = Flecs::World.new
    @spot = world.struct("Spot", "{float x; float y;}")
    @fuel = world.struct("Fuel", "{i32 left;}")
    @lit = world.tag("Lit")
  end

  # Unlike ==, this tells 1 from 1.0 and minds the order of keys.
  def same?(expected, actual)
    return false unless expected.instance_of?(actual.class)
    return same?(expected.to_a, actual.to_a) if expected.is_a?(Hash)
    return expected == actual unless expected.is_a?(Array)

    expected.size == actual.size && expected.zip(actual).all? { |pair| same?(*pair) }
  end

  def equal(expected, actual)
    raise Failure, "expected #{expected.inspect}, not #{actual.inspect}" unless same?(expected, actual)
  end

  def raises(kind, text = "")
    begin
      yield
    rescue kind => e
      return e if e.message.include?(text)

      raise Failure, "expected #{text.inspect} in #{e.message.inspect}"
    end
    raise Failure, "expected #{kind}"
  end

  def spots(count)
    (0...count).map { |at| world.entity.set(spot, x: at) }
  end

  def xs
    world.query(spot).map { |_, s| s[:x] }.sort
  end

  # A lambda that stores into a member `v` of this type, and reads it back.
  def member(type)
    component = world.struct("Of #{type}", "{ #{type} v; }")
    entity = world.entity
    ->(value) { entity.set(component, v: value).get(component)[:v] }
  end

  def collect
    MODE == "compact" ? GC.verify_compaction_references(toward: :empty) && GC.compact : GC.start
  end

  def with_file(path, text = "")
    File.open(path, "wb") { |file| file.write(text) }
    yield path
  ensure
    File.unlink(path)
  end
end

TESTS = [] # rubocop:disable Style/MutableConstant

def test(name, &body)
  TESTS << [name, body]
end

# ---- Worlds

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

# ---- Descriptors and values

test "new values are zero, with Symbol keys in order" do
  all = world.struct("All", "{ bool z; char c; f32 f; double d; string s; char* t; entity e;
                               {u8 r; u8 g;} tint; Spot at; f32 w[2]; i8[2] v; Fuel tanks[1]; }")
  equal({ z: false, c: 0, f: 0.0, d: 0.0, s: nil, t: nil, e: 0, tint: { r: 0, g: 0 }, at: { x: 0.0, y: 0.0 },
          w: [0.0, 0.0], v: [0, 0], tanks: [{ left: 0 }] }, world.entity.add(all).get(all))
end

test "a struct with many members" do
  names = (0...40).map { |at| :"größe#{at}" }
  wide = world.struct("Wide", "{#{names.map { |name| "i32 #{name};" }.join}}")
  values = names.zip((0...40).to_a).to_h
  entity = world.entity.set(wide, values)
  world.query(wide).each { |_, w| w[names.last] += 1 }
  equal values.merge(names.last => 40), entity.get(wide)
end

test "each integer type holds its range and no more" do
  { %w[i8 char int8_t] => [-128, 127], %w[u8 byte uint8_t] => [0, 255], %w[i16 int16_t] => [-32_768, 32_767],
    %w[u16 uint16_t] => [0, 65_535], %w[i32 int int32_t] => [-(2**31), (2**31) - 1],
    %w[u32 uint32_t] => [0, (2**32) - 1] }.each do |types, (least, most)|
    types.map { |type| member(type) }.each do |store|
      equal [least, most], [store.call(least), store.call(most)]
      [least - 1, most + 1].each { |number| raises(RangeError, ".v: #{number}") { store.call(number) } }
    end
  end
  most = ((2**62) - 1) + (2**62)
  %w[i64 int64_t].each { |type| equal [most, -most - 1], [most, -most - 1].map(&member(type)) }
  %w[u64 uint64_t].each { |type| equal most, member(type).call(most) }
  equal [-7, 7], [member("iptr").call(-7), member("uptr").call(7)]
  %w[u64 uptr].each { |type| raises(RangeError) { member(type).call(-1) } }
  raises(RangeError) { member("i64").call(2.0**63) }
end

test "integers beyond 63 bits" do
  store = member("u64")
  if MRUBY
    raises(RangeError, "u64.v") { store.call(2.0**63) }
    raises(RangeError, "u64.v") { world.query(world.lookup("Of u64")).to_a }
  else
    equal [2**63, (2**64) - 1], [2**63, (2**64) - 1].map(&store)
    [2**64, -(2**64), 2**200].each { |number| raises(RangeError) { store.call(number) } }
    equal [2.0**70, -Float::INFINITY], [2**70, -(2**2000)].map(&member("f64"))
  end
end

test "numbers are converted" do
  equal [2, -2, 0], [2.9, -2.9, -0.5].map(&member("i32"))
  equal [3.0, 13_421_773.0 / (2**27)], [3, 0.1].map(&member("f32"))
  exact = [0.1, 1.0 + Float::EPSILON, 1e300, Float::INFINITY]
  equal exact, exact.map(&member("f64"))
  equal true, member("float").call(Float::NAN).nan?
  [Float::NAN, Float::INFINITY, 1e30].each { |number| raises(RangeError) { member("i32").call(number) } }
end

test "a string is a copy in UTF-8" do
  label = world.struct("Label", "{string text;}")
  given = %w[größe 火].join("\0")
  entity = world.entity.set(label, text: given)
  given << "!"
  entity.get(label)[:text] << "?"
  collect
  equal({ text: "größe\0火" }, entity.get(label))
  equal ["", nil], ["", nil].map(&member("char*"))
  raises(ArgumentError, "Label.text") { entity.set(label, text: "\xff") }
  next if MRUBY

  equal Encoding::UTF_8, entity.get(label)[:text].encoding
  %w[ISO-8859-1 UTF-16LE].each { |name| equal "größe", member("string").call("größe".encode(name)) }
  equal "größe", world.entity("größe".encode("ISO-8859-1")).name
end

test "an entity member takes anything with to_i" do
  target = world.entity
  stand_in = Object.new
  stand_in.define_singleton_method(:to_i) { target.id }
  equal [target.id, target.id, target.id, spot.id, 0], [target, target.id, stand_in, spot, nil].map(&member("entity"))
  raises(TypeError, "entity.v") { member("entity").call(Object.new) }
  raises(RangeError, "entity.v") { member("entity").call(-1) }

  crew = world.struct("Crew", "{ i32 n; { entity who[2]; } deck; }")
  ships = [world.entity.add(crew), world.entity.add(crew)]
  world.query(crew).each { |_, c| c.merge!(n: 1)[:deck][:who][1] = target }
  ships.each { |ship| equal({ n: 1, deck: { who: [0, target.id] } }, ship.get(crew)) }
  world.query(crew).each { |_, c| break if (c[:deck][:who][0] = stand_in) }
  equal([0, target.id], ships.map { |ship| ship.get(crew)[:deck][:who][0] }.sort)
end

test "storing changes only what is given" do
  sprite = world.struct("Sprite", "{ {u8 r; u8 g;} tint; f32 alpha; i32 w[3]; }")
  entity = world.entity.set(sprite, tint: { r: 1, g: 2 }, alpha: 0.5, w: [1, 2, 3])
  entity.set(sprite, { "w" => [9], "tint" => { "g" => 7 } }).set(sprite, {}).set(sprite, w: [])
  equal({ tint: { r: 1, g: 7 }, alpha: 0.5, w: [9, 2, 3] }, entity.get(sprite))
end

test "a bad descriptor names the member, and declares nothing" do
  { "" => "`{`", "{}" => "type", "{f32 x}" => "`x`", "{flaot x;}" => "`x`", "{f32 x; i8 x;}" => "`x`",
    "{f32 w[0];}" => "`w`", "{f32 w[99999999];}" => "`w`", "{f32 x;" => "ends", "{Lit x;}" => "`x`",
    "{" * 1000 => "deep" }.each do |descriptor, text|
    raises(ArgumentError, text) { world.struct("Bad", descriptor) }
  end
  raises(TypeError) { world.struct("Bad", nil) }
  equal nil, world.lookup("Bad")
end

test "a failed store names the member, and changes nothing" do
  sprite = world.struct("Sprite", "{ i32 n; {u8 r;} tint; f32 w[2]; bool on; string s; }")
  entity = world.entity.add(sprite)
  bare = world.entity
  before = entity.get(sprite)
  cycle = []
  cycle << cycle << cycle
  [[ArgumentError, "`z`", { z: 1 }], [ArgumentError, "Sprite.tint: there is no member `b`", { tint: { b: 1 } }],
   [ArgumentError, "Integer", { 1 => 1 }], [ArgumentError, "Sprite.w", { w: [1, 2, 3] }],
   [TypeError, "Sprite.w[1]", { w: [1, "2"] }], [TypeError, "Sprite.w[0]", { w: cycle }],
   [TypeError, "Sprite.w", { w: 1 }], [TypeError, "Sprite.tint", { tint: [1] }], [TypeError, "Sprite.on", { on: 1 }],
   [TypeError, "Sprite.on", { on: nil }], [TypeError, "Sprite.s", { s: :name }],
   [TypeError, "Sprite.tint.r", { tint: { r: nil } }], [TypeError, "Flecs::Entity", { tint: { r: entity } }],
   [RangeError, "Sprite.tint.r", { tint: { r: 256 } }]].each do |kind, text, members|
    [entity, bare].each { |target| raises(kind, text) { target.set(sprite, { n: 5 }.merge(members)) } }
  end
  raises(TypeError, "Hash") { entity.set(sprite, [1]) }
  equal [before, false], [entity.get(sprite), bare.has?(sprite)]
end

# ---- Entities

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

# ---- Systems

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
  equal [true, true], [caught.equal?(error), caught.backtrace.first.include?("flecs_test.rb:#{line}")]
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

# ---- Queries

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

# ---- Scripts, the shell and saves

test "a script and Ruby share components" do
  script = ["\u{feff}struct Spot(x: f32, y: f32)", "struct Hull(points: i32)",
            "fleet { argo { Spot: {3, 4}; Hull: {9}; Lit } }"].join("\r\n")
  with_file("test.flecs", script) { |path| equal Flecs::Entity, world.load_script(path).class }
  argo = world.lookup("fleet.argo")
  hull = world.struct("Hull", "{int points;}")
  equal [[argo.id, { x: 3.0, y: 4.0 }, { points: 9 }, nil]], world.query(spot, hull, lit).to_a
  with_file("bad.flecs", "\ne { Spot: {z: 1} }") do |path|
    raises(Flecs::Error, "bad.flecs:2:") { world.load_script(path) }
  end
  raises(Flecs::Error, "none.flecs") { world.load_script("none.flecs") }
end

test "a digest does not depend on the folder that a script came from" do
  with_file("part.flecs", "tug { Spot: {1, 2} }") do
    with_file("level.flecs", "include part.flecs\nbarge { Lit }") do |path|
      digests = [path, File.expand_path(path)].map do |spelling|
        own = Case.new.world
        equal own.load_script(spelling), own.load_script(spelling)
        equal ["level.flecs", true], [own.load_script(spelling).name, own.lookup("tug").alive?]
        own.digest
      end
      equal(*digests)
    end
  end
end

test "changing a value that is a prefab's gives the entity its own" do
  script = "struct Speed(v: f32)\nSpeed { (OnInstantiate, Inherit) }
            prefab Ship { Speed: {1} }\na : Ship {}\nb : Ship {}"
  with_file("prefab.flecs", script) { |path| world.load_script(path) }
  speed, a, b, ship = %w[Speed a b Ship].map { |name| world.lookup(name) }
  world.query(speed).each { |id, s| s[:v] = 2 if id == a.id }
  ship.set(speed, v: 3)
  equal [{ v: 2.0 }, { v: 3.0 }], [a.get(speed), b.get(speed)]
end

test "the shell sees and edits Ruby's components" do
  entity = world.entity("argo").set(spot, x: 1)
  world.shell("set argo Spot {y: 2.5}")
  equal({ x: 1.0, y: 2.5 }, entity.get(spot))
  equal "argo.mast", world.shell("cd argo; new mast")
  equal({ "Spot" => { "x" => 1, "y" => 2.5 } }, world.shell("cd; get argo Spot"))
  raises(Flecs::Error, "frobnicate") { world.shell("frobnicate") }
  world.query(spot).each { raises(Flecs::Error, "shell") { world.shell("ls") } }
end

test "the shell pauses and steps Ruby's systems" do
  runs = 0
  world.system("Count", with: []) { runs += 1 }
  world.shell("pause")
  equal [true, 0], [world.progress, runs]
  equal [3, 3], [world.shell("step 3"), runs]
  world.progress
  world.shell("resume")
  world.progress
  equal 4, runs
end

test "a loaded world has the saved one's future" do
  note = world.struct("Note", "{ string text; entity about; { u8 r; } tint[2]; }")
  first, second = spots(2)
  first.set(note, text: "größe", about: second, tint: [{ r: 1 }])
  world.system("Drift", with: [spot]) { |_, s| s[:y] += world.delta_time }
  play = -> { [world.progress(0.25), world.entity.add(lit).id, second.delete, world.digest] }
  %w[test.save test.json].each do |name|
    with_file(name) do |path|
      saved = [world.digest, first.get(note)]
      world.save(path)
      future = play.call
      equal [16, false], [saved[0].size, saved[0] == world.digest]
      equal({ exact: true, dropped: [], notes: [] }, world.load(path))
      equal [saved, future], [[world.digest, first.get(note)], play.call]
    end
  end
  before = world.digest
  with_file("bad.save", "junk") { |path| raises(Flecs::Error, "bad.save") { world.load(path) } }
  equal before, world.digest
end

test "a save fits a level that was edited" do
  build = lambda do |names|
    level = Flecs::World.new
    tank = level.struct("Fuel", "{i32 left;}")
    names.each { |name| level.entity(name).set(tank, left: 9) }
    level.mark_level
    [level, tank]
  end
  with_file("level.save") do |path|
    old, tank = build.call(%w[tug barge])
    old.lookup("barge").set(tank, left: 1)
    old.save(path)
    edited, tank = build.call(%w[ferry barge])
    equal({ exact: false, dropped: ["tug"] }, edited.load(path).slice(:exact, :dropped))
    equal([9, 1], %w[ferry barge].map { |name| edited.lookup(name).get(tank)[:left] })
  end
end

test "serve gives its address, outside a browser" do
  next raises(Flecs::Error, "browser") { world.serve } if BROWSER

  raises(RangeError, "port") { world.serve(port: 70_000) }
  url = world.serve(port: 0)
  equal [true, true], [url.start_with?("http://127.0.0.1:"), world.progress]
end

# ---- raylib, as far as it needs no window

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

# What CRuby loads on first use would take minutes under GC.stress.
Rl.name && %w[ISO-8859-1 UTF-16LE].each { |name| "ö".encode(name).encode("UTF-8") } unless MRUBY

failures = TESTS.count do |name, body|
  subject = Case.new
  subject.collect if MODE == "compact"
  GC.stress = true if MODE == "stress"
  subject.instance_exec(&body)
  false
rescue Exception => e # rubocop:disable Lint/RescueException
  puts "FAILED: #{name}", "  #{e.message} (#{e.class})", e.backtrace.first(4).map { |line| "    #{line}" }.join("\n")
  true
ensure
  GC.stress = false if MODE == "stress"
end
puts "#{TESTS.size - failures} of #{TESTS.size} tests passed on #{[RUBY_ENGINE, MODE].compact.join(', ')}"
exit 1 if failures.positive?
