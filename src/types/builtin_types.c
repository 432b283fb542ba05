/* The table of built-in types. It has a file of its own so that only a program that asks for them all links them all.
 */
#include <resmgr/type.h>

#include <resmgr/image.h>
#include <resmgr/manifest.h>
#include <resmgr/sound.h>
#include <resmgr/text.h>
#include <resmgr/texture.h>

/* One line for each type. The tool and the bindings register them all from here. */
static rm_type (*const builtin_types[])(rm_manager *rm) = {
    rm_register_blob,     rm_register_text, rm_register_image, rm_register_sound, rm_register_texture,
#if RMI_HAS_XML
    rm_register_manifest,
#endif
};

rm_result rm_register_builtin_types(rm_manager *rm)
{
    for (size_t i = 0; i < sizeof builtin_types / sizeof *builtin_types; i++) {
        if (!builtin_types[i](rm))
            return rm_last_result();
    }
    return RM_OK;
}
