/* Reloads: asked for, caused by mounts, and found by the watcher. */
#include "check.h"

#include "base/os/notify.h"

#if defined(_WIN32) || defined(__linux__)
#define HAS_NOTICES true
#else
#define HAS_NOTICES false
#endif

static FILE *start_writing(stage *s, const char *name, const char *text)
{
    FILE *stream;
    CHECK_OK(rmi_open_for_writing(path_of(s, name), false, &stream));
    CHECK(fputs(text, stream) >= 0 && fflush(stream) == 0);
    return stream;
}

static void write_in_place(stage *s, const char *name, const char *text)
{
    CHECK(fclose(start_writing(s, name, text)) == 0);
}

/* Without NTFS, Windows replaces no file while the watcher is looking at it, and deletes it only afterwards. */
static void replace(stage *s, const char *name, const char *text)
{
    UPDATE_UNTIL(s, rmi_write_whole_file(path_of(s, name), text, strlen(text)) == RM_OK);
}

static void delete_file(stage *s, const char *name)
{
    rmi_file_status status;
    CHECK_OK(rmi_remove_file(path_of(s, name)));
    UPDATE_UNTIL(s, rmi_path_status(s->path, false, &status) == RM_ERR_NOT_FOUND);
}

static void move(stage *s, const char *from, const char *to)
{
    char old[RMI_PATH_SIZE];
    CHECK_OK(rmi_join_path(old, s->folder, from));
    CHECK_OK(rmi_rename_file(old, path_of(s, to)));
}

static void a_reload_and_a_mod_change_the_data_of_one_handle(stage *s)
{
    put_text(s, "a.txt", "first");
    put_text(s, "mod/A.TXT", "modded");
    mount_folder(s, (rm_mount_desc){0});
    rm_handle handle = rm_acquire(s->rm, s->text, "a.txt");
    put_text(s, "a.txt", "second");
    CHECK(reads(s, handle, "first"));
    CHECK_OK(rm_reload(s->rm, handle));
    UPDATE_UNTIL(s, reads(s, handle, "second"));
    rm_mount mod = rm_mount_dir(s->rm, path_of(s, "mod"), NULL);
    UPDATE_UNTIL(s, reads(s, handle, "modded"));
    CHECK_OK(rm_unmount(s->rm, mod));
    UPDATE_UNTIL(s, reads(s, handle, "second"));
    CHECK_OK(rm_release(s->rm, handle));
}

static void save_in_every_way(stage *s, rm_mount_desc desc)
{
    const char *name = "Größe/深い/🎮.txt";
    put_text(s, name, "first");
    mount_folder(s, desc);
    CHECK(rmi_atomic_load_acquire(&s->warnings) == 0); /* such as of having to poll */
    rm_handle handle = rm_acquire(s->rm, s->text, name);
    write_in_place(s, name, "in place");
    UPDATE_UNTIL(s, reads(s, handle, "in place"));
    replace(s, name, "by renaming");
    UPDATE_UNTIL(s, reads(s, handle, "by renaming"));
    delete_file(s, name);
    write_in_place(s, name, "deleted and made");
    UPDATE_UNTIL(s, reads(s, handle, "deleted and made"));

    put_text(s, "next/深い/🎮.txt", "another folder");
    move(s, "Größe", "old");
    move(s, "next", "Größe");
    UPDATE_UNTIL(s, reads(s, handle, "another folder"));
    CHECK_OK(rm_release(s->rm, handle));

    handle = rm_acquire(s->rm, s->text, "new/later.txt");
    CHECK(rm_status(s->rm, handle) == RM_ERR_NOT_FOUND);
    put_text(s, "New/Later.txt", "mended");
    UPDATE_UNTIL(s, reads(s, handle, "mended"));
    CHECK_OK(rm_release(s->rm, handle));
}

static void the_watcher_follows_every_way_of_saving(stage *s)
{
    save_in_every_way(s, (rm_mount_desc){.watch = true});
}

