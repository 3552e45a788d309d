find_package(Python3 REQUIRED COMPONENTS Interpreter)
adjoin_test(models.prices ${CMAKE_COMMAND} -E env ADJOIN=$<TARGET_FILE:adjoin_cli>
            PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/cli ADJOIN_SANITIZE=${ADJOIN_SANITIZE}
            ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_LIST_DIR}/test_prices.py)
