# frozen_string_literal: true

# Scripts, the shell and saves.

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

test "the child of a fork ends quietly though its parent serves" do
  next if MRUBY || MODE == "stress"

  world.serve(port: 0)
  said, stderr = IO.pipe
  child = fork { $stderr.reopen(stderr) }
  stderr.close
  equal ["", true], [said.read, Process.wait2(child).last.success?]
end

test "a runaway script is an error on the small stack of a fiber too" do
  ["fn f(n: i32) -> i32 { f(n + 1) }; const x = f(0)", "template T { T c }; T a"].each do |code|
    with_file("deep.flecs", code) do |path|
      Fiber.new { raises(Flecs::Error, "nested too deeply") { Case.new.world.load_script(path) } }.resume
    end
  end
end
