# The local-vol benchmark's price and Greeks, against those of its hand-written adjoint.
adjoin_test(backends.local_vol_by_hand ${CMAKE_COMMAND} -E env ADJOIN_BUILD=${PROJECT_BINARY_DIR}
            PYTHONPATH=${PROJECT_SOURCE_DIR}/bench ${Python3_EXECUTABLE} -B -c
            "from contenders import check_local_vol\ncheck_local_vol(100, 20, 'bytecode')")
