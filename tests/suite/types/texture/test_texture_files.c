/* Textures from KTX2, KTX and DDS files. */
#include "textures.h"

#include "base/bytes.h"

static const struct {
    const char *name;
    rm_writer (*write)(texture_shape shape, bool variant);
    bool variant;
} kinds[] = {{"a.ktx2", sample_ktx2, false},
             {"a.ktx", sample_ktx1, false},
             {"a.dds", sample_dds, true},
#if RMI_HAS_PACK
             {"zstd.ktx2", sample_ktx2, true},
#endif
             {"old.dds", sample_dds, false}};

/* From the fixture's folder, so that the levels are read. Frees the file. */
static rm_handle load_file(fixture *f, const char *extension, rm_writer file)
{
    static unsigned serial;
    char name[64];
    snprintf(name, sizeof name, "%u%s", serial++, extension);
    save_sample(f, name, file);
    return rm_acquire(f->rm, rm_register_texture(f->rm), name);
}

static void every_shape_gives_its_levels_in_one_order_from_every_container(void **state)
{
    fixture *f = *state;
    for (size_t i = 0; i < COUNT(kinds) * SAMPLE_TEXTURE_SHAPES; i++) {
        size_t kind = i % COUNT(kinds);
        texture_shape shape = sample_texture_shape(i / COUNT(kinds));
        if (kind == COUNT(kinds) - 1 && (shape.layers || !shape.height))
            continue;
        rm_writer file = kinds[kind].write(shape, kinds[kind].variant);
        rm_writer copy = kinds[kind].write(shape, kinds[kind].variant);
        rm_handle handles[] = {load_texture(f, "no-extension", NULL, bytes_of(&file)),
                               load_file(f, kinds[kind].name, copy)};
        for (size_t h = 0; h < COUNT(handles); h++) {
            const rm_texture *t = data_of(f->rm, handles[h]);
            assert_true(t->vk_format == 37 && t->width == shape.width && t->height == at_least_1(shape.height));
            assert_true(t->depth == at_least_1(shape.depth) && t->layers == at_least_1(shape.layers) &&
                        t->faces == shape.faces);
            assert_int_equal(t->dimensions, shape.depth ? 3 : shape.height ? 2 : 1);
            assert_int_equal(t->is_array, shape.layers > 0);
            assert_string_equal(t->swizzle, "rgba");
            assert_sample_levels(t, shape, 0, shape.levels);
            assert_ok(rm_release(f->rm, handles[h]));
        }
        fixture_restart(f, NULL, NULL);
        rm_writer_free(&file);
    }
}

static void a_file_that_is_cut_short_is_refused(void **state)
{
    fixture *f = *state;
    for (size_t kind = 0; kind < COUNT(kinds); kind++) {
        rm_writer file = kinds[kind].write(sample_texture_shape(4), kinds[kind].variant);
        for (size_t size = file.size - 1; size > 20; size -= 17)
            assert_failed(f->rm, load_texture(f, kinds[kind].name, NULL, (rm_bytes){file.data, size}), RM_ERR_CORRUPT,
                          "cut short");
        rm_writer_free(&file);
    }
}

