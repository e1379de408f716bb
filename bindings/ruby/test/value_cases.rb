# frozen_string_literal: true

# Descriptors and values.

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
  collect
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
