cmake_minimum_required(VERSION 3.21)
project(first_program LANGUAGES C)

find_package(resmgr 2.0 REQUIRED)
add_executable(first_program ../../../../examples/01_first_program.c)
target_link_libraries(first_program PRIVATE resmgr::resmgr)
