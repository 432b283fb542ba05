# A host that has a zlib and a libcurl of its own, as imported targets, and a program with the name of another library.
foreach(pair ZLIB::ZLIB=z CURL::libcurl=curl)
    string(REPLACE = ";" pair ${pair})
    list(POP_FRONT pair target name)
    add_library(${target} UNKNOWN IMPORTED)
    set_target_properties(${target} PROPERTIES IMPORTED_LOCATION ${OWN}/libown_${name}.so INTERFACE_INCLUDE_DIRECTORIES ${OWN})
endforeach()
add_executable(lua IMPORTED)
