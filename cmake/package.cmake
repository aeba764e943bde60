# The Debian package, which `cpack` makes from the install rules.
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The linesight authors <authors@linesight.invalid>"
    CACHE STRING "The maintainer that the package names")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "memory profiler that names the slow data and the fix")
set(CPACK_PACKAGE_DESCRIPTION
"linesight reads the loads and stores that Arm SPE, Intel PEBS, AMD IBS or a
timer sampled into a perf.data file. It names the slow variable, the threads
that fight over it, and what to change. It also has perf's c2c, mem, report and
script commands, and a C library.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS linux-perf)
# libdw loads the first when DEBUGINFOD_URLS is set. The second runs share/fleet/compare.py.
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libdebuginfod1, python3")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${PROJECT_SOURCE_DIR}/packaging/triggers)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/write-changelog.cmake)
include(CPack)
