# cmake -DPROGRAM=<command as a list> -DPRINTS=<regex> -P ExpectOutput.cmake
# CTest can check a program's exit code or its output, but not both.

execute_process(COMMAND ${PROGRAM} RESULT_VARIABLE result OUTPUT_VARIABLE output ERROR_VARIABLE output)
message("${output}")
if(NOT result EQUAL 0)
    message(FATAL_ERROR "The program ended with: ${result}")
elseif(NOT output MATCHES "${PRINTS}")
    message(FATAL_ERROR "The output above does not match: ${PRINTS}")
endif()
