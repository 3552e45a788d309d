# Each tests/AREA/test_NAME.c is one cmocka program and one ctest test, named AREA.NAME.
pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)
find_package(Python3 REQUIRED COMPONENTS Interpreter)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.c)
add_library(test_support STATIC ${support_sources})
target_link_libraries(test_support PUBLIC adjoin_static PkgConfig::CMOCKA)
target_compile_definitions(test_support PUBLIC SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                           BUILD_DIR="${PROJECT_BINARY_DIR}")

# lavapipe takes seconds to compile a kernel, so most tests are shown no Vulkan driver.
option(ADJOIN_TEST_VULKAN_EVERYWHERE "Let every test that tries each backend try vulkan" OFF)
if(NOT ADJOIN_TEST_VULKAN_EVERYWHERE)
    set(without_vulkan VK_ICD_FILENAMES=none VK_DRIVER_FILES=none)
endif()
set(with_vulkan "^gpu\\.|^backends\\.every_backend")
if(NOT ADJOIN_SANITIZE)
    string(APPEND with_vulkan "|^backends\\.(arcs|random_tapes|trigonometry|lookup)")
endif()

# Registers a command as a test, with a kernel cache of the build's own. Status 77 is a skip.
function(adjoin_test name)
    add_test(NAME ${name} COMMAND ${ARGN})
    set_tests_properties(${name} PROPERTIES TIMEOUT 300 SKIP_RETURN_CODE 77
                         ENVIRONMENT "ADJOIN_CACHE=${PROJECT_BINARY_DIR}/kernel-cache;ADJOIN_VERIFY=1")
    if(NOT name MATCHES "${with_vulkan}")
        set_property(TEST ${name} APPEND PROPERTY ENVIRONMENT ${without_vulkan})
    endif()
endfunction()

file(GLOB test_sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */test_*.c)
foreach(source IN LISTS test_sources)
    string(REGEX REPLACE "(.*)/test_(.*)\\.c" "\\1.\\2" name ${source})
    add_executable(${name} ${source})
    target_link_libraries(${name} PRIVATE test_support)
    adjoin_test(${name} ${name})
endforeach()

# What an area needs beyond that: scripts to run, link options.
file(GLOB extras CONFIGURE_DEPENDS */tests.cmake)
foreach(extra IN LISTS extras)
    include(${extra})
endforeach()
