# Run by cpack: adds the changelog that Debian asks of every package.
set(changelog ${CPACK_TEMPORARY_DIRECTORY}/usr/share/doc/linesight/changelog)
string(TIMESTAMP date "%a, %d %b %Y %H:%M:%S +0000" UTC)
file(WRITE ${changelog} "linesight (${CPACK_PACKAGE_VERSION}) unstable; urgency=medium

  * Built from the source of this version.

 -- ${CPACK_PACKAGE_CONTACT}  ${date}
")
execute_process(COMMAND chmod 644 ${changelog})
execute_process(COMMAND gzip -9n ${changelog})
