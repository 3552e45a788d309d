# The linker sends the library's calls to the test's wrappers, so the library needs no hook.
foreach(function malloc calloc realloc strdup aligned_alloc posix_memalign pthread_create)
    target_link_options(faults.resources PRIVATE LINKER:--wrap=${function})
endforeach()
adjoin_test(faults.surroundings ${Python3_EXECUTABLE} ${CMAKE_CURRENT_LIST_DIR}/surroundings.py
            $<TARGET_FILE:adjoin_cli>)
foreach(linker lld mold)
    adjoin_test(faults.${linker} ${Python3_EXECUTABLE} ${CMAKE_CURRENT_LIST_DIR}/linker.py
                $<TARGET_FILE:adjoin_cli> ${linker})
endforeach()

# A locale with a decimal comma, in a folder of the build's own. Without it the test is skipped.
set(locales ${CMAKE_CURRENT_BINARY_DIR}/locales)
if(NOT EXISTS ${locales}/de_DE/LC_NUMERIC)
    file(MAKE_DIRECTORY ${locales})
    execute_process(COMMAND localedef -i de_DE -f ISO-8859-1 ${locales}/de_DE ERROR_QUIET)
endif()
set_property(TEST faults.locale APPEND PROPERTY ENVIRONMENT LOCPATH=${locales})
