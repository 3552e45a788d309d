# Keeps in `library_sources` either the vulkan backend or its stand-in, and sets `vulkan_libraries`.
# The loader is opened at run time, so only glslang is linked. CUDA needs nothing here at all.
option(ADJOIN_VULKAN "Build the vulkan backend, if its headers and glslang are found" ON)
find_path(VULKAN_HEADERS vulkan/vulkan_core.h HINTS $ENV{VULKAN_SDK}/include)
find_path(GLSLANG_HEADERS glslang/Public/resource_limits_c.h)
find_library(GLSLANG_LIMITS glslang-default-resource-limits)
pkg_check_modules(GLSLANG QUIET spirv glslang)

set(vulkan_sources ${library_sources})
list(FILTER vulkan_sources INCLUDE REGEX "/backends/vulkan/[a-z]+\\.c$")
set(stand_in ${PROJECT_SOURCE_DIR}/backends/vulkan/absent.c)
list(REMOVE_ITEM vulkan_sources ${stand_in})

if(ADJOIN_VULKAN AND VULKAN_HEADERS AND GLSLANG_HEADERS AND GLSLANG_LIMITS AND GLSLANG_FOUND)
    list(REMOVE_ITEM library_sources ${stand_in})
    set(folders ${VULKAN_HEADERS} ${GLSLANG_HEADERS})
    list(REMOVE_ITEM folders ${CMAKE_C_IMPLICIT_INCLUDE_DIRECTORIES})
    set_source_files_properties(${vulkan_sources} PROPERTIES INCLUDE_DIRECTORIES "${folders}")
    set(vulkan_libraries ${GLSLANG_LDFLAGS} ${GLSLANG_LIMITS} stdc++)
else()
    message(STATUS "Building without the vulkan backend")
    list(REMOVE_ITEM library_sources ${vulkan_sources})
    set(vulkan_libraries)
endif()
