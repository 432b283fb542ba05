# Textures: the readers of their files, mipmaps for images, and the cooker.
resmgr_sources(
    blocks.c
    container.c
    cook.c
    dds.c
    draft.c
    formats.c
    from_image.c
    ktx1.c
    ktx2.c
    ktx2_write.c
    level_cuts.c
    levels.c
    mipmaps.c
    settings.c
    texture.c
)
