# Each test_NAME.cpp is the test cpp.NAME. They are not optimised, since compiling is all their cost.
if(NOT ADJOIN_CPP_TESTS)
    return()
endif()

find_package(Eigen3 3.4 QUIET NO_MODULE)
file(GLOB cpp_tests CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/test_*.cpp)
foreach(source IN LISTS cpp_tests)
    string(REGEX REPLACE ".*/test_(.*)\\.cpp" "cpp.\\1" name ${source})
    if(name STREQUAL cpp.eigen AND NOT Eigen3_FOUND)
        adjoin_test(${name} sh -c "echo 'skipped: Eigen 3.4 was not found' && exit 77")
        continue()
    endif()
    add_executable(${name} ${source})
    target_link_libraries(${name} PRIVATE test_support $<TARGET_NAME_IF_EXISTS:Eigen3::Eigen>)
    target_compile_options(${name} PRIVATE -O0 -Wpedantic)
    adjoin_test(${name} ${name})
endforeach()

adjoin_test(cpp.standard_ops ${Python3_EXECUTABLE} ${PROJECT_SOURCE_DIR}/scripts/make_cpp_ops.py
            --check)
