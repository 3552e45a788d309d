find_package(Python3 REQUIRED COMPONENTS Interpreter)
file(GLOB cli_tests CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/test_*.py)
foreach(script IN LISTS cli_tests)
    string(REGEX REPLACE ".*/test_(.*)\\.py" "cli.\\1" name ${script})
    adjoin_test(${name} ${CMAKE_COMMAND} -E env ADJOIN=$<TARGET_FILE:adjoin_cli>
                ADJOIN_SANITIZE=${ADJOIN_SANITIZE}
                ${Python3_EXECUTABLE} -B ${script})
endforeach()
target_link_libraries(cli.printing PRIVATE adjoin_cli_parts)
