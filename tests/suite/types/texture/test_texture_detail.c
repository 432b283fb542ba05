/* A texture's mip levels as levels of detail. A source that holds one file counts the bytes that are read of it. */
#include "textures.h"

#include <stdatomic.h>

static const texture_shape shape = {256, 256, .faces = 1, .levels = 9};

static rm_writer file;
static atomic_size_t bytes_read;
static bool is_mapped;

static rm_result find(const char *name, rm_file_info *info, void *user)
{
    (void)user;
    info->size = file.size;
    return strcmp(name, "wall") == 0 ? RM_OK : RM_ERR_NOT_FOUND;
}

static rm_result open_file(const rm_file_request *request, rm_file_info *info, void **opened, void *user)
{
    *opened = &file;
    return find(request->name, info, user);
}

static rm_result read_file(void *opened, uint64_t offset, void *buffer, size_t size, void *user)
{
    (void)opened, (void)user;
    memcpy(buffer, file.data + offset, size);
    bytes_read += size;
    return RM_OK;
}

/* A view counts as reading it all, since an archive would check it all. */
static rm_result view_file(void *opened, const void **data, void *user)
{
    (void)opened, (void)user;
    *data = is_mapped ? file.data : NULL;
    bytes_read += is_mapped ? file.size : 0;
    return RM_OK;
}

static rm_result list(const char *folder, bool (*visit)(const char *name, uint64_t size, void *context), void *context,
                      void *user)
{
    (void)folder, (void)user;
    visit("wall", file.size, context);
    return RM_OK;
}

/* Takes the file over. */
static rm_handle start(fixture *f, rm_writer contents, rm_type type, rm_texture_desc desc)
{
    rm_writer_free(&file);
    file = contents;
    rm_source_desc source = {"counter",         .find = find,      .open = open_file,
                             .read = read_file, .view = view_file, .list = list};
    assert_true(rm_mount_source(f->rm, &source, NULL).bits);
    desc.pool = rm_pool_create(f->rm, "gpu", 0);
    assert_ok(rm_register_texture_loaders(f->rm, type, &desc));
    rm_handle handle = fixture_hold(f, rm_acquire(f->rm, type, "wall"));
    assert_non_null(data_of(f->rm, handle));
    assert_int_equal(rm_detail(f->rm, handle), shape.levels - 1);
    return handle;
}

/* Returns the bytes that the move read. */
static size_t move_to(fixture *f, rm_handle handle, uint32_t level)
{
    bytes_read = 0;
    assert_ok(rm_want_detail(f->rm, handle, level, 0));
    UPDATE_UNTIL(f->rm, rm_detail(f->rm, handle) == level);
    return bytes_read;
}

#define HEADER_ALLOWANCE 4600 /* the 4 KiB that probes get, and the header */

static void a_move_reads_only_the_levels_that_it_lacks(void **state)
{
    fixture *f = *state;
    for (int kind = 0; kind < 3; kind++) {
        fixture_restart(f, NULL, NULL);
        rm_writer contents = (kind == 0 ? sample_ktx2 : kind == 1 ? sample_ktx1 : sample_dds)(shape, false);
        rm_handle handle = start(f, contents, rm_register_texture(f->rm), (rm_texture_desc){0});
        assert_sample_levels(rm_get(f->rm, handle), shape, 8, 9);
        move_to(f, handle, 1);
        assert_sample_levels(rm_get(f->rm, handle), shape, 1, 9);
        assert_in_range(move_to(f, handle, 0), sample_level_size(shape, 0),
                        sample_level_size(shape, 0) + HEADER_ALLOWANCE);
        assert_sample_levels(rm_get(f->rm, handle), shape, 0, 9);
        assert_in_range(move_to(f, handle, 1), 0, HEADER_ALLOWANCE);
        assert_sample_levels(rm_get(f->rm, handle), shape, 1, 9);

        size_t shown = 0;
        for (uint32_t level = 1; level < shape.levels; level++)
            shown += sample_level_size(shape, level);
        UPDATE_UNTIL(f->rm, rm_pool_get_stats(f->rm, rm_pool_find(f->rm, "gpu")).bytes == shown);
    }
}

