# frozen_string_literal: true

module Flecs
  # Runs a world's systems and queries, and knows which of them a change has to wait for.
  #
  # The loop is in Ruby so that `raise`, `break`, `throw` and fibers never cross a native frame.
  class Loops
    # Scopes name what a change waits for: nothing, the running system, or else a fiber's outermost query.
    NO_SCOPE = 0
    SYSTEM_SCOPE = 1

    def initialize(native)
      @native = native
      @systems = {}
      @prune_at = 64
      @in_frame = false
      # An Enumerator may leave its fiber inside a loop for good, which must not hold up the others.
      @fibers = {}
      @last_scope = SYSTEM_SCOPE
    end

    def scope
      return SYSTEM_SCOPE if @in_frame

      (!@fibers.empty? && @fibers[Fiber.current]) || NO_SCOPE
    end

    def forbid(call)
      raise Error, "#{call} can't be called inside a system or a query's block" unless scope == NO_SCOPE
    end

    def add_system(id, terms, block)
      @systems[id] = [terms, block]
      return if @systems.size < @prune_at

      @systems = @systems.select { |system, _| @native.call(:alive, system) }
      @prune_at = @systems.size * 2
    end

    def query(terms, &block)
      outer = scope
      return rows(outer, terms, &block) unless outer == NO_SCOPE

      fiber = Fiber.current
      own = @fibers[fiber] = (@last_scope += 1)
      leave = lambda do
        @fibers.delete(fiber)
        @native.call(:flush, own)
      end
      ending_with(leave) { rows(own, terms, &block) }
    end

    def frame(seconds)
      @fibers.clear
      @native.call(:flush, NO_SCOPE)
      ending_with(-> { end_frame }) do
        @native.call(:begin_frame, seconds)
        @in_frame = true
        while (id = @native.call(:next_system))
          run_system(*@systems[id]) if @systems.key?(id)
        end
      end
    end

    private

    def run_system(terms, block)
      terms.empty? ? block.call : rows(SYSTEM_SCOPE, terms, &block)
      @native.call(:flush, SYSTEM_SCOPE)
    end

    def end_frame
      @in_frame = false
      @native.call(:flush, SYSTEM_SCOPE)
    ensure
      @native.call(:end_frame)
    end

    def rows(scope, terms)
      cursor = @native.call(:open, scope, terms)
      row = []
      ending_with(-> { close(cursor, row) }) do
        yield(*row) while cursor.advance(row) || (store(cursor, row) && cursor.advance(row))
      end
    end

    # Stores the row, unless that is done. Gives true if its values had to be coerced.
    def store(cursor, row)
      outlines = cursor.call(:store, false, row) or return false
      cursor.call(:store, true, row.zip(outlines).map { |value, outline| Coerce.value(value, outline) })
      true
    end

    def close(cursor, row)
      store(cursor, row)
    ensure
      cursor.call(:close)
    end

    # Like `ensure`, but an error of the ending does not replace one of the block.
    def ending_with(ending)
      yield
    rescue Exception => e # rubocop:disable Lint/RescueException
      raise e
    ensure
      begin
        ending.call
      rescue StandardError => late
        raise late unless e
      end
    end
  end
end
