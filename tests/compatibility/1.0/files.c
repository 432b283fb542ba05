/* Mounts, mods, reloads, streams, a source of one's own, archives and sound. Never to be changed. */
#include "program.h"

/* z.txt, stored, which says "zipped". */
static const unsigned char zip[] = {80,  75,  3,   4,   20, 0,   0, 0,  0, 0,  0, 0,   33, 0,   87,  104, 194, 226, 6,
                                    0,   0,   0,   6,   0,  0,   0, 5,  0, 0,  0, 122, 46, 116, 120, 116, 122, 105, 112,
                                    112, 101, 100, 80,  75, 1,   2, 20, 3, 20, 0, 0,   0,  0,   0,   0,   0,   33,  0,
                                    87,  104, 194, 226, 6,  0,   0, 0,  6, 0,  0, 0,   5,  0,   0,   0,   0,   0,   0,
                                    0,   0,   0,   0,   0,  128, 1, 0,  0, 0,  0, 122, 46, 116, 120, 116, 80,  75,  5,
                                    6,   0,   0,   0,   0,  1,   0, 1,  0, 51, 0, 0,   0,  41,  0,   0,   0,   0,   0};

/* One channel at 8,000 Hz, with the samples 1 and -2. */
static const char wav[] = "RIFF\x28\0\0\0WAVEfmt \x10\0\0\0\1\0\1\0\x40\x1F\0\0\x80\x3E\0\0\2\0\x10\0"
                          "data\4\0\0\0\1\0\xFE\xFF";

static bool note_entry(const rm_entry *entry, void *bytes)
{
    *(uint64_t *)bytes += entry->size;
    return true;
}

static void mod_and_reload(rm_manager *rm)
{
    write_file("sign.txt", "north");
    rm_mount folder = rm_mount_dir(rm, ".", &(rm_mount_desc){.at = "town"});
    rm_handle sign = rm_acquire(rm, rm_register_text(rm), "town/sign.txt");
    const void *pinned = NULL;
    rm_pin *pin = rm_pin_data(rm, sign, &pinned);
    uint32_t revision = rm_revision(rm, sign);
    write_file("sign.txt", "far south");
    OK(rm_reload(rm, sign));
    UPDATE_UNTIL(rm, rm_revision(rm, sign) > revision);
    SAME(text_of(rm, sign), "far south");
    SAME(((const rm_text *)pinned)->chars, "north");
    rm_unpin(pin);

    rm_memory_file file = text_file("town/sign.txt", "modded");
    rm_mount mod = rm_mount_memory(rm, &file, 1, &(rm_mount_desc){.priority = 10}), having[2];
    EXPECT(rm_mounts_of(rm, "town/sign.txt", having, 2) == 2 && having[0].bits == mod.bits);
    UPDATE_UNTIL(rm, strcmp(text_of(rm, sign), "modded") == 0);
    uint64_t bytes = 0;
    OK(rm_list(rm, "town/s?gn.*", note_entry, &bytes));
    EXPECT(bytes == 6);
    OK(rm_unmount(rm, mod));
    UPDATE_UNTIL(rm, strcmp(text_of(rm, sign), "far south") == 0);
    OK(rm_release(rm, sign));
    OK(rm_unmount(rm, folder));
}

/* ---- A source with one file, "0123", whose bytes are its name ---- */

static rm_result find_digits(const char *name, rm_file_info *info, void *user)
{
    (void)user;
    info->size = 4;
    return strcmp(name, "0123") == 0 ? RM_OK : RM_ERR_NOT_FOUND;
}

static rm_result open_digits(const rm_file_request *request, rm_file_info *info, void **file, void *user)
{
    *file = user;
    return find_digits(request->name, info, user);
}

static rm_result read_digits(void *file, uint64_t offset, void *buffer, size_t size, void *user)
{
    (void)user;
    memcpy(buffer, (char *)file + offset, size);
    return RM_OK;
}

static rm_result list_digits(const char *folder, bool (*visit)(const char *name, uint64_t size, void *context),
                             void *context, void *user)
{
    (void)folder;
    visit(user, 4, context);
    return RM_OK;
}

static void stream_from_a_source(rm_manager *rm)
{
    static char digits[] = "0123";
    rm_source_desc source = {.label = "digits",
                             .find = find_digits,
                             .open = open_digits,
                             .read = read_digits,
                             .list = list_digits,
                             .user = digits};
    char label[16], buffer[8] = "";
    EXPECT(rm_get_mount_label(rm, rm_mount_source(rm, &source, NULL), label, sizeof label) == 6);
    rm_stream *stream = rm_stream_open(rm, "0123");
    size_t got = 0;
    OK(rm_stream_seek(stream, 1));
    OK(rm_stream_read(stream, buffer, sizeof buffer, &got));
    EXPECT(got == 3 && rm_stream_size(stream) == 4);
    SAME(buffer, "123");
    rm_stream_close(stream);
}

static void play_a_sound(rm_manager *rm)
{
    rm_mount_memory(rm, &(rm_memory_file){"beep.wav", wav, sizeof wav - 1}, 1, NULL);
    rm_handle beep = rm_acquire(rm, rm_register_sound(rm), "beep.wav");
    const rm_sound *sound = rm_get(rm, beep);
    EXPECT(sound && sound->sample_rate == 8000 && sound->channels == 1 && sound->frames == 2 && sound->samples[0] == 1);
    OK(rm_release(rm, beep));

    rm_sound_stream *music = rm_sound_open(rm, "beep.wav");
    int16_t samples[4];
    size_t got = 0;
    OK(rm_sound_seek(music, 1));
    OK(rm_sound_read(music, samples, 4, &got));
    EXPECT(got == 1 && samples[0] == -2 && rm_sound_info(music).frames == 2);
    rm_sound_close(music);
}

static bool count_whole(const rm_archive_entry *entry, void *count)
{
    *(int *)count += entry->result == RM_OK;
    return true;
}

static void ship_archives(rm_manager *rm)
{
    rm_mount zipped = rm_mount_zip_memory(rm, zip, sizeof zip, NULL);
    if (has_module("ZIP"))
        expect_text(rm, "Z.TXT", "zipped");
    else
        EXPECT(!zipped.bits && rm_last_result() == RM_ERR_UNSUPPORTED);

    rm_memory_file files[] = {text_file("p.txt", "packed"), text_file("dot.pgm", "P5 1 1 255\nA")};
    rm_pack_progress totals;
    rm_result result =
        rm_pack_build("game.rmpak", &(rm_pack_desc){.files = files, .file_count = 2, .cooker = rm_cook_image}, &totals);
    EXPECT(result == (has_module("PACK") ? RM_OK : RM_ERR_UNSUPPORTED));
    if (result != RM_OK)
        return;
    int whole = 0;
    OK(rm_verify_archive(rm, "game.rmpak", count_whole, &whole));
    EXPECT(whole == 2 && totals.files == 2 && totals.cooked_files == 1);
    EXPECT(rm_mount_pack(rm, "game.rmpak", &(rm_mount_desc){.map = true}).bits != 0);
    expect_text(rm, "p.txt", "packed");
    rm_handle dot = rm_acquire(rm, rm_register_image(rm), "dot.pgm");
    const rm_image *image = rm_get(rm, dot);
    EXPECT(image && memcmp(image->pixels, "AAA\xFF", 4) == 0);
    OK(rm_release(rm, dot));
}

void use_files(rm_manager *rm)
{
    mod_and_reload(rm);
    stream_from_a_source(rm);
    play_a_sound(rm);
    ship_archives(rm);
}
