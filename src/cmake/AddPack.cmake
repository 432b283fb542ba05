# resmgr_add_pack(NAME FOLDER folder OUTPUT file [RULES file] [TARGET name] [CACHE folder] [DEPENDS target...]
#                 [OPTIONS word...])
#
# Adds a target, built by default, that runs `resmgr pack`. FOLDER and RULES are relative to the current source folder,
# and OUTPUT and CACHE to the current build folder. It runs in every build, since only the tool knows what each file
# depends on; the cache makes that quick. When cross-compiling, set RESMGR_PROGRAM to a resmgr for the build machine.
function(resmgr_add_pack name)
    cmake_parse_arguments(PARSE_ARGV 1 pack "" "FOLDER;OUTPUT;RULES;TARGET;CACHE" "DEPENDS;OPTIONS")
    if(NOT pack_FOLDER OR NOT pack_OUTPUT OR pack_UNPARSED_ARGUMENTS OR pack_KEYWORDS_MISSING_VALUES)
        message(FATAL_ERROR "resmgr_add_pack(${name}) takes FOLDER and OUTPUT, and optionally RULES, TARGET, CACHE, "
            "DEPENDS and OPTIONS, each with a value.")
    endif()
    if(NOT RESMGR_PROGRAM AND TARGET resmgr_tool AND NOT CMAKE_CROSSCOMPILING)
        set(program resmgr_tool)
    else()
        get_property(installed GLOBAL PROPERTY RESMGR_INSTALLED_PROGRAMS)
        if(CMAKE_CROSSCOMPILING)
            set(installed "")
        endif()
        find_program(RESMGR_PROGRAM resmgr HINTS ${installed} DOC "The resmgr tool, for resmgr_add_pack")
        if(NOT RESMGR_PROGRAM)
            message(FATAL_ERROR "resmgr_add_pack needs the resmgr tool: turn RESMGR_TOOL on, or set RESMGR_PROGRAM.")
        endif()
        set(program ${RESMGR_PROGRAM})
    endif()

    if(NOT pack_CACHE)
        set(pack_CACHE ${name}-cache)
    endif()
    cmake_path(ABSOLUTE_PATH pack_FOLDER)
    cmake_path(ABSOLUTE_PATH pack_OUTPUT BASE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
    cmake_path(ABSOLUTE_PATH pack_CACHE BASE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
    cmake_path(GET pack_OUTPUT PARENT_PATH output_folder)
    if(pack_RULES)
        cmake_path(ABSOLUTE_PATH pack_RULES)
        list(APPEND pack_OPTIONS --rules ${pack_RULES})
    endif()
    if(pack_TARGET)
        list(APPEND pack_OPTIONS --target ${pack_TARGET})
    endif()
    add_custom_target(${name} ALL
        COMMAND ${CMAKE_COMMAND} -E make_directory ${output_folder}
        COMMAND ${program} pack ${pack_FOLDER} --output ${pack_OUTPUT} --cache ${pack_CACHE} ${pack_OPTIONS}
        BYPRODUCTS ${pack_OUTPUT}
        COMMENT "Packing ${pack_OUTPUT}"
        VERBATIM)
    if(pack_DEPENDS)
        add_dependencies(${name} ${pack_DEPENDS})
    endif()
endfunction()
