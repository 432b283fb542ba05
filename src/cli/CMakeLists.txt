# The resmgr command, written against the public API. cli.h says how to add a command.
resmgr_program(resmgr_tool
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
    package.c
    progress.c
    publish.c
    verify.c
)
target_include_directories(resmgr_tool PRIVATE ${PROJECT_SOURCE_DIR}/src)
set_target_properties(resmgr_tool PROPERTIES OUTPUT_NAME resmgr RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
    PDB_NAME resmgr_tool)
if(RESMGR_INSTALL)
    install(TARGETS resmgr_tool)
endif()
