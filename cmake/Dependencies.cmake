# Finds the libraries that Adjoin links, and names all that are missing in one message.
find_package(Threads REQUIRED)
find_package(PkgConfig)
set(missing)
if(NOT PKG_CONFIG_FOUND)
    set(missing pkg-config)
endif()

macro(adjoin_need prefix module debian_package)
    if(PKG_CONFIG_FOUND)
        pkg_check_modules(${prefix} IMPORTED_TARGET ${module})
    endif()
    if(NOT ${prefix}_FOUND)
        list(APPEND missing ${debian_package})
    endif()
endmacro()

adjoin_need(SLEEF sleef libsleef-dev)
adjoin_need(XXHASH libxxhash libxxhash-dev)
adjoin_need(JANSSON jansson libjansson-dev)
adjoin_need(CMINPACK cminpack libcminpack-dev)
find_library(CSV_LIBRARY csv) # it has no pkg-config file
if(NOT CSV_LIBRARY)
    list(APPEND missing libcsv-dev)
endif()

if(missing)
    list(JOIN missing " " missing)
    message(FATAL_ERROR "Building Adjoin needs packages that were not found. Install your "
                        "system's equivalents, or on Debian and Ubuntu:\n"
                        "  sudo apt install ${missing}\n")
endif()
