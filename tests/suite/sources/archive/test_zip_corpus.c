/* Every zip of the public corpus gives the files that Python's zipfile finds in it. */
#include "archives.h"

#include <zlib.h>

enum { ARCHIVE, NAME, SIZE, CRC, METHOD, KIND, NAME_HEX, COLUMNS };

typedef struct row {
    const char *cells[COLUMNS];
} row;

/* Python ignores the 0x7075 field, which has these names. */
static const char *const unicode_names[][3] = {
    {"jszip/winrar_utf8_in_name.zip", "5f31352e747874", "€15.txt"},
    {"commons-compress/test-winzip.zip", "842ffc7a69702e7a6970", "ä/³zip.zip"},
    {"commons-compress/utf8-winzip-test.zip", "805f666f725f446f6c6c61722e747874", "€_for_Dollar.txt"},
};

static const char *const refusals[][2] = {
    {"jszip/encrypted.zip", "encrypted"},
#if !RMI_HAS_BZIP2
    {"commons-compress/bzip2-zip.zip", "RESMGR_BZIP2"},
#endif
};

static char *parse_row(char *line, row *out)
{
    char *end = line + strcspn(line, "\n");
    for (int i = 0; i < COLUMNS; i++) {
        out->cells[i] = line;
        line += strcspn(line, "\t");
        assert_true(line < end);
        *line++ = '\0';
    }
    return *end ? end + 1 : end;
}

/* Python also reads an unflagged name as CP437. So the stored bytes come first, and its reading is for the rest. */
static const char *name_of(rm_manager *rm, const row *file, char stored[RM_MAX_NAME + 1])
{
    const char *hex = file->cells[NAME_HEX];
    for (size_t i = 0; i < COUNT_OF(unicode_names); i++) {
        if (strcmp(unicode_names[i][0], file->cells[ARCHIVE]) == 0 && strcmp(unicode_names[i][1], hex) == 0)
            return unicode_names[i][2];
    }
    size_t length = strlen(hex) / 2;
    for (size_t i = 0; i < length; i++)
        stored[i] = (char)strtoul((char[]){hex[2 * i], hex[2 * i + 1], '\0'}, NULL, 16);
    stored[length] = '\0';
    bool is_unflagged_utf8 = strstr(file->cells[ARCHIVE], "utf8-osx") || strstr(file->cells[ARCHIVE], "symlinks");
    return is_unflagged_utf8 || rm_mounts_of(rm, stored, NULL, 0) ? stored : file->cells[NAME];
}

static void check_file(rm_manager *rm, const row *file)
{
    char stored[RM_MAX_NAME + 1];
    const char *name = name_of(rm, file, stored);
    for (size_t i = 0; i < COUNT_OF(refusals); i++) {
        if (strcmp(refusals[i][0], file->cells[ARCHIVE]) == 0) {
            assert_unreadable(rm, name, RM_ERR_UNSUPPORTED, refusals[i][1]);
            return;
        }
    }
    byte_buffer read;
    assert_ok(read_in_steps(rm, name, 0, &read));
    assert_int_equal(read.size, strtoul(file->cells[SIZE], NULL, 10));
    assert_int_equal(crc32(0, read.bytes, (uInt)read.size), strtoul(file->cells[CRC], NULL, 16));
    assert_reads_as(rm, name, read.bytes, read.size);
    free(read.bytes);
}

/* Takes all the rows of one archive, and returns the next. */
static const row *check_archive(rm_manager *rm, const row *rows, const row *end, bool map)
{
    const char *archive = rows->cells[ARCHIVE];
    char name[256];
    snprintf(name, sizeof name, "zips/%s", archive);
    rm_mount mount = rm_mount_zip(rm, corpus_path(name), &(rm_mount_desc){.map = map});
    must_mount(mount);
    size_t files = 0;
    for (; rows < end && strcmp(rows->cells[ARCHIVE], archive) == 0; rows++) {
        if (strcmp(rows->cells[KIND], "file") == 0) {
            check_file(rm, rows);
            files++;
        }
    }
    assert_int_equal(count_listed(rm, NULL), files);
    assert_ok(rm_unmount(rm, mount));
    return rows;
}

static void every_archive_gives_its_sizes_and_crcs_or_a_clear_refusal(void **state)
{
    fixture *f = *state;
    char *table = slurp_file(corpus_path("zips/expected.tsv"), NULL);
    static row rows[1000];
    size_t count = 0;
    for (char *line = strchr(table, '\n') + 1; *line && count < COUNT_OF(rows); count++)
        line = parse_row(line, &rows[count]);
    assert_in_range(count, 100, COUNT_OF(rows) - 1);
    for (int map = 0; map < 2; map++) {
        for (const row *next = rows; next < rows + count;)
            next = check_archive(f->rm, next, rows + count, map);
    }
    free(table);
}

static void an_empty_zip_mounts_empty(void **state)
{
    fixture *f = *state;
    must_mount(rm_mount_zip(f->rm, corpus_path("zips/jszip/empty.zip"), NULL));
    assert_int_equal(count_listed(f->rm, NULL), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_MANAGER(every_archive_gives_its_sizes_and_crcs_or_a_clear_refusal),
        WITH_MANAGER(an_empty_zip_mounts_empty),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
