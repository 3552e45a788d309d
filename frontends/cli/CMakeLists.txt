# The `adjoin` program. All but main() is a library, which other front ends and the tests link.
file(GLOB cli_sources CONFIGURE_DEPENDS *.c)
list(FILTER cli_sources EXCLUDE REGEX "/main\\.c$")
add_library(adjoin_cli_parts STATIC ${cli_sources})
target_link_libraries(adjoin_cli_parts PUBLIC adjoin_static)

add_executable(adjoin_cli main.c)
target_link_libraries(adjoin_cli PRIVATE adjoin_cli_parts)
set_target_properties(adjoin_cli PROPERTIES OUTPUT_NAME adjoin
                      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