static void a_false_header_is_refused_before_anything_is_allocated(void **state)
{
    fixture *f = *state;
    static const struct {
        size_t kind, offset;
        uint32_t value;
        rm_result result;
        const char *words;
    } cases[] = {{0, 20, 1 << 22, RM_ERR_CORRUPT, "can't hold"},
                 {0, 20, 1 << 30, RM_ERR_LIMIT, "image_pixels"},
                 {0, 32, 1 << 30, RM_ERR_LIMIT, "file_bytes"},
                 {0, 20, 0, RM_ERR_CORRUPT, "side of 0"},
                 {0, 36, 6, RM_ERR_CORRUPT, "cube"},
                 {0, 40, 33, RM_ERR_CORRUPT, "levels"},
                 {0, 12, 999, RM_ERR_UNSUPPORTED, "999"},
                 {0, 44, 9, RM_ERR_UNSUPPORTED, "supercompression"},
                 {1, 36, 1 << 22, RM_ERR_CORRUPT, "cut short"},
                 {1, 12, 0x01020304, RM_ERR_UNSUPPORTED, "endian"},
                 {2, 16, 1 << 22, RM_ERR_CORRUPT, "cut short"},
                 {2, 140, UINT32_MAX, RM_ERR_LIMIT, "file_bytes"},
                 {2, 128, 103, RM_ERR_UNSUPPORTED, "DXGI"}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        rm_writer file = kinds[cases[i].kind].write(sample_texture_shape(1), kinds[cases[i].kind].variant);
        rmi_put_le32(file.data + cases[i].offset, cases[i].value);
        assert_failed(f->rm, load_file(f, ".ktx2", file), cases[i].result, cases[i].words);
    }
    assert_true(counting_allocator_counts(&f->memory).largest_block < 16u << 20);
    rm_writer damaged = sample_ktx2(sample_texture_shape(1), true);
    damaged.data[80 + 24 * 4] ^= 1;
    assert_failed(f->rm, load_file(f, ".ktx2", damaged), RMI_HAS_PACK ? RM_ERR_CORRUPT : RM_ERR_UNSUPPORTED,
                  RMI_HAS_PACK ? "level 3" : "RESMGR_PACK");
}

static void old_layouts_get_a_swizzle_and_lose_their_padding(void **state)
{
    fixture *f = *state;
    rm_writer dds = sample_dds((texture_shape){1, 1, .faces = 1, .levels = 1}, false);
    rmi_put_le32(dds.data + 80, 0x40); /* no alpha */
    assert_string_equal(((const rm_texture *)data_of(f->rm, fixture_hold(f, load_file(f, ".dds", dds))))->swizzle,
                        "rgb1");

    rm_writer ktx = sample_ktx1((texture_shape){1, 2, .faces = 1, .levels = 1}, false);
    rmi_put_le32(ktx.data + 24, 0x1909); /* luminance, of which a row of 4 bytes holds 1 */
    rmi_put_le32(ktx.data + 28, 0x8040);
    const rm_texture *t = data_of(f->rm, fixture_hold(f, load_file(f, ".ktx", ktx)));
    assert_string_equal(t->swizzle, "rrr1");
    assert_int_equal(t->level[0].size, 2);
    assert_memory_equal(t->level[0].data, "\0\4", 2);
}

static void a_mapped_pack_gives_the_levels_with_no_copy(void **state)
{
    fixture *f = *state;
    if (!RMI_HAS_PACK)
        skip_because("RESMGR_PACK is off");
    texture_shape shape = {512, 512, .faces = 1, .levels = 10};
    save_sample(f, "art/a.ktx2", sample_ktx2(shape, false));
    const char *pack = scratch_path(f->folder, "art.rmpak");
    assert_ok(
        rm_pack_build(pack, &(rm_pack_desc){.folder = scratch_path(f->folder, "art"), .codec = RM_CODEC_STORE}, NULL));
    assert_true(rm_mount_pack(f->rm, pack, &(rm_mount_desc){.map = true}).bits);
    assert_sample_levels(data_of(f->rm, fixture_hold(f, rm_acquire(f->rm, rm_register_texture(f->rm), "a.ktx2"))),
                         shape, 0, 10);
    assert_true(counting_allocator_counts(&f->memory).largest_block < sample_level_size(shape, 0));
    assert_false(rm_load_mapped(NULL));
}

static void a_stream_reads_at_an_offset_without_moving(void **state)
{
    fixture *f = *state;
    scratch_write_text(f->folder, "a.bin", "abcdef");
    rm_stream *stream = rm_stream_open(f->rm, "a.bin");
    char bytes[3];
    assert_ok(rm_stream_read_at(stream, 3, bytes, 3));
    assert_memory_equal(bytes, "def", 3);
    assert_int_equal(rm_stream_tell(stream), 0);
    assert_result(rm_stream_read_at(stream, 4, bytes, 3), RM_ERR_ARGUMENT);
    assert_result(rm_stream_read_at(NULL, 0, bytes, 3), RM_ERR_ARGUMENT);
    rm_stream_close(stream);
}

