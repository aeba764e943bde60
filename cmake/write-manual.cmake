# Has PROGRAM, a command line, write a compressed manual page for each command into FOLDER.
function(check_run)
  execute_process(${ARGV} RESULTS_VARIABLE results)
  if(NOT results MATCHES "^0(;0)*$")
    message(FATAL_ERROR "${ARGV}: ${results}")
  endif()
endfunction()

file(REMOVE_RECURSE ${FOLDER})
file(MAKE_DIRECTORY ${FOLDER})
check_run(COMMAND ${PROGRAM} --list-cmds OUTPUT_FILE ${FOLDER}/commands)
file(STRINGS ${FOLDER}/commands commands)
foreach(command IN LISTS commands ITEMS "")
  separate_arguments(command)
  string(JOIN - page linesight ${command})
  check_run(COMMAND ${PROGRAM} --manual ${command} COMMAND gzip -9n
            OUTPUT_FILE ${FOLDER}/${page}.1.gz)
endforeach()
