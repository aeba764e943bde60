# What `cmake --install` puts in place. The Debian package holds the same files.
install(TARGETS linesight)
install(DIRECTORY share/ DESTINATION ${CMAKE_INSTALL_DATADIR}/linesight
        PATTERN __pycache__ EXCLUDE
        PATTERN *.py PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE
                                 WORLD_READ WORLD_EXECUTE)

file(READ LICENSE licence)
configure_file(packaging/copyright.in copyright @ONLY)
install(FILES README.md ${PROJECT_BINARY_DIR}/copyright DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DOCDIR})

install(FILES completion/linesight.bash RENAME linesight
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
set(zsh_functions site-functions)
if(CMAKE_INSTALL_PREFIX STREQUAL /usr AND EXISTS /etc/debian_version)
  set(zsh_functions vendor-completions)
endif()
install(FILES completion/_linesight DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/${zsh_functions})

# The program writes its own manual pages, so a cross build has them only with an emulator.
if(NOT CMAKE_CROSSCOMPILING OR CMAKE_CROSSCOMPILING_EMULATOR)
  set(pages ${PROJECT_BINARY_DIR}/man1)
  set(writer ${CMAKE_CURRENT_LIST_DIR}/write-manual.cmake)
  set(program ${CMAKE_CROSSCOMPILING_EMULATOR} $<TARGET_FILE:linesight>)
  add_custom_command(
    OUTPUT ${pages}/linesight.1.gz
    COMMAND ${CMAKE_COMMAND} "-DPROGRAM=${program}" -DFOLDER=${pages} -P ${writer}
    DEPENDS linesight ${writer} VERBATIM)
  add_custom_target(manual ALL DEPENDS ${pages}/linesight.1.gz)
  install(DIRECTORY ${pages} TYPE MAN FILES_MATCHING PATTERN *.gz)
endif()

install(TARGETS library LIBRARY COMPONENT library)
install(FILES include/linesight.h TYPE INCLUDE COMPONENT library)
install(FILES ${PROJECT_BINARY_DIR}/linesight.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig
        COMPONENT library)
