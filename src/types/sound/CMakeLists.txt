# Sounds, whole and streamed.
resmgr_sources(sound.c sound_decoder.c sound_stream.c sound_wav.c)
resmgr_module_sources(VORBIS
    ON sound_vorbis.c
       sound_vorbis_guard.c
    OFF sound_vorbis_off.c)
