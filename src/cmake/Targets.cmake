# The helpers that each folder's CMakeLists.txt uses.

# resmgr_sources(FILE...): files of the library.
function(resmgr_sources)
    target_sources(resmgr PRIVATE ${ARGN})
endfunction()

# resmgr_module_sources(MODULE ON FILE... [OFF FILE...]): the files of an optional module, such as ZIP, and those that
# stand in for it when it is off.
function(resmgr_module_sources module)
    cmake_parse_arguments(PARSE_ARGV 1 when "" "" "ON;OFF")
    if(NOT module IN_LIST RESMGR_MODULES)
        message(FATAL_ERROR "${module} is not one of the modules: ${RESMGR_MODULES}")
    elseif(RESMGR_${module})
        resmgr_sources(${when_ON})
    else()
        resmgr_sources(${when_OFF})
    endif()
endfunction()

# resmgr_modules_on(RESULT MODULE...): whether every one of these modules is on.
function(resmgr_modules_on result)
    set(${result} TRUE PARENT_SCOPE)
    foreach(module IN LISTS ARGN)
        if(NOT module IN_LIST RESMGR_MODULES)
            message(FATAL_ERROR "${module} is not one of the modules: ${RESMGR_MODULES}")
        elseif(NOT RESMGR_${module})
            set(${result} FALSE PARENT_SCOPE)
        endif()
    endforeach()
endfunction()

# resmgr_warnings(TARGET): the project's warnings, and what MSVC needs to read its code.
# In somebody else's build, their flags decide.
function(resmgr_warnings target)
    if(MSVC)
        target_compile_options(${target} PRIVATE /utf-8 $<$<COMPILE_LANG_AND_ID:C,MSVC>:/experimental:c11atomics>)
        target_compile_definitions(${target} PRIVATE _CRT_SECURE_NO_WARNINGS)
    endif()
    if(NOT PROJECT_IS_TOP_LEVEL)
        return()
    elseif(MSVC)
        target_compile_options(${target} PRIVATE /W3 $<$<BOOL:${RESMGR_WERROR}>:/WX>)
    else()
        # A desc names only the fields that it changes, so missing initializers are the rule.
        target_compile_options(${target} PRIVATE
            -Wall -Wextra -Wpedantic -Wshadow -Wvla -Wundef -Wpointer-arith -Wformat-security
            -Wno-missing-field-initializers
            "$<$<COMPILE_LANGUAGE:C>:-Wstrict-prototypes;-Wmissing-prototypes>"
            $<$<BOOL:${RESMGR_WERROR}>:-Werror>)
    endif()
endfunction()

# resmgr_internal(TARGET): for code that sees inside the library. It can include "base/os/file.h", use POSIX where there
# is one, and test RMI_HAS_ZIP and its like, each of which is 0 or 1.
function(resmgr_internal target)
    resmgr_warnings(${target})
    target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/src)
    target_compile_definitions(${target} PRIVATE $<GENEX_EVAL:$<TARGET_PROPERTY:resmgr,RESMGR_MODULE_DEFINITIONS>>)
    if(target STREQUAL "resmgr")
        return() # its few files that need POSIX ask for it themselves
    elseif(APPLE)
        target_compile_definitions(${target} PRIVATE _DARWIN_C_SOURCE)
    elseif(NOT WIN32)
        target_compile_definitions(${target} PRIVATE _GNU_SOURCE _FILE_OFFSET_BITS=64)
    endif()
endfunction()

# resmgr_program(NAME FILE...): a program that links the library.
function(resmgr_program name)
    add_executable(${name} ${ARGN})
    target_link_libraries(${name} PRIVATE resmgr::resmgr)
    resmgr_warnings(${name})
    if(MSVC)
        target_compile_options(${name} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:/Zc:__cplusplus>)
    endif()
endfunction()

# resmgr_web_command(TARGET): links a program for Emscripten that runs to its end, and may wait on the way.
function(resmgr_web_command target)
    target_link_options(${target} PRIVATE -sALLOW_MEMORY_GROWTH=1 -sEXIT_RUNTIME=1 -sTOTAL_STACK=1MB)
    if(CMAKE_C_FLAGS MATCHES -pthread) # only the page's thread can start others, so main has to leave it free
        target_link_options(${target} PRIVATE -sPROXY_TO_PTHREAD=1 -Wno-pthreads-mem-growth)
    endif()
endfunction()
