# Python cannot load a sanitized library, so these run in other builds.
if(top_level AND NOT ADJOIN_SANITIZE)
    adjoin_test(python.pytest ${CMAKE_CURRENT_LIST_DIR}/run ${PROJECT_BINARY_DIR})
endif()
