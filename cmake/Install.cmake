# What users link and install: the shared library, the CMake package and pkg-config.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)
set(templates ${CMAKE_CURRENT_LIST_DIR}/install)

add_library(adjoin_shared SHARED)
target_link_libraries(adjoin_shared PRIVATE adjoin_objects)
target_include_directories(adjoin_shared INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_link_options(adjoin_shared PRIVATE LINKER:--version-script=${templates}/exports.map
                    LINKER:--as-needed)
if(NOT ADJOIN_SANITIZE)
    target_link_options(adjoin_shared PRIVATE LINKER:--no-undefined)
endif()
set_target_properties(adjoin_shared PROPERTIES OUTPUT_NAME adjoin EXPORT_NAME adjoin
                      VERSION ${PROJECT_VERSION} SOVERSION 0 LINK_DEPENDS ${templates}/exports.map)
set_target_properties(adjoin_static PROPERTIES EXPORT_NAME static)
add_library(adjoin::adjoin ALIAS adjoin_shared)
add_library(adjoin::static ALIAS adjoin_static)

if(NOT ADJOIN_INSTALL)
    return()
endif()

# Appends to `flags` the linker flags that these libraries and targets stand for.
function(adjoin_link_flags)
    foreach(item IN LISTS ARGN)
        string(REGEX REPLACE "^\\$<LINK_ONLY:(.*)>$" "\\1" item ${item})
        if(TARGET ${item})
            get_property(inner TARGET ${item} PROPERTY INTERFACE_LINK_LIBRARIES)
            get_property(options TARGET ${item} PROPERTY INTERFACE_LINK_OPTIONS)
            adjoin_link_flags(${options} ${inner})
        elseif(item MATCHES "^(/.*)/lib([^/]*)\\.(so|a)$")
            if(NOT CMAKE_MATCH_1 IN_LIST CMAKE_C_IMPLICIT_LINK_DIRECTORIES)
                list(APPEND flags -L${CMAKE_MATCH_1})
            endif()
            list(APPEND flags -l${CMAKE_MATCH_2})
        elseif(item MATCHES "^[-/]")
            list(APPEND flags ${item})
        else()
            list(APPEND flags -l${item})
        endif()
    endforeach()
    set(flags ${flags} PARENT_SCOPE)
endfunction()

# The static library's users link what it needs, and need none of the headers or CMake files.
set(flags)
adjoin_link_flags(adjoin_objects)
set_target_properties(adjoin_static PROPERTIES INTERFACE_LINK_LIBRARIES
                      "$<BUILD_INTERFACE:adjoin_objects>;$<INSTALL_INTERFACE:${flags}>")

install(TARGETS adjoin_shared adjoin_static EXPORT adjoin
        INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(TARGETS adjoin_cli)
install(DIRECTORY include/adjoin TYPE INCLUDE)
install(DIRECTORY docs/ TYPE DOC)
install(DIRECTORY samples library TYPE DOC PATTERN __pycache__ EXCLUDE)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/adjoin)
install(EXPORT adjoin NAMESPACE adjoin:: FILE adjoin-config.cmake DESTINATION ${package_dir})
write_basic_package_version_file(adjoin-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/adjoin-config-version.cmake DESTINATION ${package_dir})

# Paths are relative to the file, so `cmake --install --prefix` and moving the tree both work.
file(RELATIVE_PATH prefix_from_pc ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
string(REGEX REPLACE "/$" "" prefix_from_pc ${prefix_from_pc})
file(RELATIVE_PATH libdir ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_LIBDIR})
file(RELATIVE_PATH includedir ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
list(JOIN flags " " private_libs)
configure_file(${templates}/adjoin.pc.in adjoin.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/adjoin.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

if(NOT CMAKE_CROSSCOMPILING)
    add_custom_command(OUTPUT adjoin.1 VERBATIM
                       COMMAND ${CMAKE_COMMAND} -DPROGRAM=$<TARGET_FILE:adjoin_cli> -DOUT=adjoin.1
                               -DVERSION=${PROJECT_VERSION} -P ${templates}/ManPage.cmake
                       DEPENDS adjoin_cli ${templates}/ManPage.cmake ${templates}/adjoin.1.in)
    add_custom_target(adjoin_man ALL DEPENDS adjoin.1)
    install(FILES ${PROJECT_BINARY_DIR}/adjoin.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
endif()
