# frozen_string_literal: true

module Flecs
  # The entities that have some components. The world keeps the cache, so one is cheap to make.
  class Query
    include Enumerable

    attr_reader :world

    def initialize(world, loops, terms)
      @world = world
      @loops = loops
      @terms = terms
    end

    # Yields the id, then a Hash for each component and nil for each tag.
    def each(&block)
      return to_enum(:each) unless block

      @loops.query(@terms, &block)
      self
    end

    def inspect
      "#<#{self.class} #{@terms.map { |term| @world.entity_for(term).name || term }.join(', ')}>"
    end
  end
end
