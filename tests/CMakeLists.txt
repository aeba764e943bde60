pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

file(GLOB unit_tests CONFIGURE_DEPENDS unit/test_*.c)
foreach(source ${unit_tests})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE engine PkgConfig::CMOCKA)
  add_test(NAME ${name} COMMAND ${name})
endforeach()

# The encoder is built on base/ alone, so that it cannot share a misreading with the decoder.
file(GLOB encoder_sources CONFIGURE_DEPENDS encoder/*.c ${PROJECT_SOURCE_DIR}/src/base/*.c)
add_executable(linesight-encode ${encoder_sources})
target_include_directories(linesight-encode PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(linesight-encode PRIVATE PkgConfig::LIBS Threads::Threads m)

# The tests and the demo compile these themselves. The target gives clang-tidy their flags.
file(GLOB programs CONFIGURE_DEPENDS programs/sharing/*.c ${PROJECT_SOURCE_DIR}/examples/*.c
     library/*.c)
add_library(test-programs OBJECT EXCLUDE_FROM_ALL ${programs})
target_include_directories(test-programs PRIVATE ${PROJECT_SOURCE_DIR}/include)

add_executable(decode-aarch64 tools/decode_aarch64.c)
target_link_libraries(decode-aarch64 PRIVATE engine)

add_executable(type-operands tools/type_operands.c)
target_link_libraries(type-operands PRIVATE engine)

add_executable(name-data tools/name_data.c)
target_link_libraries(name-data PRIVATE engine)

# The tests compile these themselves, in many ways. The targets give clang-tidy their flags.
add_executable(accesses EXCLUDE_FROM_ALL programs/accesses.c)
add_executable(operands EXCLUDE_FROM_ALL programs/operands.c)
target_compile_options(operands PRIVATE -Wno-missing-prototypes)
add_library(faults MODULE EXCLUDE_FROM_ALL programs/faults.c)

add_subdirectory(fuzz)
