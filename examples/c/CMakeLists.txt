# Needs siecs.pc on PKG_CONFIG_PATH.
cmake_minimum_required(VERSION 3.16)
project(raiders C)

find_package(PkgConfig REQUIRED)
pkg_check_modules(siecs REQUIRED IMPORTED_TARGET siecs)

add_executable(raiders main.c rules.c terminal.c)
set_target_properties(raiders PROPERTIES C_STANDARD 11)
target_link_libraries(raiders PRIVATE PkgConfig::siecs m)
configure_file(level.flecs level.flecs COPYONLY)
