# frozen_string_literal: true

# The mruby hosts have these files built in.
require_relative "flecs/flecs_native"
require_relative "flecs/coerce"
require_relative "flecs/entity"
require_relative "flecs/query"
require_relative "flecs/loops"
require_relative "flecs/world"

autoload :Rl, File.expand_path("flecs/rl", __dir__) unless Object.const_defined?(:Rl)
