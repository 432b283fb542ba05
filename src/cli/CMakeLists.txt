# The resmgr command, written against the public API. cli.h says how to add a command.
resmgr_program(resmgr_tool
    ../base/os/program.c
    archive.c
    arguments.c
    content.c
    main.c
    output.c
    progress.c
    commands/catalog.c
    commands/check.c
    commands/check_manifests.c
    commands/create.c
    commands/empty_cache.c
    commands/extract.c
    commands/install.c
    commands/list.c
    commands/pack.c
    commands/pack_order.c
    commands/package.c
    commands/patch.c
    commands/publish.c
    commands/rule.c
    commands/verify.c
)
target_include_directories(resmgr_tool PRIVATE ${PROJECT_SOURCE_DIR}/src)
set_target_properties(resmgr_tool PROPERTIES OUTPUT_NAME resmgr RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
    PDB_NAME resmgr_tool)
if(EMSCRIPTEN) # a command for Node, on the real file system
    resmgr_web_command(resmgr_tool)
    target_link_options(resmgr_tool PRIVATE -sNODERAWFS=1)
endif()
if(RESMGR_INSTALL)
    install(TARGETS resmgr_tool)
endif()

include(report/Report.cmake)
