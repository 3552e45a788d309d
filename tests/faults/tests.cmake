# The linker sends the library's calls to the test's wrappers, so the library needs no hook.
foreach(function malloc calloc realloc strdup aligned_alloc posix_memalign pthread_create)
    target_link_options(faults.resources PRIVATE LINKER:--wrap=${function})
endforeach()
adjoin_test(faults.surroundings ${Python3_EXECUTABLE} ${CMAKE_CURRENT_LIST_DIR}/surroundings.py
            $<TARGET_FILE:adjoin_cli>)
