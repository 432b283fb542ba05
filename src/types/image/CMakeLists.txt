# Images.
resmgr_sources(
    canvas/canvas.c
    image.c
    cooked.c
    formats.c
    readers/pnm.c
    canvas/pixels.c
)
add_subdirectory(png)
add_subdirectory(stb)
