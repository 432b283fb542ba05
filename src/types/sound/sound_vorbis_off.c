/* Stands in for Ogg Vorbis in a build without libvorbisfile. */
#include "types/sound/sound_decoder.h"

static rm_result refuse(rmi_sound_decoder *decoder)
{
    (void)decoder;
    return rm_fail(RM_ERR_UNSUPPORTED, "Ogg Vorbis is not built in; turn on RESMGR_VORBIS");
}

const rmi_sound_codec *rmi_vorbis_codec(void)
{
    static const rmi_sound_codec codec = {
        .mimetype = "audio/ogg", .extensions = "ogg;oga", .probe = rmi_is_ogg, .open = refuse};
    return &codec;
}
