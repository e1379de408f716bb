# frozen_string_literal: true

module Flecs
  # An id together with its world.
  class Handle
    attr_reader :world, :id
    alias to_i id

    def initialize(world, native, loops, id)
      @world = world
      @native = native
      @loops = loops
      @id = id
    end

    def name
      @native.call(:name, @id)
    end

    def ==(other)
      other.is_a?(Handle) && @id == other.id && @world.equal?(other.world)
    end
    alias eql? ==

    def hash
      @id.hash
    end

    def inspect
      "#<#{[self.class, @id, name].compact.join(' ')}>"
    end
    alias to_s inspect

    # The id of a component or an entity, which has to be of this world if it knows its own.
    def self.id_in(world, object)
      return Coerce.id(object) unless object.is_a?(Handle)
      raise Error, "#{object.inspect} belongs to another world" unless object.world.equal?(world)

      object.id
    end
  end

  # A struct or a tag.
  class Component < Handle
  end

  # An entity, alive or not. Inside a system or `each`, changes other than renaming are queued.
  class Entity < Handle
    def name=(text)
      @native.call(:rename, @id, text.nil? ? "" : Coerce.text(text))
    end

    def alive?
      @native.call(:alive, @id)
    end

    def delete
      @native.call(:delete, @loops.scope, @id)
    end

    def set(component, members = {})
      component = Handle.id_in(@world, component)
      outline = @native.call(:set, @loops.scope, @id, component, false, members)
      @native.call(:set, @loops.scope, @id, component, true, Coerce.value(members, outline)) if outline
      self
    end

    def get(component)
      @native.call(:get, @id, Handle.id_in(@world, component))
    end

    def add(component)
      @native.call(:add, @loops.scope, @id, Handle.id_in(@world, component))
      self
    end

    def remove(component)
      @native.call(:remove, @loops.scope, @id, Handle.id_in(@world, component))
      self
    end

    def has?(component)
      @native.call(:has, @id, Handle.id_in(@world, component))
    end
  end
end