/* ---- Basis Universal ---- */

static uint32_t choose_rgba(rm_bytes file, void *user)
{
    (void)user;
    return rmi_has_text_at(file, 1, "KTX 20") ? 37 : 0;
}

static rm_result fill_with_sample(rm_bytes file, uint32_t format, uint32_t level, void *out, size_t size, void *fails)
{
    (void)file, (void)format;
    for (size_t i = 0; i < size; i++)
        ((uint8_t *)out)[i] = sample_texture_byte(level, i);
    return fails ? rm_fail(RM_ERR_CORRUPT, "the codebook is torn") : RM_OK;
}

static rm_writer sample_basis(texture_shape shape)
{
    rm_writer file = sample_ktx2(shape, false);
    rmi_put_le32(file.data + 12, 0);
    rmi_put_le32(file.data + 48, (uint32_t)file.size);
    rmi_put_le32(file.data + 52, 16);
    rm_write_bytes(&file, (uint8_t[16]){[12] = 166}, 16); /* the colour model of UASTC */
    return file;
}

static void basis_data_goes_to_the_hosts_transcoder_or_is_named(void **state)
{
    fixture *f = *state;
    texture_shape shape = sample_texture_shape(3);
    assert_failed(f->rm, load_file(f, ".ktx2", sample_basis(shape)), RM_ERR_UNSUPPORTED, "transcoder");

    rm_type type = rm_register_texture(f->rm);
    rm_texture_desc desc = {.transcoder = {choose_rgba}};
    assert_result(rm_register_texture_loaders(f->rm, type, &desc), RM_ERR_ARGUMENT);
    desc.transcoder.transcode = fill_with_sample;
    assert_ok(rm_register_texture_loaders(f->rm, type, &desc));
    assert_sample_levels(data_of(f->rm, fixture_hold(f, load_file(f, ".ktx2", sample_basis(shape)))), shape, 0,
                         shape.levels);
    desc.transcoder.user = &desc;
    assert_ok(rm_register_texture_loaders(f->rm, type, &desc));
    assert_failed(f->rm, load_file(f, ".ktx2", sample_basis(shape)), RM_ERR_CORRUPT, "codebook");
}

/* ---- The type and its formats ---- */

static void registering_the_type_makes_no_extension_ambiguous(void **state)
{
    fixture *f = *state;
    rm_type builtin = rm_register_texture(f->rm);
    assert_string_equal(rm_type_name(f->rm, builtin), "rm.texture");
    assert_int_equal(rm_type_for_name(f->rm, "a.png"), builtin);
    rm_type image = rm_register_image(f->rm);
    assert_int_equal(rm_type_for_name(f->rm, "a.png"), image);
    assert_int_equal(rm_type_for_name(f->rm, "a.dds"), builtin);
    rm_type own = rm_register_type(f->rm, &(rm_type_desc){.name = "texture"});
    assert_ok(rm_register_texture_loaders(f->rm, own, NULL));
    assert_int_equal(rm_type_for_name(f->rm, "a.dds"), own);
    assert_result(rm_register_texture_loaders(f->rm, 200, NULL), RM_ERR_ARGUMENT);
}

