# A sanitized library cannot be linked into a user's plain program, so these run in other builds.
if(ADJOIN_INSTALL AND NOT ADJOIN_SANITIZE)
    find_package(Python3 REQUIRED COMPONENTS Interpreter)
    foreach(case Installed Debian Lacking Fetched)
        string(TOLOWER package.${case} name)
        adjoin_test(${name} ${CMAKE_COMMAND} -E env ADJOIN_BUILD=${PROJECT_BINARY_DIR}
                    ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_LIST_DIR}/outside.py ${case})
    endforeach()
endif()
