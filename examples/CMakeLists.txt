# The examples. Each is built as a host would build it: with the public headers only.
#
#     resmgr_example(NAME FILE... [ARGUMENTS ...] [PRINTS REGEX] [LINK LIBRARY...] [NEEDS MODULE...])
#
# With PRINTS, CTest runs it from the project's root, and it must succeed and print a match.

function(resmgr_example name)
    cmake_parse_arguments(PARSE_ARGV 1 example "" "PRINTS" "ARGUMENTS;LINK;NEEDS")
    resmgr_modules_on(possible ${example_NEEDS})
    if(NOT possible)
        return()
    endif()
    resmgr_program(${name} ${example_UNPARSED_ARGUMENTS})
    target_link_libraries(${name} PRIVATE ${example_LINK})
    if(example_PRINTS AND TARGET suite AND NOT CMAKE_CROSSCOMPILING)
        add_dependencies(suite ${name})
        add_test(NAME example_${name} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
            COMMAND ${CMAKE_COMMAND} "-DPROGRAM=$<TARGET_FILE:${name}>;${example_ARGUMENTS}"
                "-DPRINTS=${example_PRINTS}" -P ${PROJECT_SOURCE_DIR}/src/cmake/ExpectOutput.cmake)
        set_tests_properties(example_${name} PROPERTIES LABELS example TIMEOUT 300)
    endif()
endfunction()

resmgr_example(01_first_program 01_first_program.c PRINTS "is 192 x 192")
resmgr_example(02_custom_loader 02_custom_loader.c PRINTS "cave.map: 20 x 7, 3 coins.*torn.map.*line 3")
if(TARGET Threads::Threads)
    resmgr_example(03_job_system 03_job_system.c LINK Threads::Threads PRINTS "8 of 8 sprites")
endif()
resmgr_example(04_xml_type 04_xml_type.c NEEDS XML PRINTS "corner #5c4646.*at 2.5, 1.*corner #84c8f4")
resmgr_example(05_loading_screen 05_loading_screen.c
    PRINTS "12 of 12.*loaded 9 files, kept 3 from the meadow and freed 1")
resmgr_example(06_obj_model 06_obj_model.c
    PRINTS "8 triangles of wall, with tiles/brick.tga.*4 .* roof, with .*freed 4")
resmgr_example(07_role_playing_game 07_role_playing_game.c ARGUMENTS ${CMAKE_CURRENT_BINARY_DIR}/hero.rmbank
    PRINTS "one text.*2 shared .* 3 copies.*Sword: 12 physical, 0 fire.*fireball: 2 .*in hand +Ember blade.* 9 fire")
resmgr_example(gallery gallery/main.c gallery/contact_sheet.c gallery/pace.c
    ARGUMENTS examples/assets ${CMAKE_CURRENT_BINARY_DIR} PRINTS "images +13 .*texts +2 .*sounds +1 .*failed +0")
if(TARGET gallery)
    target_include_directories(gallery SYSTEM PRIVATE ${RESMGR_STB_DIR})
endif()
add_subdirectory(game)
add_subdirectory(physfs)

find_package(SDL2 CONFIG QUIET)
find_package(SDL2_image CONFIG QUIET)
find_package(SDL2_ttf CONFIG QUIET)
if(TARGET SDL2::SDL2 AND TARGET SDL2_image::SDL2_image AND TARGET SDL2_ttf::SDL2_ttf AND NOT CMAKE_CROSSCOMPILING)
    set(fonts /usr/share/fonts/truetype/dejavu)
    if(EXISTS ${fonts}/DejaVuSans.ttf)
        set(run ARGUMENTS ${fonts} ${CMAKE_CURRENT_BINARY_DIR}/saves PRINTS "card.png is 192 x 2[0-9][0-9]")
    endif()
    resmgr_example(09_sdl_streams 09_sdl_streams.c ${run}
        LINK $<TARGET_NAME_IF_EXISTS:SDL2::SDL2main> SDL2::SDL2 SDL2_image::SDL2_image SDL2_ttf::SDL2_ttf)
endif()
add_subdirectory(flight)
