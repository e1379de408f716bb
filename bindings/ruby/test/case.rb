# frozen_string_literal: true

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