static void so_does_polling(stage *s)
{
    save_in_every_way(s, (rm_mount_desc){.poll = true});
}

static void the_watcher_follows_a_root_that_is_swapped(stage *s)
{
    put_text(s, "root/a.txt", "first");
    CHECK(rm_mount_dir(s->rm, path_of(s, "root"), &(rm_mount_desc){.watch = true}).bits);
    rm_handle handle = rm_acquire(s->rm, s->text, "a.txt");
    put_text(s, "next/a.txt", "swapped");
    move(s, "root", "old");
    move(s, "next", "root");
    UPDATE_UNTIL(s, reads(s, handle, "swapped"));
    write_in_place(s, "root/a.txt", "and changed");
    UPDATE_UNTIL(s, reads(s, handle, "and changed"));
    CHECK_OK(rm_release(s->rm, handle));
}

/* The other file's reloads show that the watcher has had its chance. */
static void a_file_is_not_reloaded_while_its_writer_has_it_open(stage *s)
{
    put_text(s, "slow.txt", "old");
    put_text(s, "other.txt", "0");
    mount_folder(s, (rm_mount_desc){.watch = true});
    rm_handle slow = rm_acquire(s->rm, s->text, "slow.txt"), other = rm_acquire(s->rm, s->text, "other.txt");
    uint64_t opened_at = rmi_now_us();
    FILE *stream = start_writing(s, "slow.txt", "half");
    for (char round[] = "1"; round[0] < '3'; round[0]++) {
        replace(s, "other.txt", round);
        UPDATE_UNTIL(s, reads(s, other, round));
    }
    CHECK(reads(s, slow, "old") || rmi_now_us() - opened_at > 5000000); /* after which the watcher stops waiting */
    CHECK(fputs(" and the rest", stream) >= 0 && fclose(stream) == 0);
    UPDATE_UNTIL(s, reads(s, slow, "half and the rest"));
    CHECK(rm_release(s->rm, slow) == RM_OK && rm_release(s->rm, other) == RM_OK);
}

typedef struct listener {
    stage *stage;
    rmi_notify *notify;
    rm_allocator allocator;
    bool heard;
} listener;

static void start_listening(void *argument)
{
    listener *l = argument;
    l->notify = rmi_notify_open(&l->allocator, l->stage->folder, RMI_NOTIFY_ALL);
    CHECK(l->notify);
    rmi_notify_cover(l->notify, "");
}

static void hear(rmi_notice notice, const char *name, void *context)
{
    (void)notice;
    ((listener *)context)->heard |= name && strcmp(name, "☃.txt") == 0;
}

/* The watcher would hide a failure here by polling. */
static void notices_name_the_file_after_the_thread_that_asked_has_ended(stage *s)
{
    listener l = {.stage = s, .allocator = rm_get_allocator(s->rm)};
    rmi_thread thread;
    CHECK_OK(rmi_thread_start(&thread, "mounter", start_listening, &l));
    rmi_thread_join(&thread);
    write_in_place(s, "☃.txt", "snow");
    bool more;
    UPDATE_UNTIL(s, rmi_notify_read(l.notify, hear, &l, &more) != RM_OK || l.heard);
    CHECK(l.heard);
    rmi_notify_close(l.notify);
}

const check reload_checks[] = {
    CHECK_THAT(a_reload_and_a_mod_change_the_data_of_one_handle),
    CHECK_THAT(the_watcher_follows_every_way_of_saving),
    CHECK_THAT(so_does_polling),
    CHECK_THAT(the_watcher_follows_a_root_that_is_swapped),
    CHECK_IF(HAS_NOTICES, a_file_is_not_reloaded_while_its_writer_has_it_open),
    CHECK_IF(HAS_NOTICES, notices_name_the_file_after_the_thread_that_asked_has_ended),
    {0},
};
