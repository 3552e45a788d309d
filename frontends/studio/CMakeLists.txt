# The studio's engine, as engine.js and engine.wasm. scripts/studio builds it with Emscripten.
cmake_minimum_required(VERSION 3.18)
project(adjoin_studio LANGUAGES C)
get_filename_component(root ../.. ABSOLUTE)

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_definitions(_GNU_SOURCE)
add_compile_options(-O2 -msimd128 -fno-math-errno -ffp-contract=off -Wall -Werror=shift-count-overflow
                    -Werror=constant-conversion -Werror=format -Wno-format-zero-length)
include(${root}/wasm/Engine.cmake)

add_executable(engine main.c graph.c)
target_link_libraries(engine PRIVATE adjoin_wasm)
target_link_options(engine PRIVATE -O2 -sMODULARIZE -sEXPORT_NAME=startEngine -sENVIRONMENT=worker
                    -sINVOKE_RUN=0 -sEXPORTED_RUNTIME_METHODS=callMain,FS -sDYNAMIC_EXECUTION=0
                    -sALLOW_MEMORY_GROWTH -sTOTAL_STACK=8MB)
