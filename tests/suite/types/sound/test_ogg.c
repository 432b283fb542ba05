/* Ogg files as old encoders, remuxers and broadcasts leave them. */
#include "encoded_sounds.h"
#include "sounds.h"

#include "base/bytes.h"

#include <math.h>

enum { FLAGS_AT = 5, GRANULE_AT = 6, SERIAL_AT = 14, NUMBER_AT = 18, SEGMENTS_AT = 26, HEADER_SIZE = 27 };
enum { FIRST_AUDIO_PAGE = 2, FRAMES = 90000 };

static rm_writer ogg(int channels, long frames)
{
    rm_writer file = {0};
    append_ogg(&file, channels, frames);
    return file;
}

static size_t page_size(const uint8_t *page)
{
    size_t size = HEADER_SIZE + page[SEGMENTS_AT];
    for (size_t i = 0; i < page[SEGMENTS_AT]; i++)
        size += page[HEADER_SIZE + i];
    return size;
}

static uint8_t *page_at(const rm_writer *file, size_t index)
{
    uint8_t *page = file->data;
    while (index-- > 0)
        page += page_size(page);
    return page;
}

static size_t page_count(const rm_writer *file)
{
    size_t count = 0;
    while (page_at(file, count) < file->data + file->size)
        count++;
    return count;
}

static void shift_granule(uint8_t *page, int64_t distance)
{
    rmi_put_le64(page + GRANULE_AT, rmi_get_le64(page + GRANULE_AT) + (uint64_t)distance);
}

/* Checks that an edited file starts with all the samples of the original, and seeks exactly. Frees the file. */
static const rm_sound *assert_plays_like_the_original(fixture *f, rm_writer edited)
{
    mend_ogg_checksums(edited.data, edited.size);
    save_sample(f, "edited.ogg", edited);
    const rm_sound *original = sound_of(f, "a.ogg", ogg(2, FRAMES)), *sound = sound_named(f, "edited.ogg", NULL);
    assert_in_range(sound->frames, FRAMES, FRAMES + 1024);
    assert_near(sound->samples, original->samples, (size_t)FRAMES * 2, 0);
    assert_streams_like_the_whole(f, "edited.ogg", 0);
    return sound;
}

static void audio_may_share_a_page_with_the_last_header(void **state)
{
    rm_writer file = ogg(2, FRAMES), merged = {0};
    uint8_t *headers = page_at(&file, FIRST_AUDIO_PAGE - 1), *audio = page_at(&file, FIRST_AUDIO_PAGE);
    size_t before = headers[SEGMENTS_AT], after = audio[SEGMENTS_AT];
    rm_write_bytes(&merged, file.data, (size_t)(headers - file.data) + HEADER_SIZE + before);
    rm_write_bytes(&merged, audio + HEADER_SIZE, after);
    rm_write_bytes(&merged, headers + HEADER_SIZE + before, page_size(headers) - HEADER_SIZE - before);
    rm_write_bytes(&merged, audio + HEADER_SIZE + after, (size_t)(file.data + file.size - audio) - HEADER_SIZE - after);
    page_at(&merged, 1)[SEGMENTS_AT] = (uint8_t)(before + after);
    memcpy(page_at(&merged, 1) + GRANULE_AT, audio + GRANULE_AT, 8);
    for (size_t i = 0; i < page_count(&merged); i++)
        rmi_put_le32(page_at(&merged, i) + NUMBER_AT, (uint32_t)i);
    rm_writer_free(&file);
    assert_int_equal(assert_plays_like_the_original(*state, merged)->frames, FRAMES);
}

static void wrong_page_positions_change_no_sample_and_no_seek(void **state)
{
    rm_writer file = ogg(2, FRAMES);
    uint32_t seed = 3;
    size_t last = page_count(&file) - 1;
    for (size_t i = FIRST_AUDIO_PAGE + 1; i < last; i++)
        shift_granule(page_at(&file, i), (int64_t)(next_random(&seed) % 600) - 300);
    shift_granule(page_at(&file, last), 5000);
    assert_plays_like_the_original(*state, file);
}

static void positions_may_start_anywhere(void **state)
{
    rm_writer file = ogg(2, FRAMES);
    for (size_t i = FIRST_AUDIO_PAGE; i < page_count(&file); i++)
        shift_granule(page_at(&file, i), 123456789);
    assert_int_equal(assert_plays_like_the_original(*state, file)->frames, FRAMES);
}

static void another_stream_may_come_first_and_between_the_pages(void **state)
{
    rm_writer file = ogg(2, FRAMES), mixed = {0};
    for (size_t i = 0; i < page_count(&file); i++) {
        uint8_t cover[HEADER_SIZE + 8] = {'O', 'g', 'g', 'S', [SERIAL_AT] = 99, [SEGMENTS_AT] = 1, 7, 0x80, 't'};
        cover[FLAGS_AT] = page_at(&file, i)[FLAGS_AT] & 6;
        cover[NUMBER_AT] = (uint8_t)i;
        rm_write_bytes(&mixed, cover, sizeof cover);
        rm_write_bytes(&mixed, page_at(&file, i), page_size(page_at(&file, i)));
    }
    rm_writer_free(&file);
    assert_int_equal(assert_plays_like_the_original(*state, mixed)->frames, FRAMES);
}

