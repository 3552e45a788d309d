# What the Python package holds beside its source: the library, and its API for cffi to read. That
# is the public headers, preprocessed with the system's headers left empty.
file(GLOB headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/include/adjoin/*.h)
foreach(name stdbool stddef stdint string)
    file(CONFIGURE OUTPUT ${CMAKE_CURRENT_BINARY_DIR}/empty/${name}.h CONTENT "")
endforeach()
add_custom_command(OUTPUT api.h DEPENDS ${headers} VERBATIM
                   COMMAND ${CMAKE_C_COMPILER} -E -P -nostdinc -Iempty "-D__attribute__(x)="
                           -I${PROJECT_SOURCE_DIR}/include -o api.h
                           ${PROJECT_SOURCE_DIR}/include/adjoin/adjoin.h)
add_custom_target(adjoin_python ALL DEPENDS api.h adjoin_shared adjoin_cli)

set(only_if_asked COMPONENT python EXCLUDE_FROM_ALL)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/api.h DESTINATION adjoin ${only_if_asked})
install(PROGRAMS $<TARGET_FILE:adjoin_shared> DESTINATION adjoin RENAME libadjoin.so
        ${only_if_asked})
if(SKBUILD)
    install(TARGETS adjoin_cli DESTINATION ${SKBUILD_SCRIPTS_DIR} ${only_if_asked})
else() # for `cmake --install build --component python --prefix FOLDER_ON_PYTHONPATH`
    install(DIRECTORY adjoin DESTINATION . ${only_if_asked} PATTERN __pycache__ EXCLUDE)
endif()
