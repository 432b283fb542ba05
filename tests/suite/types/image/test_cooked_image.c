/* Cooked images, served by a source that holds one file and notes how it is read. */
#include "cook_once.h"
#include "images.h"

typedef struct shelf {
    const char *name;
    rm_bytes file;
    size_t reads;
    const void *last_buffer;
} shelf;

static rm_result find(const char *name, rm_file_info *info, void *user)
{
    const shelf *source = user;
    info->size = source->file.size;
    return strcmp(name, source->name) == 0 ? RM_OK : RM_ERR_NOT_FOUND;
}

static rm_result open_cooked(const rm_file_request *request, rm_file_info *info, void **file, void *user)
{
    *file = user;
    info->cooked = "image";
    return find(request->name, info, user);
}

static rm_result read_cooked(void *file, uint64_t offset, void *buffer, size_t size, void *user)
{
    (void)file;
    shelf *source = user;
    memcpy(buffer, (const char *)source->file.data + offset, size);
    source->reads++;
    source->last_buffer = buffer;
    return RM_OK;
}

static rm_result list(const char *folder, bool (*visit)(const char *name, uint64_t size, void *context), void *context,
                      void *user)
{
    (void)folder;
    const shelf *source = user;
    visit(source->name, source->file.size, context);
    return RM_OK;
}

static void mount_shelf(fixture *f, shelf *source)
{
    rm_source_desc desc = {"shelf",      .find = find,  .open = open_cooked, .read = read_cooked,
                           .list = list, .user = source};
    assert_true(rm_mount_source(f->rm, &desc, &(rm_mount_desc){.at = "cooked"}).bits);
}

static rm_handle load_from(fixture *f, const char *folder, const char *name, const char *params)
{
    char path[64];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    return rm_acquire_ex(f->rm, &(rm_request){rm_register_image(f->rm), path, params});
}

static void assert_same_as_original(fixture *f, const char *name, const char *params)
{
    rm_handle handles[] = {load_from(f, "", name, params), load_from(f, "cooked", name, params)};
    const rm_image *original = data_of(f->rm, handles[0]), *cooked = data_of(f->rm, handles[1]);
    assert_int_equal(cooked->width, original->width);
    assert_int_equal(cooked->height, original->height);
    assert_int_equal(cooked->format, original->format);
    assert_int_equal(cooked->size, original->size);
    assert_int_equal((uintptr_t)cooked->pixels % 16, 0);
    if (memcmp(cooked->pixels, original->pixels, cooked->size) != 0)
        fail_msg("%s with \"%s\" has other pixels when cooked", name, params);
    assert_ok(rm_release(f->rm, handles[0]));
    assert_ok(rm_release(f->rm, handles[1]));
}

/* Frees the file. */
static void assert_cooking_changes_nothing(fixture *f, const char *name, rm_writer file)
{
    fixture_restart(f, NULL, &(rm_mount_desc){.trusted = true});
    cooked_file cooked;
    assert_ok(cook_once(rm_cook_image, name, bytes_of(&file), (cook_options){.trusted = true}, &cooked));
    assert_string_equal(cooked.format, "image");
    save_sample(f, name, file);
    shelf source = {name, {cooked.data, cooked.size}};
    mount_shelf(f, &source);

    static const char *const params[] = {"",
                                         "rm.premultiply",
                                         "rm.channels=file;rm.depth=file;rm.premultiply",
                                         "rm.orient=0",
                                         "rm.orient=0;rm.flip;rm.channels=3",
                                         "rm.depth=float;rm.gamma=1"};
    for (size_t p = 0; p < COUNT(params); p++)
        assert_same_as_original(f, name, params[p]);
    for (int p = 0; p < PIXEL_REQUESTS; p++)
        assert_same_as_original(f, name, pixel_request_at(p).params);
    fixture_restart(f, NULL, NULL);
    free(cooked.data);
}

static void a_cooked_image_gives_the_originals_pixels_for_every_param(void **state)
{
    for (size_t i = 0; i < SAMPLE_IMAGES; i++) {
        const char *name;
        rm_writer file = sample_image(i, &name);
        assert_cooking_changes_nothing(*state, name, file);
    }
}

