# frozen_string_literal: true

# The mruby that the hosts embed. `cargo xtask` passes the compiler and its flags.

gems = %w[
  compiler error eval catch exit fiber io metaprog method objectspace pack print sprintf
  enumerator enum-lazy math random struct time
  array-ext class-ext compar-ext enum-ext hash-ext kernel-ext numeric-ext object-ext proc-ext
  range-ext string-ext symbol-ext toplevel-ext
]
compiler = ENV.fetch("MOTES_CC")
is_web = compiler == "emcc"

configure = lambda do |build|
  build.toolchain(is_web ? :clang : :gcc)
  build.cc.command = build.linker.command = compiler
  build.archiver.command = "emar" if is_web
  build.cc.flags = ["-std=gnu99", "-w", *ENV.fetch("MOTES_CFLAGS").split]
  gems.each { |name| build.gem core: "mruby-#{name}" }
end

# Either build needs a native compiler for the parts of mruby that are written in Ruby.
MRuby::Build.new do |build|
  if is_web
    build.toolchain :gcc
    build.cc.flags = %w[-std=gnu99 -w -DMRB_NO_BOXING -DMRB_INT64]
    build.disable_presym
    build.disable_libmruby
  else
    configure.call(build)
  end
  build.gem core: "mruby-bin-mrbc"
end
MRuby::CrossBuild.new("web") { |build| configure.call(build) } if is_web
