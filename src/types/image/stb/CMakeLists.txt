# The formats that stb_image reads.
resmgr_sources(
    image_deflate.c
    image_guard_gif.c
    image_guard_png.c
    image_guards.c
    image_stb.c
)
