# Each fuzz_NAME.c is a harness. Ordinarily it replays inputs/NAME; scripts/fuzz links libFuzzer.
file(GLOB harnesses CONFIGURE_DEPENDS fuzz/fuzz_*.c)
foreach(harness IN LISTS harnesses)
    string(REGEX REPLACE ".*/fuzz_(.*)\\.c" "\\1" parser ${harness})
    add_executable(fuzz.${parser} ${harness})
    target_link_libraries(fuzz.${parser} PRIVATE test_support)
    if(ADJOIN_SANITIZE MATCHES fuzzer)
        target_link_options(fuzz.${parser} PRIVATE -fsanitize=fuzzer)
    else()
        target_sources(fuzz.${parser} PRIVATE fuzz/replay.c)
        file(GLOB inputs CONFIGURE_DEPENDS fuzz/inputs/${parser}/*)
        adjoin_test(fuzz.${parser} fuzz.${parser} ${inputs})
    endif()
endforeach()
target_link_options(fuzz.script PRIVATE -Wl,--wrap=aj_script_use)
if(ADJOIN_SANITIZE MATCHES fuzzer)
    target_compile_options(adjoin_objects PRIVATE -include ${CMAKE_CURRENT_LIST_DIR}/small_limits.h)
    # Instrumenting the vector routines takes minutes, and they read no file.
    file(GLOB vector_sources ${PROJECT_SOURCE_DIR}/backends/cpu/avx*.c
         ${PROJECT_SOURCE_DIR}/backends/cpu/baseline.c)
    set_property(SOURCE ${vector_sources} DIRECTORY ${PROJECT_SOURCE_DIR} APPEND
                 PROPERTY COMPILE_OPTIONS -fno-sanitize=all)
endif()
