# Each page with an example is the test manual.PAGE. They install this build, and link plain programs
# to it, which a sanitized library does not allow.
if(NOT top_level OR NOT ADJOIN_INSTALL OR ADJOIN_SANITIZE)
    return()
endif()

set(python ${Python3_EXECUTABLE} -B)
file(GLOB_RECURSE pages CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/docs/*.md)
foreach(page IN LISTS pages ITEMS README.md samples/README.md)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${page})
    file(STRINGS ${PROJECT_SOURCE_DIR}/${page} fences REGEX "^```" LIMIT_COUNT 1)
    if(fences)
        string(REGEX REPLACE "^docs/|\\.md$" "" name ${page})
        string(REPLACE / . name manual.${name})
        adjoin_test(${name} ${python} ${CMAKE_CURRENT_LIST_DIR}/follow.py ${PROJECT_BINARY_DIR}
                    ${PROJECT_SOURCE_DIR}/${page})
    endif()
endforeach()
adjoin_test(manual.references ${CMAKE_COMMAND} -E env ADJOIN_BUILD=${PROJECT_BINARY_DIR}
            ${python} ${CMAKE_CURRENT_LIST_DIR}/references.py)
