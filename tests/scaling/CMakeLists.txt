# The benchmark of how time and memory grow. `tests/run scaling` measures; CTest only sees that it still runs.
if(NOT (RESMGR_ZIP AND RESMGR_PACK AND RESMGR_XML))
    return()
endif()
add_executable(scaling main.c banks.c files.c graphs.c)
resmgr_internal(scaling)
target_link_libraries(scaling PRIVATE test_archives)
add_dependencies(suite scaling)
add_test(NAME scaling COMMAND scaling --try)
