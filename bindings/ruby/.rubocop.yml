AllCops:
  # mruby's language is that of Ruby 3.0.
  TargetRubyVersion: 3.0
  NewCops: enable
  SuggestExtensions: false

Style/StringLiterals:
  EnforcedStyle: double_quotes

# A system or a test is a block.
Metrics/BlockLength:
  Exclude: [test/*]
Metrics/ModuleLength:
  Max: 120
Metrics/MethodLength:
  Max: 15
Metrics/AbcSize:
  Max: 25
  Exclude: [examples/*]

# Drawing takes coordinates, as raylib does.
Metrics/ParameterLists:
  Max: 7
Naming/MethodParameterName:
  AllowedNames: [x, y, x1, y1, x2, y2, x3, y3, r, g, b, a, id]

# The version is that of the Ruby which builds the gem, and it is not published.
Gemspec/RequiredRubyVersion:
  Enabled: false
Gemspec/RubyVersionGlobalsUsage:
  Enabled: false
Gemspec/RequireMFA:
  Enabled: false

# mruby has no File.binread or File.binwrite.
Style/FileRead:
  Enabled: false
Style/FileWrite:
  Enabled: false