static void a_file_that_is_cut_between_two_pages_is_an_error(void **state)
{
    fixture *f = *state;
    for (sound_codec codec = CODEC_VORBIS; codec <= CODEC_OPUS; codec++) {
        rm_writer file = encode_sound(codec, 1, 200000, NULL);
        file.size = (size_t)(page_at(&file, page_count(&file) - 1) - file.data);
        assert_failed(f->rm, load_sound(f, "a.ogg", file), RM_ERR_CORRUPT, "rm.partial");
    }
}

static void a_missing_page_is_an_error_unless_a_part_will_do(void **state)
{
    fixture *f = *state;
    rm_writer file = ogg(1, FRAMES);
    uint8_t *lost = page_at(&file, FIRST_AUDIO_PAGE), *next = lost + page_size(lost);
    memmove(lost, next, (size_t)(file.data + file.size - next));
    file.size -= (size_t)(next - lost);
    save_sample(f, "a.ogg", file);
    assert_failed(f->rm, rm_acquire(f->rm, rm_register_sound(f->rm), "a.ogg"), RM_ERR_CORRUPT, "missing");
    assert_in_range(sound_named(f, "a.ogg", "rm.partial")->frames, FRAMES - 8192, FRAMES - 1);
}

static void vorbis_gives_the_encoded_tones_in_wavs_channel_order(void **state)
{
    fixture *f = *state;
    static const char *const loudness[] = {"1", "12", "132", "1234", "13245", "132645", "1327645", "13286745"};
    for (uint32_t channels = 1; channels <= 8; channels++) {
        const rm_sound *sound = sound_of(f, "tones.wav", ogg((int)channels, 9001));
        assert_true(sound->channels == channels && sound->frames == 9001 && sound->sample_rate == 44100);
        for (uint32_t channel = 0; channel < channels; channel++) {
            double match = 0;
            for (size_t i = 0; i < sound->frames; i++)
                match += sound->samples[i * channels + channel] / 32768.0 * sin((double)i / 70);
            assert_int_equal(lround(match * 2 / 9001 * 10), loudness[channels - 1][channel] - '0');
        }
    }
}

static void a_chain_plays_and_seeks_as_one_sound(void **state)
{
    fixture *f = *state;
    rm_writer file = ogg(1, 50000);
    append_ogg(&file, 2, 20001);
    rm_writer first = ogg(1, 50000); /* with the serial number of the first link again, as `cat` leaves it */
    rm_write_bytes(&file, first.data, first.size);
    rm_write_bytes(&file, "TAG and a title", 15);
    save_sample(f, "chain.ogg", file);
    const rm_sound *chain = sound_named(f, "chain.ogg", NULL), *mono = sound_of(f, "a.ogg", first);
    assert_true(chain->frames == 120001 && chain->channels == 2);
    for (size_t i = 0; i < 100000; i++)
        assert_true(chain->samples[i] == mono->samples[i / 2] && chain->samples[140002 + i] == mono->samples[i / 2]);
    assert_streams_like_the_whole(f, "chain.ogg", 0);
}

static void an_ogg_that_cannot_be_read_says_why(void **state)
{
    fixture *f = *state;
    rm_writer file = ogg(2, 5000);
    append_ogg(&file, 3, 5000);
    assert_failed(f->rm, load_sound(f, "a.ogg", file), RM_ERR_UNSUPPORTED, "differ in rate or channels");
    file = encode_sound(CODEC_OPUS, 2, 5000, NULL);
    append_ogg(&file, 2, 5000);
    assert_failed(f->rm, load_sound(f, "a.ogg", file), RM_ERR_CORRUPT, "codecs");
    file = ogg(2, 5000);
    file.data[200] ^= 1;
    assert_failed(f->rm, load_sound(f, "a.ogg", file), RM_ERR_CORRUPT, "headers");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_MANAGER(audio_may_share_a_page_with_the_last_header),
        WITH_MANAGER(wrong_page_positions_change_no_sample_and_no_seek),
        WITH_MANAGER(positions_may_start_anywhere),
        WITH_MANAGER(another_stream_may_come_first_and_between_the_pages),
        WITH_MANAGER(a_file_that_is_cut_between_two_pages_is_an_error),
        WITH_MANAGER(a_missing_page_is_an_error_unless_a_part_will_do),
        WITH_MANAGER(vorbis_gives_the_encoded_tones_in_wavs_channel_order),
        WITH_MANAGER(a_chain_plays_and_seeks_as_one_sound),
        WITH_MANAGER(an_ogg_that_cannot_be_read_says_why),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
