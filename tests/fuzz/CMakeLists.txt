file(GLOB targets CONFIGURE_DEPENDS fuzz_*.c)
set(empty_folder ${CMAKE_CURRENT_BINARY_DIR}/empty)
add_compile_definitions(EMPTY_FOLDER="${empty_folder}")
link_libraries(engine)

if(NOT LINESIGHT_FUZZ)
  # The target gives clang-tidy their flags.
  add_library(fuzzers OBJECT EXCLUDE_FROM_ALL ${targets} harness.c)
  return()
endif()

file(MAKE_DIRECTORY ${empty_folder})
add_custom_target(fuzzers)
foreach(source ${targets})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source} harness.c)
  target_link_options(${name} PRIVATE -fsanitize=fuzzer -Wl,--wrap=open64)
  add_dependencies(fuzzers ${name})
endforeach()

target_link_options(fuzz_binary PRIVATE -Wl,--wrap=elf_begin)

list(FILTER cli_sources EXCLUDE REGEX "/main\\.c$")
target_sources(fuzz_report PRIVATE ${cli_sources})
target_compile_definitions(fuzz_report PRIVATE LINESIGHT_VERSION="${PROJECT_VERSION}")
