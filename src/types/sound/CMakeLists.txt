# Sounds, whole and streamed.
resmgr_sources(
    codec.c
    decoder.c
    formats.c
    sound.c
    sound_stream.c
    speakers.c
    tags.c
    wav/wav.c
    wav/wav_encodings.c
)
resmgr_module_sources(FLAC ON flac.c)
resmgr_module_sources(MP3 ON mp3.c OFF mp3_off.c)
resmgr_module_sources(OPUS ON ogg/opus.c)
resmgr_module_sources(VORBIS ON ogg/vorbis.c ogg/vorbis_limits.c)
if(RESMGR_OPUS OR RESMGR_VORBIS)
    resmgr_sources(ogg/ogg_index.c ogg/ogg_packets.c ogg/ogg_sound.c)
endif()
