# liblinesight. The linker takes only the parts of the engine, and the libraries, that it uses.
set(version_script ${PROJECT_SOURCE_DIR}/src/library/linesight.map)
add_library(library SHARED ${library_sources})
set_target_properties(library PROPERTIES OUTPUT_NAME linesight SOVERSION 1
                      C_VISIBILITY_PRESET hidden LINK_DEPENDS ${version_script})
target_compile_definitions(library PRIVATE LINESIGHT_VERSION="${PROJECT_VERSION}")
target_include_directories(library PUBLIC include)
target_link_libraries(library PRIVATE engine)
target_link_options(library PRIVATE LINKER:--version-script=${version_script},--as-needed)

# Its paths start from its own folder, so an installed tree can be moved.
file(RELATIVE_PATH pc_prefix ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
string(REGEX REPLACE "/$" "" pc_prefix ${pc_prefix})
file(RELATIVE_PATH pc_libdir ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_LIBDIR})
file(RELATIVE_PATH pc_includedir ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(src/library/linesight.pc.in linesight.pc @ONLY)

add_executable(linesight-iterate bench/iterate.c)
target_link_libraries(linesight-iterate PRIVATE library Threads::Threads)
