/* Packs and zips, and what a build without them says. */
#include "check.h"

#if defined(_WIN32)
#define fileno _fileno
#endif

/* Made by Python's zipfile: "Größe/a.txt", deflated. */
static const uint8_t zip[] = {
    0x50, 0x4b, 0x03, 0x04, 0x14, 0x00, 0x00, 0x08, 0x08, 0x00, 0x00, 0x00, 0x21, 0x00, 0x36, 0x3d, 0xe8, 0xbb,
    0x0f, 0x00, 0x00, 0x00, 0x19, 0x00, 0x00, 0x00, 0x0d, 0x00, 0x00, 0x00, 0x47, 0x72, 0xc3, 0xb6, 0xc3, 0x9f,
    0x65, 0x2f, 0x61, 0x2e, 0x74, 0x78, 0x74, 0x4b, 0x4c, 0x4f, 0xcc, 0xcc, 0x53, 0x48, 0xcc, 0x4b, 0x51, 0x48,
    0x44, 0x65, 0x01, 0x00, 0x50, 0x4b, 0x01, 0x02, 0x14, 0x03, 0x14, 0x00, 0x00, 0x08, 0x08, 0x00, 0x00, 0x00,
    0x21, 0x00, 0x36, 0x3d, 0xe8, 0xbb, 0x0f, 0x00, 0x00, 0x00, 0x19, 0x00, 0x00, 0x00, 0x0d, 0x00, 0x00, 0x00,
    0x00, 0x00, 0x00, 0x00, 0x00, 0x00, 0x00, 0x00, 0x80, 0x01, 0x00, 0x00, 0x00, 0x00, 0x47, 0x72, 0xc3, 0xb6,
    0xc3, 0x9f, 0x65, 0x2f, 0x61, 0x2e, 0x74, 0x78, 0x74, 0x50, 0x4b, 0x05, 0x06, 0x00, 0x00, 0x00, 0x00, 0x01,
    0x00, 0x01, 0x00, 0x3b, 0x00, 0x00, 0x00, 0x3a, 0x00, 0x00, 0x00, 0x00, 0x00};

static void a_zip_is_read_or_its_option_is_named(stage *s)
{
    put_bytes(s, "ä.zip", zip, sizeof zip);
    rm_mount mount = rm_mount_zip(s->rm, path_of(s, "ä.zip"), NULL);
    if (RMI_HAS_ZIP)
        CHECK(mount.bits && loads_as(s, "größe/A.txt", "again and again and again"));
    else
        CHECK(rm_last_result() == RM_ERR_UNSUPPORTED && strstr(rm_last_message(), "RESMGR_ZIP"));
}

/* As an asset lies in an APK: at an odd place, beyond the first pages. */
static void a_zip_inside_an_open_file_is_read_and_mapped(stage *s)
{
    enum { OFFSET = RMI_MAP_ALIGN + 5 };
    static uint8_t outer[OFFSET + sizeof zip + 7];
    memcpy(outer + OFFSET, zip, sizeof zip);
    char path[32];
    snprintf(path, sizeof path, "outer-%x", (unsigned)rmi_now_us()); /* in ASCII, for fopen */
    CHECK_OK(rmi_write_whole_file(path, outer, sizeof outer));
    for (int map = 0; map < 2; map++) {
        FILE *file = fopen(path, "rb");
        CHECK(file);
        rm_mount mount = rm_mount_descriptor(s->rm, fileno(file), OFFSET, sizeof zip, &(rm_mount_desc){.map = map});
        CHECK(mount.bits && ftell(file) == 0 && fclose(file) == 0);
        CHECK(loads_as(s, "größe/A.txt", "again and again and again"));
        CHECK(rm_collect(s->rm) == 1 && rm_unmount(s->rm, mount) == RM_OK);
    }
    CHECK_OK(rmi_remove_file(path));
}

static bool count_sound_entry(const rm_archive_entry *entry, void *count)
{
    *(int *)count += entry->result == RM_OK;
    return true;
}

static void a_pack_written_on_x86_64_passes_its_checksums(stage *s)
{
    int count = 0;
    CHECK_OK(rm_verify_archive(s->rm, FORMATS "pack-v1.rmpak", count_sound_entry, &count));
    CHECK(count == 6);
    CHECK(rm_mount_pack(s->rm, FORMATS "pack-v1.rmpak", NULL).bits);
    CHECK(loads_as(s, "hello.txt", "Hello, pack!\n"));
}

static void a_folder_is_packed_with_each_codec_and_mapped(stage *s)
{
    char text[3001] = "";
    for (size_t i = 0; i + 1 < sizeof text; i++)
        text[i] = (char)('a' + i * i % 23);
    put_text(s, "in/深い/a.txt", text);
    char folder[RMI_PATH_SIZE];
    CHECK_OK(rmi_join_path(folder, s->folder, "in"));
    for (int codec = RM_CODEC_STORE; codec <= RM_CODEC_ZSTD; codec++) {
        char at[] = {(char)('0' + codec), '\0'}, name[32];
        CHECK_OK(rm_pack_build(path_of(s, at), &(rm_pack_desc){.folder = folder, .codec = (rm_codec)codec}, NULL));
        CHECK(rm_mount_pack(s->rm, s->path, &(rm_mount_desc){.at = at, .map = true}).bits);
        snprintf(name, sizeof name, "%s/深い/a.txt", at);
        CHECK(loads_as(s, name, text));
    }
}

const check archive_checks[] = {
    CHECK_THAT(a_zip_is_read_or_its_option_is_named),
    CHECK_IF(RMI_HAS_ZIP, a_zip_inside_an_open_file_is_read_and_mapped),
    CHECK_IF(RMI_HAS_PACK, a_pack_written_on_x86_64_passes_its_checksums),
    CHECK_IF(RMI_HAS_PACK, a_folder_is_packed_with_each_codec_and_mapped),
    {0},
};