static void a_mapped_file_is_used_in_place_only_with_its_top_level(void **state)
{
    fixture *f = *state;
    is_mapped = true;
    rm_handle handle = start(f, sample_ktx2(shape, false), rm_register_texture(f->rm), (rm_texture_desc){0});
    assert_in_range(move_to(f, handle, 1), sample_level_size(shape, 1), file.size / 3 + HEADER_ALLOWANCE);
    assert_sample_levels(rm_get(f->rm, handle), shape, 1, 9);

    move_to(f, handle, 0);
    const rm_texture *top = rm_get(f->rm, handle);
    assert_sample_levels(top, shape, 0, 9);
    for (uint32_t level = 0; level < shape.levels; level++)
        assert_in_range((uintptr_t)top->level[level].data, (uintptr_t)file.data, (uintptr_t)file.data + file.size - 1);

    assert_in_range(move_to(f, handle, 2), 0, HEADER_ALLOWANCE);
    assert_sample_levels(rm_get(f->rm, handle), shape, 2, 9);
    is_mapped = false;
}

/* The first level that the last upload was given, and the end of those that had bytes. */
static uint32_t uploaded_first, uploaded_end;

static rm_result upload(rm_load *load, void *user)
{
    (void)user;
    const rm_texture *t = rm_load_data(load);
    uploaded_first = uploaded_end = t->first_level;
    while (uploaded_end < t->levels && t->level[uploaded_end].size == sample_level_size(shape, uploaded_end))
        uploaded_end++;
    void *gpu_texture = rm_load_alloc(load, 1);
    rm_load_set_data(load, gpu_texture, 0);
    return gpu_texture ? RM_OK : RM_ERR_NO_MEMORY;
}

static void a_hosts_finalize_gets_the_new_levels_or_all_if_it_asks(void **state)
{
    fixture *f = *state;
    for (int reread = 0; reread < 2; reread++) {
        fixture_restart(f, NULL, NULL);
        rm_type type = rm_register_type(f->rm, &(rm_type_desc){.name = "texture", .finalize = upload});
        rm_handle handle = start(f, sample_ktx2(shape, false), type, (rm_texture_desc){.reread_levels = reread});
        move_to(f, handle, 1);
        move_to(f, handle, 0);
        assert_true(uploaded_first == 0 && uploaded_end == (reread ? 9 : 1));
        size_t read = move_to(f, handle, 1);
        assert_true(uploaded_first == 1 && uploaded_end == (reread ? 9 : 1));
        assert_int_equal(read > HEADER_ALLOWANCE, reread);
    }
}

static void an_images_levels_are_the_same_at_every_level_of_detail(void **state)
{
    fixture *f = *state;
    static uint8_t pixels[256 * 256 * 4];
    for (size_t i = 0; i < sizeof pixels; i++)
        pixels[i] = sample_texture_byte(0, i);
    rm_type type = rm_register_type(f->rm, &(rm_type_desc){.name = "texture"});
    rm_handle handle = start(f, tga_of(256, 256, pixels), type, (rm_texture_desc){0});
    const rm_texture *whole = data_of(f->rm, fixture_hold(f, rm_acquire(f->rm, rm_register_texture(f->rm), "wall")));
    static const uint32_t wishes[] = {3, 0, 5};
    for (size_t i = 0; i < COUNT(wishes); i++) {
        move_to(f, handle, wishes[i]);
        const rm_texture *t = rm_get(f->rm, handle);
        assert_int_equal(t->first_level, wishes[i]);
        for (uint32_t level = t->first_level; level < 9; level++)
            assert_memory_equal(t->level[level].data, whole->level[level].data, whole->level[level].size);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_EACH_MANAGER(a_move_reads_only_the_levels_that_it_lacks),
        WITH_EACH_MANAGER(a_mapped_file_is_used_in_place_only_with_its_top_level),
        WITH_EACH_MANAGER(a_hosts_finalize_gets_the_new_levels_or_all_if_it_asks),
        WITH_MANAGER(an_images_levels_are_the_same_at_every_level_of_detail),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    rm_writer_free(&file);
    return failures;
}
