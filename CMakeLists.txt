cmake_minimum_required(VERSION 4.4)
project(linesight VERSION 0.1.0 LANGUAGES C)
include(GNUInstallDirs)

# Clang builds the fuzzers and the aarch64 tests.
set(oldest_GNU 16)
set(oldest_Clang 22)
if(CMAKE_C_COMPILER_VERSION VERSION_LESS "${oldest_${CMAKE_C_COMPILER_ID}}")
  message(FATAL_ERROR "linesight needs GCC ${oldest_GNU} or Clang ${oldest_Clang}, but "
                      "${CMAKE_C_COMPILER} is version ${CMAKE_C_COMPILER_VERSION}.")
endif()

option(LINESIGHT_WERROR "Treat compiler warnings as errors" OFF)
option(LINESIGHT_TESTS "Build the tests and the test encoder" ON)
option(LINESIGHT_COVERAGE "Count the lines that run, for gcov" OFF)
option(LINESIGHT_FUZZ "Build the libFuzzer targets, which need clang" OFF)
set(LINESIGHT_SANITIZE "" CACHE STRING "Value for -fsanitize=, such as address,undefined")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_C_FLAGS_RELEASE "-O2 -g1")
set(CMAKE_C_STANDARD 23)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_COMPILE_WARNING_AS_ERROR ${LINESIGHT_WERROR})
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

add_compile_definitions(_GNU_SOURCE _FILE_OFFSET_BITS=64)
add_compile_options(
  -Wall -Wextra -Wshadow -Wconversion -Wno-sign-conversion -Wformat=2 -Wundef -Wvla
  -Wstrict-prototypes -Wmissing-prototypes -Wwrite-strings -Wno-missing-field-initializers)
# A fused multiply-add rounds differently, so output would depend on the CPU.
add_compile_options(-ffp-contract=off)
if(LINESIGHT_SANITIZE)
  add_compile_options(-fsanitize=${LINESIGHT_SANITIZE} -fno-sanitize-recover=all -O1 -g
                      -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${LINESIGHT_SANITIZE})
endif()
if(LINESIGHT_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link)
  set_property(SOURCE src/base/arena.c PROPERTY COMPILE_DEFINITIONS LINESIGHT_FUZZ)
endif()
if(LINESIGHT_COVERAGE)
  # Without atomic counters, threads lose counts and gcov derives wrong ones from the rest.
  add_compile_options(--coverage -fprofile-update=atomic -O1)
  add_link_options(--coverage)
endif()

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(LIBS REQUIRED IMPORTED_TARGET libdw libelf liblzma libzstd libxxhash
                  libdeflate libprotobuf-c zlib)
# The compiler's own copy, where it has one, demangles more of what that compiler writes.
find_library(LIBIBERTY iberty REQUIRED HINTS ${CMAKE_C_IMPLICIT_LINK_DIRECTORIES})
find_library(ZYDIS Zydis REQUIRED)
find_library(NCURSES ncursesw REQUIRED)
find_library(TINFO tinfo REQUIRED)
find_program(PROTOC_C protoc-c REQUIRED)
find_path(PPROF_PROTO_DIR profile.proto REQUIRED
          PATHS /usr/share/gocode/src/github.com/google/pprof/proto)

# As a system folder, the generated header is spared our warnings and linters.
set(generated ${PROJECT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${generated})
add_custom_command(
  OUTPUT ${generated}/profile.pb-c.c ${generated}/profile.pb-c.h
  COMMAND ${PROTOC_C} --c_out=${generated} -I${PPROF_PROTO_DIR} profile.proto
  DEPENDS ${PPROF_PROTO_DIR}/profile.proto)
add_library(pprof_schema STATIC ${generated}/profile.pb-c.c)
# Its assertions would otherwise name the build folder in the installed program.
target_compile_options(pprof_schema PRIVATE -w -fmacro-prefix-map=${generated}/=)
target_include_directories(pprof_schema SYSTEM PUBLIC ${generated})
target_link_libraries(pprof_schema PUBLIC PkgConfig::LIBS)

file(GLOB_RECURSE engine_sources CONFIGURE_DEPENDS src/*.c)
file(GLOB_RECURSE cli_sources CONFIGURE_DEPENDS src/cli/*.c)
file(GLOB library_sources CONFIGURE_DEPENDS src/library/*.c)
list(REMOVE_ITEM engine_sources ${cli_sources} ${library_sources} "")
if(LINESIGHT_SANITIZE)
  list(FILTER cli_sources EXCLUDE REGEX "/allocator.c$")
endif()

add_library(engine STATIC ${engine_sources})
target_include_directories(engine PUBLIC src)
# The program and the shared library are linked from the same objects. Hidden functions are still
# inlined and called directly.
set_target_properties(engine PROPERTIES POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)
target_link_libraries(engine PUBLIC pprof_schema PkgConfig::LIBS ${LIBIBERTY} ${ZYDIS}
                      Threads::Threads m)
target_link_libraries(engine PUBLIC ${NCURSES} ${TINFO})

add_executable(linesight ${cli_sources})
target_compile_definitions(linesight PRIVATE LINESIGHT_VERSION="${PROJECT_VERSION}")
target_link_libraries(linesight PRIVATE engine ${CMAKE_DL_LIBS})

include(cmake/library.cmake)
include(cmake/install.cmake)
include(cmake/package.cmake)

if(LINESIGHT_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
