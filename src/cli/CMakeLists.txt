# The resmgr command, written against the public API. cli.h says how to add a command.
resmgr_program(resmgr_tool
    ../base/program.c
    arguments.c
    catalog.c
    check.c
    content.c
    create.c
    extract.c
    install.c
    json.c
    list.c
    main.c
    output.c
    pack.c
    pack_order.c
    package.c
    progress.c
    report.c
    report_input.c
    publish.c
    unreachable.c
    verify.c
)
target_include_directories(resmgr_tool PRIVATE ${PROJECT_SOURCE_DIR}/src)
set_target_properties(resmgr_tool PROPERTIES OUTPUT_NAME resmgr RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
    PDB_NAME resmgr_tool)
if(EMSCRIPTEN) # a command for Node, on the real file system
    target_link_options(resmgr_tool PRIVATE -sNODERAWFS=1 -sALLOW_MEMORY_GROWTH=1 -sEXIT_RUNTIME=1 -sTOTAL_STACK=1MB)
endif()
if(RESMGR_INSTALL)
    install(TARGETS resmgr_tool)
endif()

# The report's page. A script may use those before it.
set(scripts text.js model.js table.js axis.js timeline.js memory.js treemap.js detail.js main.js)
list(JOIN scripts "," script_names)
list(TRANSFORM scripts PREPEND report/)
set(page ${CMAKE_CURRENT_BINARY_DIR}/report_page.c)
add_custom_command(OUTPUT ${page} VERBATIM
    COMMAND ${CMAKE_COMMAND} -DSCRIPTS=${script_names} -DOUTPUT=${page} -P ${CMAKE_CURRENT_SOURCE_DIR}/report/embed.cmake
    DEPENDS report/embed.cmake report/page.html report/page.css ${scripts})
target_sources(resmgr_tool PRIVATE ${page})
