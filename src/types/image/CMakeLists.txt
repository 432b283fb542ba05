# Images.
resmgr_sources(
    canvas.c
    image.c
    image_cooked.c
    image_formats.c
    image_pnm.c
    pixels.c
)
add_subdirectory(png)
add_subdirectory(stb)
