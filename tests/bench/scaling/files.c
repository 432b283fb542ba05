/* Scenarios with many files: in folders, zips and packs, watched, overridden, and in manifests. */
#include "archives.h"
#include "scaling.h"

static void write_files(trial *t)
{
    for (size_t i = 0; i < t->count; i++)
        scratch_write(t->folder, t->files[i].name, t->files[i].data, t->files[i].size);
    begin_step();
}

static void load_all(trial *t)
{
    rm_type text = rm_register_text(t->rm);
    for (size_t i = 0; i < t->count; i++) {
        t->handles[i] = rm_acquire(t->rm, text, t->files[scattered(t, i)].name);
        assert_ok(rm_status(t->rm, t->handles[i]));
    }
}

static void list_and_load(trial *t)
{
    assert_int_equal(count_listed(t->rm, NULL), t->count);
    end_step(t, "list");
    assert_int_equal(count_listed(t->rm, "**/f*7.t?t"), t->count / 10);
    end_step(t, "glob");
    load_all(t);
    end_step(t, "load each");
    for (size_t i = 0; i < t->count / 100; i++) {
        char name[NAME_SIZE + 1];
        (void)snprintf(name, sizeof name, "%sx", t->files[scattered(t, i)].name);
        assert_result(rm_status(t->rm, rm_acquire(t->rm, rm_register_text(t->rm), name)), RM_ERR_NOT_FOUND);
    }
    end_step(t, "miss one in 100");
}

static void in_a_folder(trial *t)
{
    write_files(t);
    must_mount(rm_mount_dir(t->rm, scratch_root(t->folder), NULL));
    list_and_load(t);
    rm_pack_desc desc = {.folder = scratch_root(t->folder), .threads = 1, .allocator = rm_get_allocator(t->rm)};
    assert_ok(rm_pack_build(scratch_path(t->folder, "all.rmpak"), &desc, NULL));
    end_step(t, "pack");
}

static void in_an_archive(trial *t, archive_kind kind)
{
    const char *path = scratch_path(t->folder, "archive");
    assert_ok(write_archive(&kind, path, t->files, t->count));
    begin_step();
    must_mount(rm_mount_path(t->rm, path, NULL));
    end_step(t, "mount");
    list_and_load(t);
    rm_mount mod = must_mount(rm_mount_memory(t->rm, t->files, t->count, NULL));
    await_reloads(t, t->count);
    end_step(t, "override all");
    assert_ok(rm_unmount(t->rm, mod));
    await_reloads(t, 2 * t->count);
    end_step(t, "take the override away");
}

static void in_a_zip(trial *t)
{
    in_an_archive(t, (archive_kind){.method = ZIP_STORED});
}

static void in_a_pack(trial *t)
{
    in_an_archive(t, (archive_kind){.is_pack = true, .codec = RM_CODEC_LZ4});
}

static void watch(trial *t, bool poll)
{
    write_files(t);
    must_mount(rm_mount_dir(t->rm, scratch_root(t->folder), &(rm_mount_desc){.watch = true, .poll = poll}));
    load_all(t);
    end_step(t, "load each");
    scratch_write_text(t->folder, t->files[0].name, "new");
    await_reloads(t, 1);
    end_step(t, "change one");
    for (size_t i = 0; i < t->count; i++)
        scratch_write_text(t->folder, t->files[i].name, "newer");
    begin_step();
    await_reloads(t, 1 + t->count);
    end_step(t, "change all");
}

static void watched(trial *t)
{
    watch(t, false);
}

static void polled(trial *t)
{
    watch(t, true);
}

/* ---- XML ---- */

/* Mounts "all.xml", which has an element for each file. The caller frees it once it has been read. */
static byte_buffer mount_xml(trial *t, const char *list, bool as_choices)
{
    byte_buffer xml = {0};
    char line[256];
    buffer_append(&xml, line, (size_t)snprintf(line, sizeof line, "<Resource name='all'><%s>", list));
    for (size_t i = 0; i < t->count; i++) {
        const char *name = t->files[scattered(t, i)].name;
        const char *format = as_choices ? "<Prefer virtual='%s' type='text'><File src='%s'/></Prefer>"
                                        : "<File id='%s' type='text' src='%s'/>";
        buffer_append(&xml, line, (size_t)snprintf(line, sizeof line, format, name, name));
    }
    buffer_append(&xml, line, (size_t)snprintf(line, sizeof line, "</%s></Resource>", list));
    must_mount(rm_mount_memory(t->rm, t->files, t->count, NULL));
    must_mount(rm_mount_memory(t->rm, &(rm_memory_file){"all.xml", xml.bytes, xml.size}, 1, NULL));
    assert_true(rm_register_text(t->rm));
    begin_step();
    return xml;
}

static bool count_need(const rm_need *need, void *count)
{
    *(size_t *)count += need->result == RM_OK;
    return true;
}

static void in_a_manifest(trial *t)
{
    byte_buffer xml = mount_xml(t, "Files", false);
    const rm_manifest *manifest = rm_get(t->rm, rm_acquire(t->rm, rm_register_manifest(t->rm), "all.xml"));
    assert_non_null(manifest);
    end_step(t, "load");
    for (size_t i = 0; i < t->count; i++)
        assert_non_null(rm_manifest_find(manifest, t->files[i].name));
    end_step(t, "find each");
    size_t needs = 0;
    assert_ok(rm_list_needs(t->rm, "all.xml", count_need, &needs));
    assert_int_equal(needs, t->count + 1);
    end_step(t, "list its needs");
    assert_ok(rm_package(t->rm, "all.xml", scratch_path(t->folder, "all.rmpak")));
    end_step(t, "package");
    free(xml.bytes);
}

static void in_a_moviepack(trial *t)
{
    byte_buffer xml = mount_xml(t, "Moviepack", true);
    assert_ok(rm_apply_moviepack(t->rm, "all.xml"));
    end_step(t, "apply");
    for (size_t i = 0; i < t->count; i++) {
        char name[NAME_SIZE + 8];
        (void)snprintf(name, sizeof name, "virtual/%s", t->files[i].name);
        assert_ok(rm_status(t->rm, rm_acquire(t->rm, rm_register_text(t->rm), name)));
    }
    end_step(t, "load each virtual");

    rm_preference *choices = calloc(t->count, sizeof *choices);
    assert_non_null(choices);
    for (size_t i = 0; i < t->count; i++)
        choices[i] = (rm_preference){"text", t->files[scattered(t, i)].name, t->files[i].name};
    assert_ok(rm_set_preferences(t->rm, RM_PREFER_PLAYER, choices, t->count));
    await_reloads(t, t->count / 2);
    end_step(t, "choose anew");
    free(choices);
    free(xml.bytes);
}

const scenario file_scenarios[] = {
    {"folders", in_a_folder},
    {"flat-folder", in_a_folder, .flat = true},
    {"zip", in_a_zip},
    {"flat-zip", in_a_zip, .flat = true},
    {"pack", in_a_pack},
    {"watched", watched},
    {"polled", polled},
    {"manifest", in_a_manifest},
    {"moviepack", in_a_moviepack},
    {0},
};
