/* stb_image reads only what the host has called trusted. */
#include "cook_once.h"
#include "images.h"

static void stb_image_is_refused_a_strangers_file_whatever_it_is_called(void **state)
{
    fixture *f = *state;
    rm_writer psd = sample_named("plain.psd");
    scratch_write(f->folder, "wall.png", psd.data, psd.size);
    rm_type image = rm_register_image(f->rm);
    assert_failed(f->rm, rm_acquire(f->rm, image, "wall.png"), RM_ERR_UNSUPPORTED, "trusted");
    assert_failed(f->rm, load_image(f, "a.psd", NULL, bytes_of(&psd)), RM_ERR_UNSUPPORTED, "trusted");
    rm_writer_free(&psd);
}

static void the_subsystem_stb_reads_every_format_but_only_from_a_trusted_mount(void **state)
{
    fixture *f = *state;
    assert_true(rm_mount_dir(f->rm, scratch_root(f->folder), &(rm_mount_desc){.at = "own", .trusted = true}).bits);
    for (size_t i = 0; i < SAMPLE_IMAGES; i++) {
        const char *name;
        rm_writer file = sample_image(i, &name);
        scratch_write(f->folder, name, file.data, file.size);
        char own_name[64];
        snprintf(own_name, sizeof own_name, "own/%s", name);
        rm_request request = {rm_register_image(f->rm), own_name, .subsystem = "stb"};
        assert_like_stb(f->rm, rm_acquire_ex(f->rm, &request), bytes_of(&file), DEFAULT_PIXELS);
        request.name = name;
        if (file.data[0] != 'P') /* PNM has the library's own reader in both subsystems */
            assert_failed(f->rm, rm_acquire_ex(f->rm, &request), RM_ERR_UNSUPPORTED, "trusted");
        rm_writer_free(&file);
    }
}

static void trust_goes_with_the_mount_that_gives_the_file(void **state)
{
    fixture *f = *state;
    rm_writer psd = sample_named("plain.psd");
    rm_memory_file files[] = {{"a.psd", psd.data, psd.size}, {"b.psd", psd.data, psd.size}};
    assert_true(rm_mount_memory(f->rm, files, 2, &(rm_mount_desc){.trusted = true}).bits);
    assert_true(rm_mount_memory(f->rm, files + 1, 1, &(rm_mount_desc){.priority = 1}).bits);
    rm_type image = rm_register_image(f->rm);
    assert_like_stb(f->rm, rm_acquire(f->rm, image, "a.psd"), bytes_of(&psd), DEFAULT_PIXELS);
    assert_failed(f->rm, rm_acquire(f->rm, image, "b.psd"), RM_ERR_UNSUPPORTED, "trusted");
    assert_false(rm_load_trusted(NULL));
    rm_writer_free(&psd);
}

static void a_trusted_file_is_still_limited_turned_upright_and_checked_for_its_end(void **state)
{
    fixture *f = *state;
    fixture_restart(f, &(rm_config){.limits.image_side = 24}, &(rm_mount_desc){.trusted = true});
    rm_writer psd = sample_named("plain.psd");
    scratch_write(f->folder, "half.psd", psd.data, psd.size / 2);
    psd.data[21] = 25;
    save_sample(f, "wide.psd", psd);
    save_sample(f, "turned.png", stored_sample("turned.png"));
    rm_type image = rm_register_image(f->rm);
    assert_failed(f->rm, rm_acquire(f->rm, image, "half.psd"), RM_ERR_CORRUPT, "cut short");
    assert_failed(f->rm, rm_acquire(f->rm, image, "wide.psd"), RM_ERR_LIMIT, "image_side");
    assert_shows_sample(f, rm_acquire_ex(f->rm, &(rm_request){image, "turned.png", .subsystem = "stb"}), "turned.png");
}

static void a_format_whose_library_is_missing_names_its_module(void **state)
{
    fixture *f = *state;
    static const char *const cases[][2] = {
        {"baseline.jpg", "RESMGR_JPEG"}, {"cropped.gif", "RESMGR_GIF"}, {"lossless.webp", "RESMGR_WEBP"}};
    for (size_t i = 0; i < COUNT(cases) * 2; i++) {
        const char *name = cases[i / 2][0];
        rm_writer file = stored_sample(name);
        rm_request request = {rm_register_image(f->rm), name, .subsystem = i % 2 ? "fast" : NULL};
        rm_handle handle = load_bytes(f->rm, request, bytes_of(&file));
        if (has_fast_reader(name))
            assert_shows_sample(f, handle, name);
        else
            assert_failed(f->rm, handle, RM_ERR_UNSUPPORTED, cases[i / 2][1]);
        rm_writer_free(&file);
    }
}

static void cooking_uses_stb_image_only_for_a_trusted_pack_or_caller(void **state)
{
    fixture *f = *state;
    rm_writer psd = sample_named("plain.psd");
    if (RMI_HAS_PACK) {
        scratch_write(f->folder, "art/a.psd", psd.data, psd.size);
        rm_pack_desc desc = {.folder = scratch_path(f->folder, "art"), .cooker = rm_cook_image, .threads = 1};
        const char *pack = scratch_path(f->folder, "art.rmpak");
        assert_result(rm_pack_build(pack, &desc, NULL), RM_ERR_UNSUPPORTED);
        assert_contains(rm_last_message(), "trusted");
        desc.trusted = true;
        assert_ok(rm_pack_build(pack, &desc, NULL));
        assert_true(rm_mount_pack(f->rm, pack, NULL).bits); /* what is cooked needs no trust */
        assert_like_stb(f->rm, rm_acquire(f->rm, rm_register_image(f->rm), "a.psd"), bytes_of(&psd), DEFAULT_PIXELS);
    }
    cooked_file cooked;
    assert_result(cook_once(rm_cook_image, "a.psd", bytes_of(&psd), (cook_options){0}, &cooked), RM_ERR_UNSUPPORTED);
    rm_allocator allocator = rm_get_allocator(f->rm);
    assert_ok(cook_once(rm_cook_image, "a.psd", bytes_of(&psd),
                        (cook_options){.allocator = &allocator, .trusted = true}, &cooked));
    assert_int_equal(cooked.size, 16 + 24 * 17 * 4);
    allocator.free(cooked.data, cooked.size, allocator.user);
    rm_writer_free(&psd);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_MANAGER(stb_image_is_refused_a_strangers_file_whatever_it_is_called),
        WITH_EACH_MANAGER(the_subsystem_stb_reads_every_format_but_only_from_a_trusted_mount),
        WITH_MANAGER(trust_goes_with_the_mount_that_gives_the_file),
        WITH_MANAGER(a_trusted_file_is_still_limited_turned_upright_and_checked_for_its_end),
        WITH_MANAGER(a_format_whose_library_is_missing_names_its_module),
        WITH_MANAGER(cooking_uses_stb_image_only_for_a_trusted_pack_or_caller),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
