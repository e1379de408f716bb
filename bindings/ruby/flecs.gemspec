# frozen_string_literal: true

# `cargo xtask ruby` builds this in a folder of its own, with the compiled extensions.
Gem::Specification.new do |gem|
  gem.name = "flecs"
  gem.version = ENV.fetch("MOTES_VERSION")
  gem.summary = "An entity component system for games, backed by Motes, with a window from raylib"
  gem.authors = ["Motes"]
  gem.licenses = %w[MIT Apache-2.0 Zlib]
  gem.files = Dir["lib/**/*.{rb,so}", "sig/*.rbs", "LICENSE-*", "*.md"]
  gem.platform = Gem::Platform::CURRENT
  # The extensions fit the Ruby that they were compiled for.
  gem.required_ruby_version = "~> #{RUBY_VERSION[/\d+\.\d+/]}.0"
end
