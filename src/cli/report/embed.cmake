# Joins the report's page, style and scripts, and writes them to OUTPUT as a C array. SCRIPTS lists them, with commas.

cmake_minimum_required(VERSION 3.21)

set(SCRIPT "")
string(REPLACE "," ";" scripts "${SCRIPTS}")
foreach(script IN LISTS scripts)
    file(READ ${CMAKE_CURRENT_LIST_DIR}/${script} text)
    string(APPEND SCRIPT "${text}\n")
endforeach()
file(READ ${CMAKE_CURRENT_LIST_DIR}/page.css STYLE)
file(READ ${CMAKE_CURRENT_LIST_DIR}/page.html page)
string(REPLACE "@STYLE@" "${STYLE}" page "${page}")
string(REPLACE "@SCRIPT@" "${SCRIPT}" page "${page}")

# An array, since MSVC limits the length of a string.
string(HEX "${page}" digits)
string(REPEAT "." 32 line)
string(REGEX REPLACE "(${line})" "\\1\n" digits "${digits}")
string(REGEX REPLACE "([0-9a-f][0-9a-f])" "0x\\1," bytes "${digits}")
file(WRITE ${OUTPUT} "/* Made from src/cli/report. */\n#include \"cli/report/report.h\"\n
const unsigned char cli_report_page[] = {\n${bytes}};\nconst size_t cli_report_page_size = sizeof cli_report_page;\n")
