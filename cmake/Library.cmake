# The library. `adjoin_objects` compiles it once, for the static and the shared form.
file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS base/*.c engine/*.c ops/*.c codegen/*.c
     solve/*.c backends/*.c risk/*.c conformance/*.c frontends/script/*.c frontends/market/*.c
     frontends/report/*.c)
include(${CMAKE_CURRENT_LIST_DIR}/Vulkan.cmake)
add_library(adjoin_objects OBJECT ${library_sources})
target_include_directories(adjoin_objects PUBLIC include ${PROJECT_SOURCE_DIR}
                           PRIVATE ${PROJECT_BINARY_DIR}/embedded)
target_link_libraries(adjoin_objects PUBLIC PkgConfig::SLEEF PkgConfig::XXHASH PkgConfig::JANSSON
                      PkgConfig::CMINPACK ${CSV_LIBRARY} ${vulkan_libraries} Threads::Threads
                      ${CMAKE_DL_LIBS} m)

# The vector routines are compiled once per instruction set; backends/cpu/isa.c chooses among them.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    set_source_files_properties(backends/cpu/avx2.c PROPERTIES COMPILE_OPTIONS "-mavx2;-mfma")
    set_source_files_properties(backends/cpu/avx512.c PROPERTIES COMPILE_OPTIONS
                                "-mavx512f;-mavx512dq;-mavx512bw;-mfma")
endif()

file(GLOB_RECURSE texts CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} codegen/*.prelude
     library/*.adj)
foreach(text IN LISTS texts)
    adjoin_embed(${text})
endforeach()

add_library(adjoin_static STATIC)
target_link_libraries(adjoin_static PUBLIC adjoin_objects)
set_target_properties(adjoin_static PROPERTIES OUTPUT_NAME adjoin)
