/* The type "rm.texture", and its loaders. */
#include <resmgr/texture.h>

#include "base/bytes.h"
#include "common/builtin.h"
#include "types/image/loading.h"
#include "types/texture/from_image.h"
#include "types/texture/ktx2.h"
#include "types/texture/levels.h"
#include "types/texture/settings.h"

#define TYPE_NAME "rm.texture"

typedef struct container_kind {
    const char *mimetype, *extension, *signature;
    rm_result (*read_header)(rmi_container *file);
} container_kind;

/* The extension is also the name of the cooked format. */
static const container_kind containers[] = {
    {"image/ktx", "ktx", "\xabKTX 11", rmi_read_ktx1_header},
    {"image/vnd-ms.dds", "dds", "DDS ", rmi_read_dds_header},
    {"image/ktx2", RMI_COOKED_TEXTURE, "\xabKTX 20", rmi_read_ktx2_header},
};

static bool is_container(rm_bytes head, void *kind)
{
    return rmi_has_text_at(head, 0, ((const container_kind *)kind)->signature);
}

static rm_result load_container(rm_load *load, void *kind)
{
    return rmi_load_outcome(load, rmi_load_texture_file(load, ((const container_kind *)kind)->read_header));
}

static rm_result load_with_fast(rm_load *load, void *format)
{
    return rmi_load_outcome(load, rmi_load_image_as_texture(load, format, RMI_IMAGE_FAST));
}

static rm_result load_with_stb(rm_load *load, void *format)
{
    return rmi_load_outcome(load, rmi_load_image_as_texture(load, format, RMI_IMAGE_STB));
}

static rm_result add_loaders(rm_manager *rm, rm_type type)
{
    rm_loader_desc common = {.type = type, .yields_extensions = strcmp(rm_type_name(rm, type), TYPE_NAME) == 0};
    rm_result result = rmi_register_image_formats(rm, common, load_with_fast, load_with_stb);
    for (size_t i = 0; result == RM_OK && i < sizeof containers / sizeof *containers; i++) {
        rm_loader_desc desc = common;
        desc.mimetype = containers[i].mimetype;
        desc.extensions = desc.cooked = containers[i].extension;
        desc.probe = is_container;
        desc.load = load_container;
        desc.user = (void *)&containers[i];
        desc.stream = true;
        result = rm_register_loader(rm, &desc);
    }
    return result;
}

rm_result rm_register_texture_loaders(rm_manager *rm, rm_type type, const rm_texture_desc *desc)
{
    rm_texture_desc given = desc ? *desc : (rm_texture_desc){0};
    if (!rm_type_name(rm, type))
        return rm_last_result();
    if (!given.transcoder.choose_format != !given.transcoder.transcode)
        return rm_fail(RM_ERR_ARGUMENT, "a transcoder needs both choose_format and transcode");
    return rmi_set_texture_desc(rm, type, &given, add_loaders);
}

static rm_result add_default_loaders(rm_manager *rm, rm_type type)
{
    return rm_register_texture_loaders(rm, type, NULL);
}

rm_type rm_register_texture(rm_manager *rm)
{
    return rmi_register_once(rm, &(rm_type_desc){.name = TYPE_NAME}, add_default_loaders);
}