static void a_cooked_photo_is_upright_and_remembers_its_stored_order(void **state)
{
    assert_cooking_changes_nothing(*state, "turned.jpg", stored_sample("turned.jpg"));
    static const char *const sizes[] = {"-Y 2 -X 3", "+Y 2 +X 3", "+Y 2 -X 3", "+X 2 -Y 3",
                                        "-X 2 -Y 3", "+X 2 +Y 3", "-X 2 +Y 3"};
    for (size_t i = 0; i < COUNT(sizes); i++) {
        rm_writer file = {0};
        rm_write_bytes(&file, "#?RGBE\n\n", 8);
        rm_write_bytes(&file, sizes[i], 9);
        rm_write_bytes(&file, "\nuuu\x80vvv\x80www\x80xxx\x80yyy\x80zzz\x80", 25);
        assert_cooking_changes_nothing(*state, "turned.hdr", file);
    }
}

/* Two files of version 1, which every later version must read: 2 x 1 in RGB, and 1 x 2 in 16-bit gray. */
static const char version_1_rgb[24] = "RMIM\1\0\3\1\2\0\0\0\1\0\0\0abc\xffxyz\xff";
static const char version_1_gray[21] = "RMIM\1\0\1\2\1\0\0\0\2\0\0\0\x34\x12\xff\0";

static void version_1_is_written_and_read_as_described(void **state)
{
    fixture *f = *state;
    rm_allocator allocator = rm_get_allocator(f->rm);
    cooked_file cooked;
    assert_ok(cook_once(rm_cook_image, "A.PPM", (rm_bytes){"P6 2 1 255 abcxyz", 17},
                        (cook_options){.allocator = &allocator}, &cooked));
    assert_int_equal(cooked.size, sizeof version_1_rgb);
    assert_memory_equal(cooked.data, version_1_rgb, cooked.size);
    allocator.free(cooked.data, cooked.size, allocator.user);

    static shelf rgb = {"a.ppm", {version_1_rgb, sizeof version_1_rgb}};
    static shelf gray = {"a.pgm", {version_1_gray, sizeof version_1_gray}};
    mount_shelf(f, &rgb);
    mount_shelf(f, &gray);
    assert_pixels(f, load_from(f, "cooked", "a.ppm", "rm.channels=file"), BYTES("abcxyz"));
    assert_pixels(f, load_from(f, "cooked", "a.pgm", "rm.channels=file;rm.depth=file"),
                  NUMBERS(uint16_t, 0x1234, 0xff));
}

/* 2 x 1 in RGB, of an original that was mirrored. */
static const char version_2[40] = "RMIM\2\0\3\1\2\0\0\0\1\0\0\0\2\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0uvw\xffxyz\xff";

static void version_2_is_read_as_described(void **state)
{
    fixture *f = *state;
    static shelf source = {"a.jpg", {version_2, sizeof version_2}};
    mount_shelf(f, &source);
    assert_pixels(f, load_from(f, "cooked", "a.jpg", NULL), BYTES("uvw\xffxyz\xff"));
    assert_pixels(f, load_from(f, "cooked", "a.jpg", "rm.orient=0"), BYTES("xyz\xffuvw\xff"));
}

static void a_large_file_has_its_header_checked_before_the_memory_is_taken(void **state)
{
    fixture *f = *state;
    static char head[64 << 10]; /* all that is ever read, with the stream's buffer */
    memcpy(head, version_1_rgb, sizeof version_1_rgb);
    static shelf source = {"a.png", {head, 100 << 20}};
    mount_shelf(f, &source);
    assert_failed(f->rm, load_from(f, "cooked", "a.png", NULL), RM_ERR_CORRUPT, "2 x 1");
    assert_true(counting_allocator_counts(&f->memory).largest_block < 16u << 20);
}

static void by_default_one_read_goes_straight_into_the_images_memory(void **state)
{
    fixture *f = *state;
    static shelf source;
    source = (shelf){"a.png", {version_1_rgb, sizeof version_1_rgb}};
    mount_shelf(f, &source);
    rm_handle handle = load_from(f, "cooked", "a.png", NULL);
    const rm_image *image = data_of(f->rm, handle);
    assert_int_equal(source.reads, 1);
    assert_ptr_equal(image->pixels, (const char *)source.last_buffer + 16);
    assert_ok(rm_release(f->rm, handle));
}

static void a_request_for_a_mimetype_or_a_subsystem_reads_the_cooked_file_too(void **state)
{
    fixture *f = *state;
    static shelf source = {"a.png", {version_1_rgb, sizeof version_1_rgb}};
    mount_shelf(f, &source);
    rm_request request = {rm_register_image(f->rm), "cooked/a.png", .subsystem = "stb"};
    assert_pixels(f, rm_acquire_ex(f->rm, &request), BYTES("abc\xffxyz\xff"));
    request.mimetype = "image/jpeg";
    assert_pixels(f, rm_acquire_ex(f->rm, &request), BYTES("abc\xffxyz\xff"));
    assert_failed(f->rm, rm_acquire(f->rm, rm_register_blob(f->rm), "cooked/a.png"), RM_ERR_UNSUPPORTED, "cooked");
}

