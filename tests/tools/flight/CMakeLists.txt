# The checks and the benchmark of examples/flight. They need a display, so `tests/run flight` runs them, and not CTest.
foreach(name check bench)
    add_executable(flight_${name} EXCLUDE_FROM_ALL ${name}.c)
    resmgr_internal(flight_${name})
    target_link_libraries(flight_${name} PRIVATE flight_parts test_support test_archives)
endforeach()
add_dependencies(flight_bench flight_world)
target_compile_definitions(flight_check PRIVATE MAKE_WORLD="$<TARGET_FILE:flight_make_world>")
add_dependencies(flight_check flight_make_world)
