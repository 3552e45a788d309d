# The .deb that `cpack` makes.
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The Adjoin maintainers")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION math)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "Records a valuation once, and replays it for every Greek.")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
# What no binary links: the simd backend's compiler, Vulkan's loader, and for static linking.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "gcc | c-compiler, libc6-dev")
string(JOIN ", " CPACK_DEBIAN_PACKAGE_SUGGESTS libvulkan1 libsleef-dev libxxhash-dev
       libjansson-dev libcsv-dev libcminpack-dev glslang-dev g++)
# One package of what `cmake --install` gives.
set(CPACK_INSTALL_CMAKE_PROJECTS "${PROJECT_BINARY_DIR};adjoin;Unspecified;/")
if(TARGET adjoin_mpi)
    list(APPEND CPACK_INSTALL_CMAKE_PROJECTS "${PROJECT_BINARY_DIR};adjoin;mpi;/")
    string(APPEND CPACK_DEBIAN_PACKAGE_SUGGESTS ", openmpi-bin")
endif()
include(CPack)
