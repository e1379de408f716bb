# frozen_string_literal: true

# The tests of the Ruby API, in the Ruby that CRuby and mruby share. mruby has no test library.
#
#   flecs_test.rb [stress | compact]    the modes are CRuby's GC.stress and GC.compact

require "flecs"

MRUBY = RUBY_ENGINE == "mruby"
BROWSER = MRUBY && Flecs::Host.in_browser
MODE = ARGV[0]

require_relative "case"
require_relative "world_cases"
require_relative "value_cases"
require_relative "entity_cases"
require_relative "system_cases"
require_relative "query_cases"
require_relative "script_cases"
require_relative "drawing_cases"
require_relative "limit_cases"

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
