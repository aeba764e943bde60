# What `cmake --install` puts in place. The Debian package holds the same files.
install(TARGETS linesight)
install(DIRECTORY share/ DESTINATION ${CMAKE_INSTALL_DATADIR}/linesight USE_SOURCE_PERMISSIONS
        PATTERN __pycache__ EXCLUDE)
