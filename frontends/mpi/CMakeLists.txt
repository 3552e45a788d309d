# adjoin-mpi. Only this program links MPI.
pkg_check_modules(OPEN_MPI IMPORTED_TARGET ompi-c)
if(NOT OPEN_MPI_FOUND)
    return()
endif()

add_executable(adjoin_mpi main.c ranks.c)
target_link_libraries(adjoin_mpi PRIVATE adjoin_cli_parts PkgConfig::OPEN_MPI)
set_target_properties(adjoin_mpi PROPERTIES OUTPUT_NAME adjoin-mpi INSTALL_RPATH_USE_LINK_PATH ON
                      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
if(ADJOIN_INSTALL)
    install(TARGETS adjoin_mpi COMPONENT mpi)
endif()
