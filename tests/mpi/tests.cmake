# Open MPI never frees much of what it allocates, so leaks are not looked for here.
find_package(Python3 REQUIRED COMPONENTS Interpreter)
adjoin_test(mpi.ranks ${CMAKE_COMMAND} -E env ADJOIN=$<TARGET_FILE:adjoin_cli>
            PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/cli ASAN_OPTIONS=detect_leaks=0
            ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_LIST_DIR}/ranks.py)
