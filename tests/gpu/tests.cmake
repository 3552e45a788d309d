set(here ${CMAKE_CURRENT_LIST_DIR})

# ---- Vulkan, for real, under the validation layer ----

if(vulkan_libraries)
    add_executable(gpu.vulkan_faults ${here}/vulkan_faults.c)
    target_include_directories(gpu.vulkan_faults PRIVATE ${VULKAN_HEADERS})
    target_link_libraries(gpu.vulkan_faults PRIVATE test_support)
    adjoin_test(gpu.vulkan_faults gpu.vulkan_faults)
    find_library(VULKAN_VALIDATION VkLayer_khronos_validation)
    if(VULKAN_VALIDATION)
        set(validated gpu.kernels gpu.refusals gpu.vulkan_faults backends.every_backend)
        set(layer VK_INSTANCE_LAYERS=VK_LAYER_KHRONOS_validation)
        if(NOT ADJOIN_SANITIZE) # in version 1.3.239 these checks leak memory of their own
            list(APPEND layer
                 VK_LAYER_ENABLES=VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT)
        endif()
        set_property(TEST ${validated} APPEND PROPERTY ENVIRONMENT ${layer})
        set_property(TEST ${validated} PROPERTY FAIL_REGULAR_EXPRESSION "Validation (Error|Warning)")
    endif()
endif()

# ---- CUDA's declarations, against the toolkit's ----

find_path(CUDA_HEADERS nvrtc.h HINTS $ENV{CUDA_HOME}/include /usr/local/cuda/include)
if(CUDA_HEADERS)
    add_library(cuda_headers OBJECT ${here}/cuda_headers.c)
    target_include_directories(cuda_headers SYSTEM PRIVATE ${CUDA_HEADERS})
    target_include_directories(cuda_headers PRIVATE ${PROJECT_SOURCE_DIR} ../include)
endif()

# ---- CUDA, on the host, through stand-ins for the driver and NVRTC ----

find_program(MOCK_COMPILER NAMES c++ g++ clang++)
if(NOT MOCK_COMPILER)
    adjoin_test(gpu.mock sh -c "echo 'the mock CUDA driver needs a C++ compiler' && exit 77")
    return()
endif()

set(mocks ${CMAKE_CURRENT_BINARY_DIR}/mock-cuda)
function(adjoin_mock name version source)
    add_library(mock_${name} SHARED ${here}/mock/${source})
    target_include_directories(mock_${name} PRIVATE ${PROJECT_SOURCE_DIR} ../include)
    target_compile_definitions(mock_${name} PRIVATE MOCK_FOLDER="${mocks}"
                               MOCK_COMPILER="${MOCK_COMPILER}" MOCK_SHIM="${here}/mock/shim.inc")
    target_link_libraries(mock_${name} PRIVATE ${CMAKE_DL_LIBS})
    set_target_properties(mock_${name} PROPERTIES OUTPUT_NAME ${name} SOVERSION ${version}
                          LIBRARY_OUTPUT_DIRECTORY ${mocks})
endfunction()
adjoin_mock(cuda 1 driver.c)
adjoin_mock(nvrtc 13 nvrtc.c)

set(with_mocks LD_LIBRARY_PATH=${mocks} CUDA_HOME= VIRTUAL_ENV=)
set_property(TEST faults.resources APPEND PROPERTY ENVIRONMENT ${with_mocks})

function(adjoin_mock_test name)
    adjoin_test(gpu.mock.${name} ${ARGN})
    set_property(TEST gpu.mock.${name} APPEND PROPERTY ENVIRONMENT ${with_mocks})
endfunction()

add_executable(gpu.mock.faults ${here}/cuda_faults.c)
target_link_libraries(gpu.mock.faults PRIVATE test_support mock_cuda)
add_dependencies(gpu.mock.faults mock_nvrtc)
adjoin_mock_test(faults gpu.mock.faults)
adjoin_mock_test(kernels gpu.kernels cuda)
adjoin_mock_test(every_backend backends.every_backend cuda)
adjoin_mock_test(stages gpu.stages cuda)
adjoin_mock_test(arcs backends.arcs cuda)
adjoin_mock_test(trigonometry backends.trigonometry cuda)
adjoin_mock_test(lookup backends.lookup cuda)
adjoin_mock_test(random_tapes backends.random_tapes cuda)
adjoin_mock_test(workloads ${Python3_EXECUTABLE} ${here}/../acceptance/run.py
                 --adjoin $<TARGET_FILE:adjoin_cli> --backend cuda workloads)
adjoin_mock_test(exit_status sh -c [[MOCK_CUDA_FAILS=cuLaunchKernel "$@" || echo "status $?"]] sh
                 $<TARGET_FILE:adjoin_cli> price ${PROJECT_SOURCE_DIR}/samples/asian.adj
                 --backend cuda)
set_property(TEST gpu.mock.exit_status PROPERTY PASS_REGULAR_EXPRESSION
             "^[^\n]*failed in cuLaunchKernel[^\n]*\nstatus 3\n$")
if(NOT ADJOIN_SANITIZE) # the vendors' compilers leak
    adjoin_test(gpu.drivers ${CMAKE_COMMAND} -E env ADJOIN=$<TARGET_FILE:adjoin_cli> MOCKS=${mocks}
                ${Python3_EXECUTABLE} -B ${here}/drivers.py)
endif()
