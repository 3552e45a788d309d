# Read by ctest: a test for each topic on each backend that `adjoin backends` lists.

# On every backend.
set(topics workloads core ops desk primitives)
# Again with --no-hoist.
set(unhoisted_topics core ops primitives)
# Once, for the cases that name their own command or backend.
set(pinned_topics ops conformance limits primitives jumps faults)
# These leave out the longest cases, and say so.
set(slow_backends scalar vulkan)

set(runner ${python} ${CMAKE_CURRENT_LIST_DIR}/run.py --adjoin ${build}/adjoin)
if(sanitizers)
    list(APPEND runner --sanitized)
endif()

function(acceptance_test name)
    add_test(acceptance.${name} ${runner} ${ARGN})
    set(environment ADJOIN_CACHE=${build}/kernel-cache ADJOIN_VERIFY=1)
    # Under sanitizers one topic is enough; the others then skip it, and say so.
    if(NOT name MATCHES vulkan OR (sanitizers AND NOT name STREQUAL core.vulkan))
        list(APPEND environment ${without_vulkan})
    endif()
    set_tests_properties(acceptance.${name} PROPERTIES TIMEOUT 600 SKIP_RETURN_CODE 77
                         ENVIRONMENT "${environment}")
endfunction()

execute_process(COMMAND ${build}/adjoin backends --format csv OUTPUT_VARIABLE listing)
string(REGEX MATCHALL "\n[a-z0-9_]+" backends "${listing}")
string(REPLACE "\n" "" backends "${backends}")
if(NOT backends)
    set(backends scalar) # whose tests then fail, and say why
endif()

foreach(backend IN LISTS backends)
    set(choice --only unpinned --backend ${backend})
    list(FIND slow_backends ${backend} slow)
    if(slow GREATER -1)
        list(APPEND choice --most-paths 5e5)
    endif()
    foreach(topic IN LISTS topics)
        acceptance_test(${topic}.${backend} ${choice} ${topic})
    endforeach()
    foreach(topic IN LISTS unhoisted_topics)
        acceptance_test(${topic}.${backend}.no_hoist ${choice} --no-hoist ${topic})
    endforeach()
endforeach()
# Its cases take a million paths. The test backends.arcs holds the other backends to the oracle.
if(sanitizers)
    set(shorter --shorten 20000)
endif()
foreach(backend simd bytecode)
    acceptance_test(jumps.${backend} --only unpinned --backend ${backend} ${shorter} jumps)
    acceptance_test(faults.${backend} --only unpinned --backend ${backend} faults)
    acceptance_test(terms.${backend} --only unpinned --backend ${backend} ${shorter} terms)
    acceptance_test(across.${backend} --only unpinned --backend ${backend} ${shorter} across)
    acceptance_test(calibration.${backend} --only unpinned --backend ${backend} ${shorter}
                    calibration)
endforeach()
foreach(topic IN LISTS pinned_topics)
    acceptance_test(${topic} --only pinned ${topic})
endforeach()
acceptance_test(terms --only pinned ${shorter} terms)