static void a_damaged_or_newer_file_is_refused(void **state)
{
    fixture *f = *state;
    static const struct {
        size_t offset, size;
        char byte;
        rm_result result;
        const char *message;
    } cases[] = {{4, 24, 3, RM_ERR_UNSUPPORTED, "version 3"}, {0, 24, 'X', RM_ERR_CORRUPT, "header"},
                 {6, 24, 5, RM_ERR_CORRUPT, "header"},        {7, 24, 3, RM_ERR_CORRUPT, "header"},
                 {8, 24, 3, RM_ERR_CORRUPT, "not 3 x 1"},     {11, 24, 32, RM_ERR_LIMIT, "image_pixels"},
                 {0, 23, 'R', RM_ERR_CORRUPT, "23 bytes"},    {0, 9, 'R', RM_ERR_CORRUPT, "cut short"}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        char file[sizeof version_1_rgb];
        memcpy(file, version_1_rgb, sizeof file);
        file[cases[i].offset] = cases[i].byte;
        shelf source = {"a.png", {file, cases[i].size}};
        mount_shelf(f, &source);
        for (int flip = 0; flip < 2; flip++) {
            rm_request request = {rm_register_image(f->rm), "cooked/a.png", flip ? "rm.flip" : ""};
            assert_failed(f->rm, rm_acquire_ex(f->rm, &request), cases[i].result, cases[i].message);
        }
        fixture_restart(f, NULL, NULL);
    }
}

static void the_cooker_leaves_other_files_and_names_broken_ones(void **state)
{
    (void)state;
    rm_bytes image = {"P6 2 1 255 abcxyz", 17};
    cooked_file cooked = {.data = &cooked};
    assert_ok(cook_once(rm_cook_image, "ppm.png/notes.txt", image, (cook_options){0}, &cooked));
    assert_null(cooked.data);
    assert_result(cook_once(rm_cook_image, "a.ppm", (rm_bytes){image.data, 16}, (cook_options){0}, &cooked),
                  RM_ERR_CORRUPT);
    assert_contains(rm_last_message(), "a.ppm");
    assert_result(
        cook_once(rm_cook_image, "a.ppm", image, (cook_options){.user = &(rm_limits){.image_side = 1}}, &cooked),
        RM_ERR_LIMIT);
    assert_result(rm_cook_image(NULL, NULL), RM_ERR_ARGUMENT);
}

static void the_cooker_survives_lack_of_memory(void **state)
{
    (void)state;
    for (size_t i = 0; i < SAMPLE_IMAGES; i++) {
        const char *name;
        rm_writer file = sample_image(i, &name);
        rm_result result = RM_ERR_NO_MEMORY;
        for (size_t allowed = 0; result == RM_ERR_NO_MEMORY; allowed++) {
            counting_allocator memory;
            rm_allocator allocator = counting_allocator_init(&memory);
            counting_allocator_refuse(&memory, allowed, 1);
            cooked_file cooked;
            result = cook_once(rm_cook_image, name, bytes_of(&file),
                               (cook_options){.allocator = &allocator, .trusted = true}, &cooked);
            if (result == RM_OK)
                allocator.free(cooked.data, cooked.size, allocator.user);
            assert_all_freed(&memory);
        }
        assert_ok(result);
        rm_writer_free(&file);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_EACH_MANAGER(a_cooked_image_gives_the_originals_pixels_for_every_param),
        WITH_MANAGER(a_cooked_photo_is_upright_and_remembers_its_stored_order),
        WITH_MANAGER(version_1_is_written_and_read_as_described),
        WITH_MANAGER(version_2_is_read_as_described),
        WITH_MANAGER(a_large_file_has_its_header_checked_before_the_memory_is_taken),
        WITH_EACH_MANAGER(by_default_one_read_goes_straight_into_the_images_memory),
        WITH_MANAGER(a_request_for_a_mimetype_or_a_subsystem_reads_the_cooked_file_too),
        WITH_MANAGER(a_damaged_or_newer_file_is_refused),
        cmocka_unit_test(the_cooker_leaves_other_files_and_names_broken_ones),
        cmocka_unit_test(the_cooker_survives_lack_of_memory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
