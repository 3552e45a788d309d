# The list of backends comes from the program, so these tests are registered when ctest starts.
find_package(Python3 REQUIRED COMPONENTS Interpreter)
set(settings ${CMAKE_CURRENT_BINARY_DIR}/acceptance.cmake)
file(CONFIGURE OUTPUT ${settings} @ONLY CONTENT [[
set(python "@Python3_EXECUTABLE@")
set(build "@PROJECT_BINARY_DIR@")
set(without_vulkan "@without_vulkan@")
set(sanitizers "@ADJOIN_SANITIZE@")
include("@CMAKE_CURRENT_LIST_DIR@/register.cmake")
]])
set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES ${settings})
