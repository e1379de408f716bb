# frozen_string_literal: true

# An entity component system for games, backed by Motes.
module Flecs
  # Owns entities, components and systems. Worlds share nothing.
  class World
    def initialize
      @native = Native.world
      @loops = Loops.new(@native)
    end

    def initialize_copy(_other)
      raise TypeError, "a world can't be copied; save it, and load that into another"
    end

    def struct(name, descriptor)
      wrap(Component, @native.call(:struct, Coerce.text(name), Coerce.text(descriptor)))
    end
    alias component struct

    def tag(name)
      wrap(Component, @native.call(:tag, Coerce.text(name)))
    end

    def entity(name = nil)
      wrap(Entity, @native.call(:entity, name.nil? ? "" : Coerce.text(name)))
    end

    def lookup(name)
      id = @native.call(:lookup, Coerce.text(name))
      id && wrap(Entity, id)
    end

    def entity_for(id)
      wrap(Entity, Coerce.id(id))
    end

    def system(name, with:, phase: ON_UPDATE, &block)
      raise ArgumentError, "a system needs a block" unless block
      raise TypeError, "expected an Array for with:, not #{with.class}" unless with.is_a?(Array)

      terms = ids(with)
      id = @native.call(:system, name.nil? ? "" : Coerce.text(name), Coerce.id(phase), terms)
      @loops.add_system(id, terms, block)
      wrap(Entity, id)
    end

    def query(*terms)
      raise ArgumentError, "a query needs a component or a tag" if terms.empty?

      terms = ids(terms)
      @native.call(:query, terms)
      Query.new(self, @loops, terms)
    end

    # Runs one step. Gives false once the world wants to quit.
    def progress(seconds = 0.0)
      @loops.forbid("progress")
      @loops.frame(seconds.is_a?(Numeric) ? seconds.to_f : seconds) unless @native.call(:paused)
      @native.call(:services)
      run_asked_steps
      !@native.call(:has_quit)
    end

    def quit
      @native.call(:quit)
    end

    def delta_time
      @native.call(:delta_time)
    end

    # Runs a file of Flecs Script, and gives the script's entity.
    def load_script(path)
      wrap(Entity, between_frames(:load_script, Coerce.path(path)))
    end

    # Runs a line of shell commands, and gives the last one's result.
    def shell(line)
      between_frames(:shell, Coerce.text(line))
    ensure
      run_asked_steps if @loops.scope == Loops::NO_SCOPE
    end

    # Notes that the level is built, so that saves fit it even after it is edited.
    def mark_level
      between_frames(:mark_level)
    end

    def save(path)
      between_frames(:save, Coerce.path(path))
    end

    def load(path)
      between_frames(:load, Coerce.path(path))
    end

    def digest
      between_frames(:digest)
    end

    # Lets the shell, the inspector and the Flecs Explorer connect, and gives the URL.
    def serve(port: 27_750, address: "127.0.0.1", token: nil)
      between_frames(:serve, port, address, token || "")
    end

    def inspect
      "#<#{self.class}>"
    end

    private

    def wrap(kind, id)
      kind.new(self, @native, @loops, id)
    end

    def ids(terms)
      terms.map { |term| Handle.id_in(self, term) }
    end

    def between_frames(call, *arguments)
      @loops.forbid(call)
      @native.call(call, *arguments)
    end

    # The shell's `step` can't run blocks, so it leaves its frames to Ruby.
    def run_asked_steps
      while (seconds = @native.call(:take_step))
        @loops.frame(seconds)
      end
    end
  end

  private_constant :Coerce, :Loops, :Native if respond_to?(:private_constant)
end
