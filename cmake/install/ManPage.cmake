# Writes the man page, taking the commands and flags from the program's own help:
#
#     cmake -DPROGRAM=... -DVERSION=... -DOUT=... -P ManPage.cmake
cmake_minimum_required(VERSION 3.18)

function(help result)
    execute_process(COMMAND ${PROGRAM} ${ARGN} --help OUTPUT_VARIABLE text RESULT_VARIABLE status)
    if(status)
        message(FATAL_ERROR "${PROGRAM} ${ARGN} --help failed: ${status}")
    endif()
    set(${result} "${text}" PARENT_SCOPE)
endfunction()

help(overview)
string(REGEX MATCHALL "\n  [a-z]+" commands "${overview}")
foreach(command IN LISTS commands)
    string(STRIP ${command} command)
    help(page ${command})
    string(REGEX REPLACE "^usage: ([^\n]*)\n\n[a-z]+: ([^\n]*)\n\n[^\n]*" ".SS \\1\n\\2" page "${page}")
    string(REGEX REPLACE "\n  (-[^ ]+( [^ ]+)?) +" "\n.TP\n.B \\1\n" page "${page}")
    string(REPLACE "-" "\\-" page "${page}")
    string(APPEND COMMANDS "${page}")
endforeach()
configure_file(${CMAKE_CURRENT_LIST_DIR}/adjoin.1.in ${OUT} @ONLY)
file(TOUCH ${OUT})
