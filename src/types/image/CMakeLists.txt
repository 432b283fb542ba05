# Images. The readers put pixels on a canvas, and formats.c lists the readers.
resmgr_sources(
    canvas/canvas.c
    canvas/orientation.c
    canvas/pixels.c
    canvas/pixels_avx2.c
    cook.c
    cooked.c
    formats.c
    image.c
    loading.c
    readers/bmp.c
    readers/hdr.c
    readers/jpeg_markers.c
    readers/pnm.c
    readers/stb.c
    readers/tga.c
)
resmgr_module_sources(GIF ON readers/gif.c)
resmgr_module_sources(JPEG ON readers/jpeg.c)
resmgr_module_sources(WEBP ON readers/webp.c)
add_subdirectory(png)