static void a_format_tells_its_block_and_its_other_names(void **state)
{
    (void)state;
    rm_texture_format bc7 = rm_texture_format_of(146), rgba = rm_texture_format_of(37),
                      astc = rm_texture_format_of(173);
    assert_true(bc7.block_width == 4 && bc7.block_size == 16 && bc7.srgb && bc7.dxgi_format == 99);
    assert_true(bc7.gl_internal_format == 0x8e8d && bc7.gl_format == 0);
    assert_true(rgba.block_size == 4 && !rgba.srgb && rgba.gl_format == 0x1908 && rgba.gl_type == 0x1401);
    assert_true(astc.block_width == 10 && astc.block_height == 5 && astc.block_depth == 1);
    assert_int_equal(rm_texture_format_of(0).block_size + rm_texture_format_of(UINT32_MAX).block_size, 0);
    assert_int_equal(rm_texture_level_size(NULL, 0), 0);
}

static void loads_survive_lack_of_memory(void **state)
{
    fixture *f = *state;
    rm_texture_desc desc = {.pool = rm_pool_create(f->rm, "gpu", 0)};
    assert_ok(rm_register_texture_loaders(f->rm, rm_register_texture(f->rm), &desc));
    for (size_t kind = 0; kind < COUNT(kinds); kind++) {
        save_sample(f, kinds[kind].name, kinds[kind].write(sample_texture_shape(4), kinds[kind].variant));
        assert_survives_lack_of_memory(f, rm_register_texture(f->rm), kinds[kind].name);
    }
    scratch_write_text(f->folder, "a.ppm", "P6 2 2 255 abcdefghijkl");
    assert_survives_lack_of_memory(f, rm_register_texture(f->rm), "a.ppm");
}

/* ---- Khronos's and others' files ---- */

typedef struct corpus_run {
    rm_manager *rm;
    size_t loaded, basis;
} corpus_run;

static bool load_corpus_file(const rm_entry *entry, void *context)
{
    corpus_run *run = context;
    if (!strstr(entry->name, ".ktx") && !strstr(entry->name, ".dds"))
        return true;
    rm_handle handle = rm_acquire(run->rm, rm_register_texture(run->rm), entry->name);
    if (rm_status(run->rm, handle) == RM_ERR_UNSUPPORTED) {
        assert_failed(run->rm, handle, RM_ERR_UNSUPPORTED, "transcoder");
        run->basis++;
        return true;
    }
    const rm_texture *t = data_of(run->rm, handle);
    for (uint32_t level = 0; level < t->levels; level++)
        assert_int_equal(t->level[level].size, rm_texture_level_size(t, level));
    assert_ok(rm_release(run->rm, handle));
    run->loaded++;
    return true;
}

static void every_file_of_the_corpus_loads_or_needs_a_transcoder(void **state)
{
    fixture *f = *state;
    if (RMI_HAS_PACK + RMI_HAS_ZIP < 2)
        skip_because("Zstandard or zlib is not built in");
    corpus_run run = {f->rm};
    assert_true(rm_mount_dir(f->rm, corpus_path("ktx"), NULL).bits);
    assert_true(rm_mount_dir(f->rm, corpus_path("dds"), NULL).bits);
    assert_ok(rm_list(f->rm, NULL, load_corpus_file, &run));
    print_message("%zu loaded, %zu need a transcoder\n", run.loaded, run.basis);
    assert_true(run.loaded > 1300 && run.basis > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_EACH_MANAGER(every_shape_gives_its_levels_in_one_order_from_every_container),
        WITH_MANAGER(a_file_that_is_cut_short_is_refused),
        WITH_MANAGER(a_false_header_is_refused_before_anything_is_allocated),
        WITH_MANAGER(old_layouts_get_a_swizzle_and_lose_their_padding),
        WITH_MANAGER(a_mapped_pack_gives_the_levels_with_no_copy),
        WITH_MANAGER(a_stream_reads_at_an_offset_without_moving),
        WITH_MANAGER(basis_data_goes_to_the_hosts_transcoder_or_is_named),
        WITH_MANAGER(registering_the_type_makes_no_extension_ambiguous),
        cmocka_unit_test(a_format_tells_its_block_and_its_other_names),
        WITH_MANAGER(loads_survive_lack_of_memory),
        WITH_MANAGER(every_file_of_the_corpus_loads_or_needs_a_transcoder),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
