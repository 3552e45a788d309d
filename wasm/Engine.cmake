# The library and the command's parts for WebAssembly, as `adjoin_wasm`. It is every source of the
# native build, but for the files that those in this folder stand in for.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${root} ${root}/base/*.c ${root}/engine/*.c
     ${root}/ops/*.c ${root}/codegen/*.c ${root}/solve/*.c ${root}/backends/*.c ${root}/risk/*.c
     ${root}/conformance/*.c ${root}/frontends/script/*.c ${root}/frontends/market/*.c
     ${root}/frontends/report/*.c ${root}/frontends/cli/*.c)
list(REMOVE_ITEM sources frontends/cli/main.c)

macro(stand_in file replaced)
    list(FILTER sources EXCLUDE REGEX "^(${replaced})\\.c$")
    list(APPEND sources wasm/${file})
endmacro()

stand_in(cache.c backends/cache)
stand_in(compiler.c backends/simd/compiler)
stand_in(escape.c frontends/cli/escape)
stand_in(fit.c risk/stages/fit)
stand_in(gpus.c "backends/(cuda|vulkan)/.*")
stand_in(market_files.c "frontends/market/(files|scenarios|draws|json|sheet)")
stand_in(solve.c "solve/(compile|attempt|search|polish)")
stand_in(threads.c risk/run/threads)
stand_in(vectors.c backends/cpu/baseline)
list(TRANSFORM sources PREPEND ${root}/)

# Clang does not unroll for WebAssembly, where every trip of a loop also checks the stack.
set_source_files_properties(${root}/wasm/vectors.c PROPERTIES COMPILE_FLAGS
                            "-mllvm -unroll-runtime -mllvm -unroll-count=4")

# xxHash is one portable header. A copy keeps the host's other headers off the include path.
find_file(XXHASH_HEADER xxhash.h REQUIRED NO_CMAKE_FIND_ROOT_PATH PATHS /usr/include)
configure_file(${XXHASH_HEADER} xxhash/xxhash.h COPYONLY)
configure_file(${XXHASH_HEADER} xxhash/xxhash.c COPYONLY)
set(xxhash ${PROJECT_BINARY_DIR}/xxhash)
set_source_files_properties(${xxhash}/xxhash.c PROPERTIES COMPILE_DEFINITIONS
                            "XXH_STATIC_LINKING_ONLY;XXH_IMPLEMENTATION;XXH_VECTOR=XXH_SCALAR")

set(PROJECT_SOURCE_DIR ${root}) # where adjoin_embed looks
include(${root}/cmake/Embed.cmake)
file(GLOB_RECURSE texts CONFIGURE_DEPENDS RELATIVE ${root} ${root}/codegen/*.prelude
     ${root}/library/*.adj)
foreach(text IN LISTS texts)
    adjoin_embed(${text})
endforeach()

add_library(adjoin_wasm STATIC ${sources} ${xxhash}/xxhash.c)
target_include_directories(adjoin_wasm PUBLIC ${root}/include ${root}
                           PRIVATE ${PROJECT_BINARY_DIR}/embedded ${xxhash})
target_link_options(adjoin_wasm INTERFACE -sEXPORTED_FUNCTIONS=_main,_malloc) # for escape.c
