# Each C sample is a program, build/samples/NAME, and a test of its exit status.
file(GLOB sample_sources CONFIGURE_DEPENDS *.c)
foreach(source IN LISTS sample_sources)
    get_filename_component(name ${source} NAME_WE)
    add_executable(samples.${name} ${source})
    target_link_libraries(samples.${name} PRIVATE adjoin_static)
    set_target_properties(samples.${name} PROPERTIES OUTPUT_NAME ${name})
    adjoin_test(samples.${name} samples.${name})
endforeach()
