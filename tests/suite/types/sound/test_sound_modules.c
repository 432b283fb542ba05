/* A sound format that a build or a host has left out is named, with the way to get it. */
#include "sounds.h"

#define OGG_PAGE "OggS\0\2positionnamepagesum.\1\x13"

static void assert_refused(fixture *f, const char *name, rm_bytes bytes, bool is_built_in, const char *cure)
{
    rm_handle handle = load_bytes(f->rm, (rm_request){.type = rm_register_sound(f->rm), .name = name}, bytes);
    assert_failed(f->rm, handle, is_built_in ? RM_ERR_CORRUPT : RM_ERR_UNSUPPORTED, is_built_in ? "damaged" : cure);
}

static void a_codec_that_is_off_names_its_option(void **state)
{
    assert_refused(*state, "a.ogg", BYTES(OGG_PAGE "\1vorbis"), RMI_HAS_VORBIS, "RESMGR_VORBIS");
    assert_refused(*state, "a.opus", BYTES(OGG_PAGE "OpusHead"), RMI_HAS_OPUS, "RESMGR_OPUS");
    assert_refused(*state, "a.flac", BYTES("fLaC"), RMI_HAS_FLAC, "RESMGR_FLAC");
    assert_refused(*state, "a.ogg", BYTES(OGG_PAGE "\x80theora"), false, "no Vorbis");
}

static void mp3_needs_its_own_call(void **state)
{
    fixture *f = *state;
    assert_refused(f, "a.mp3", BYTES("\xff\xfb\x90\x44"), false, "rm_register_mp3");
    assert_refused(f, "a.wav", BYTES("ID3\4\0\0\0\0\0\0\0\0"), false, "rm_register_mp3");
    for (int i = 0; i < 2; i++)
        assert_result(rm_register_mp3(f->rm), RMI_HAS_MP3 ? RM_OK : RM_ERR_UNSUPPORTED);
}

static rm_result load_as_the_host(rm_load *load, void *sound)
{
    rm_load_set_data(load, sound, 0);
    return RM_OK;
}

static void a_hosts_own_mp3_loader_wins(void **state)
{
    fixture *f = *state;
    static rm_sound own;
    rm_type type = rm_register_sound(f->rm);
    rm_loader_desc loader = {.type = type, .extensions = "mp3", .load = load_as_the_host, .user = &own};
    assert_ok(rm_register_loader(f->rm, &loader));
    rm_handle handle = load_bytes(f->rm, (rm_request){.type = type, .name = "a.mp3"}, BYTES("\xff\xfb\x90\x44"));
    assert_ptr_equal(data_of(f->rm, fixture_hold(f, handle)), &own);
}

static void a_mimetype_must_match_the_content(void **state)
{
    fixture *f = *state;
    save_sample(f, "a", noise_wav(16, 5));
    rm_request request = {.type = rm_register_sound(f->rm), .name = "a", .mimetype = "audio/ogg"};
    assert_failed(f->rm, rm_acquire_ex(f->rm, &request), RM_ERR_CORRUPT, "audio/wav");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_MANAGER(a_codec_that_is_off_names_its_option),
        WITH_MANAGER(mp3_needs_its_own_call),
        WITH_MANAGER(a_hosts_own_mp3_loader_wins),
        WITH_MANAGER(a_mimetype_must_match_the_content),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
