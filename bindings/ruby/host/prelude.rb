# frozen_string_literal: true

module Flecs
  # The Ruby half of the mruby hosts. main.c calls `start`, or `start_page` and then `frame`. Each
  # gives an exit status, or nil to ask for a frame.
  module Host
    USAGE = "Usage: motes-rb GAME.rb [ARGUMENT...]"
    BYTE_ORDER_MARK = "\u{feff}"

    class << self
      attr_reader :in_browser

      # The block that a browser's frames call. It gives false after the last.
      attr_writer :each_frame

      def start(words)
        if words.empty? || words[0].start_with?("-")
          wanted = ["-h", "--help"].include?(words[0])
          (wanted ? $stdout : $stderr).puts USAGE
          return wanted ? 0 : 2
        end
        $0 = $PROGRAM_NAME = words.shift
        Object.const_set(:ARGV, words)
        reporting { load_file($PROGRAM_NAME) } || (@each_frame ? nil : 0)
      end

      def start_page(words)
        @in_browser = true
        start(["./#{File.read('.main')}", *words])
      end

      def frame(_)
        reporting { return 0 unless @each_frame.call }
      end

      def load_once(path)
        path = "#{path}.rb" unless path.end_with?(".rb")
        @loaded ||= {}
        return false if @loaded[File.expand_path(path)]

        @loaded[File.expand_path(path)] = true
        load_file(path)
        true
      end

      # The folder of the innermost file in a backtrace that is the game's.
      def folder_of(trace)
        place = places(trace).first
        File.dirname(place[0, place.rindex(":")])
      end

      private

      def load_file(path)
        raise LoadError, "cannot load such file -- #{path}" unless File.file?(path)

        code = File.open(path, "rb", &:read)
        raise LoadError, "#{path} is not UTF-8; it may be UTF-16" if code.byteslice(0, 8).to_s.include?("\0")
        raise LoadError, "the lines of #{path} end with CR alone" if code.include?("\r") && !code.include?("\n")

        code = code.byteslice(BYTE_ORDER_MARK.bytesize, code.bytesize) if code.start_with?(BYTE_ORDER_MARK)
        run(path.delete_prefix("./"), code)
      end

      # Gives 1 after it has shown an error.
      def reporting
        yield
        nil
      rescue Exception => e # rubocop:disable Lint/RescueException
        first, *rest = places(e.backtrace)
        rest = [*rest.first(8), "...", *rest.last(4)] if rest.size > 13
        warn "#{"#{first}: " if first}#{e.message} (#{e.class})", *rest.map { |line| "\tfrom #{line}" }
        1
      end

      # Each FILE:LINE of a backtrace that is in the game's own code.
      def places(trace)
        all = (trace || []).map { |line| line.split(":in ").first }.uniq
        all.reject { |it| it.start_with?("<motes>") || it.start_with?("(unknown)") || it.include?("/mrblib/") }
      end
    end
  end
end

class LoadError < ScriptError; end

# What games expect of CRuby, and mruby lacks.
module Kernel
  def require(name)
    return false if name == "flecs"

    raise LoadError, "cannot load such file -- #{name}"
  end

  def require_relative(name)
    Flecs::Host.load_once(File.join(Flecs::Host.folder_of(caller(0)), name))
  end

  def __dir__
    File.expand_path(Flecs::Host.folder_of(caller(0)))
  end

  def warn(*lines)
    $stderr.puts(*lines) # rubocop:disable Style/StderrPuts
  end

  def abort(message = nil)
    warn message if message
    exit 1
  end
end
