# Lets C code hold a file of the source tree as a string:
#
#     static const char text[] = {
#     #include "codegen/emit/vector.prelude.inc"
#     };
#
# It runs while configuring, so the linter needs no build first.
function(adjoin_embed path)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${path})
    file(READ ${PROJECT_SOURCE_DIR}/${path} hex HEX)
    string(REGEX REPLACE "(..)" "'\\\\x\\1'," bytes "${hex}")
    file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/embedded/${path}.inc CONTENT "${bytes}0\n")
endfunction()
