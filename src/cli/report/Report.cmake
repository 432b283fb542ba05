# The report command.
target_sources(resmgr_tool PRIVATE report/report.c)

# The report's page. A script may use those before it.
set(scripts text.js model.js table.js axis.js timeline.js memory.js treemap.js detail.js main.js)
list(JOIN scripts "," script_names)
list(TRANSFORM scripts PREPEND report/)
set(page ${CMAKE_CURRENT_BINARY_DIR}/report_page.c)
add_custom_command(OUTPUT ${page} VERBATIM
    COMMAND ${CMAKE_COMMAND} -DSCRIPTS=${script_names} -DOUTPUT=${page} -P ${CMAKE_CURRENT_SOURCE_DIR}/report/embed.cmake
    DEPENDS report/embed.cmake report/page.html report/page.css ${scripts})
target_sources(resmgr_tool PRIVATE ${page})
