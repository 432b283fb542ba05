# A build script that uses the tool of 1.0, named by RESMGR. It is never to be changed.
# It runs in an empty folder, and its arguments name the modules that are on.
cmake_minimum_required(VERSION 3.21)
foreach(index RANGE ${CMAKE_ARGC})
    set(has_${CMAKE_ARGV${index}} ON)
endforeach()

# Runs a command, which must give that exit code, and that value for a member of its JSON.
function(expect code member value)
    execute_process(COMMAND ${RESMGR} ${ARGN} --json RESULT_VARIABLE actual_code OUTPUT_VARIABLE json)
    string(JSON actual_value GET "${json}" ${member})
    if(NOT actual_code EQUAL code OR NOT actual_value STREQUAL value)
        message(FATAL_ERROR "resmgr ${ARGN} gave ${actual_code} and ${json}")
    endif()
endfunction()

file(WRITE assets/intro.txt "hello")
file(WRITE assets/flag.ppm "P6 1 2 255\nRGBrgb")
file(WRITE assets/draft.psd "no image")
expect(1 "problems;0;name" draft.psd check assets)
expect(2 ok OFF check assets --no-such-option)
expect(3 "error;result" RM_ERR_NOT_FOUND verify missing.rmpak)

if(has_PACK)
    expect(0 cooked_files 1 pack assets -o game.rmpak --cook --codec lz4 -x "**/*.psd" -j 1)
    expect(0 "entries;1;name" intro.txt list game.rmpak)
    expect(0 files 2 verify game.rmpak)
    expect(0 bytes 5 extract game.rmpak "*.txt" -o unpacked --force)
endif()

if(has_PACK AND has_XML)
    set(pit Ann/unsorted/pit-1.0.level.xml)
    expect(0 place ${pit} create made assets/flag.ppm --author Ann --name pit --type level)
    expect(0 package pit.rmpak package made ${pit} -o pit.rmpak)
    expect(0 "files;0;action" written install pit.rmpak --user user --with assets)
    expect(0 "resources;0;origin" installed catalog assets --user user --type level --sort author)
    expect(0 "files;0;action" removed uninstall ${pit} --user user)
endif()

if(has_DOWNLOADS)
    expect(0 files 3 publish assets -o site)
    expect(0 freed_bytes 0 empty-cache cache)
endif()
