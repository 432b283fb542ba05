/* Faults, full disks and kills in the calls that write to a mount. replacing.h says what must hold. */
#include "replacing.h"

static void write_old_save(stage *s)
{
    scratch_write_text(s->disk, "out/Slots/One", "the old save");
}

static void mount_saves(stage *s)
{
    open_manager(s, NULL);
    assert_int_not_equal(rm_mount_dir(s->rm, "out", &(rm_mount_desc){.writable = true}).bits, 0);
}

static rm_result replace_save(stage *s)
{
    return rm_write_file(s->rm, "slots/one", "the new save", 12);
}

static void a_save_is_replaced(stage *s)
{
    mount_saves(s);
    assert_old_or_new(s, (replacement){replace_save, .undoes = true});
}

/* Larger than the buffer, and with a header that is filled in last. Only the close is checked. */
static rm_result stream_save(stage *s)
{
    static const char block[10000] = "block";
    rm_stream *stream = rm_stream_create(s->rm, "slots/new/two", RM_WRITE_REPLACE);
    if (!stream)
        return rm_last_result();
    for (int i = 0; i < 3; i++)
        (void)rm_stream_write(stream, block, sizeof block);
    (void)rm_stream_seek(stream, 0);
    (void)rm_stream_write(stream, "head", 4);
    return rm_stream_close(stream);
}

static void a_new_save_is_streamed(stage *s)
{
    mount_saves(s);
    assert_old_or_new(s, (replacement){stream_save, .undoes = true});
}

static bool take_child(const char *child, const rm_file_stat *stat, void *names)
{
    (void)stat;
    return add_name(names, child);
}

static rm_result list_slots(stage *s, name_list *names)
{
    *names = (name_list){0};
    return rm_list_folder(s->rm, "slots", take_child, names);
}

static void files_are_looked_at_renamed_and_removed(stage *s)
{
    scratch_write_text(s->disk, "out/Slots/Two", "two");
    mount_saves(s);
    let_faults_in(s);
    rm_file_stat stat;
    STEP(s, rm_stat(s->rm, "slots/two", &stat));
    assert_int_equal(stat.size, 3);
    AFTER_EACH_FAILURE(s, rm_rename_file(s->rm, "slots/two", "slots/three"))
    assert_true(scratch_exists(s->disk, "out/Slots/Two"));
    STEP(s, rm_make_folder(s->rm, "slots/more"));
    name_list names;
    STEP(s, list_slots(s, &names));
    assert_string_equal(names.chars, "more One three ");
    char *data = NULL;
    MAKE(s, data = rm_read_file(s->rm, "slots/three", NULL));
    assert_string_equal(data, "two");
    rm_free_file(s->rm, data);
    AFTER_EACH_FAILURE(s, rm_remove_file(s->rm, "slots/three"))
    assert_true(scratch_exists(s->disk, "out/Slots/three"));
    STEP(s, rm_remove_file(s->rm, "slots/more"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WRITING_CHAPTER(write_old_save, a_save_is_replaced),
        WRITING_CHAPTER(write_old_save, a_new_save_is_streamed),
        CHAPTER(write_old_save, files_are_looked_at_renamed_and_removed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
