/* Open files, as streams.
 *
 * A file from PHYSFS_openWrite is a stream that replaces the old file when it is closed, so a crash can't tear it.
 * PHYSFS_flush promises that others can read what was written, so it closes that stream early. A later write opens
 * another: one that appends, or, after a seek, one that starts with a copy of the file. */
#include "shim.h"

#include <string.h>

typedef struct open_file {
    PHYSFS_File handle; /* first, so that the program's pointer is ours */
    struct open_file *next;
    rm_stream *stream; /* NULL only for a written file that has been flushed */
    path_entry *entry; /* that it is read from */
    bool is_archive;   /* it has been mounted, and closes when it is unmounted */

    /* For a file that is written. */
    char *name;
    rm_write_mode mode; /* of the stream */
    rm_result failure;  /* that has lost data; the file then can't be closed */
    uint64_t position, length;
} open_file;

/* The caller holds the lock. */
static PHYSFS_File *add_file(open_file contents)
{
    open_file *file = allocate(sizeof *file);
    if (!file) {
        rm_stream_discard(contents.stream);
        release(contents.name);
        return NULL;
    }
    *file = contents;
    file->handle.opaque = file;
    file->next = shim.files;
    shim.files = file;
    if (file->entry)
        file->entry->open_files++;
    shim.files_being_written += file->name != NULL;
    return &file->handle;
}

/* ---- Reading ---- */

PHYSFS_File *PHYSFS_openRead(const char *name)
{
    name = check_name(name);
    if (!name)
        return NULL;
    pthread_mutex_lock(&shim.lock); /* so that its entry is not unmounted before it counts there */
    rm_file_stat stat = {0};
    rm_stream *stream = rm_stream_open(shim.reader, name);
    rm_result result = stream ? rm_stream_stat(stream, &stat) : rm_last_result();
    if (!stream && rm_stat(shim.reader, name, &stat) == RM_OK && stat.is_folder)
        fail(PHYSFS_ERR_NOT_A_FILE);
    else if (!stream)
        fail_with(result);
    PHYSFS_File *file = stream ? add_file((open_file){.stream = stream, .entry = entry_of(stat.mount)}) : NULL;
    pthread_mutex_unlock(&shim.lock);
    return file;
}

PHYSFS_sint64 PHYSFS_readBytes(PHYSFS_File *handle, void *buffer, PHYSFS_uint64 size)
{
    open_file *file = (open_file *)handle;
    if (file->name || size > PTRDIFF_MAX)
        return fail(file->name ? PHYSFS_ERR_OPEN_FOR_WRITING : PHYSFS_ERR_INVALID_ARGUMENT) - 1;
    size_t got;
    rm_result result = rm_stream_read(file->stream, buffer, (size_t)size, &got);
    return result == RM_OK ? (PHYSFS_sint64)got : fail_with(result) - 1;
}

PHYSFS_sint64 PHYSFS_read(PHYSFS_File *handle, void *buffer, PHYSFS_uint32 size, PHYSFS_uint32 count)
{
    PHYSFS_sint64 bytes = PHYSFS_readBytes(handle, buffer, (PHYSFS_uint64)size * count);
    return bytes <= 0 ? bytes : bytes / size;
}

/* ---- Writing ---- */

/* libresmgr would make the missing folders, and PhysicsFS fails instead. */
static bool has_folder(const char *name)
{
    char folder[RM_MAX_NAME + 1];
    rm_result result = rm_normalize_name(name, folder);
    char *slash = result == RM_OK ? strrchr(folder, '/') : NULL;
    if (slash) {
        rm_file_stat stat;
        *slash = '\0';
        result = rm_stat(shim.writer, folder, &stat);
    }
    return result == RM_OK || fail_with(result);
}

static PHYSFS_File *create(const char *name, rm_write_mode mode)
{
    rm_file_stat old = {0};
    if (rm_stat(shim.writer, name, &old) == RM_OK && old.is_folder) {
        fail(PHYSFS_ERR_NOT_A_FILE);
        return NULL;
    }
    open_file file = {.mode = mode};
    file.position = file.length = mode == RM_WRITE_APPEND ? old.size : 0;
    file.name = has_folder(name) ? join(name, "") : NULL;
    if (!file.name)
        return NULL;
    file.stream = rm_stream_create(shim.writer, name, mode);
    if (file.stream)
        return add_file(file);
    fail_with(rm_last_result());
    release(file.name);
    return NULL;
}

static PHYSFS_File *open_to_write(const char *name, rm_write_mode mode)
{
    if (!is_ready())
        return NULL;
    pthread_mutex_lock(&shim.lock); /* so that the write folder stays the same */
    name = check_name_to_write(name);
    PHYSFS_File *file = name ? create(name, mode) : NULL;
    pthread_mutex_unlock(&shim.lock);
    return file;
}

PHYSFS_File *PHYSFS_openWrite(const char *name)
{
    return open_to_write(name, RM_WRITE_REPLACE);
}

PHYSFS_File *PHYSFS_openAppend(const char *name)
{
    return open_to_write(name, RM_WRITE_APPEND);
}

static rm_result commit(open_file *file)
{
    if (file->failure == RM_OK)
        file->failure = rm_stream_close(file->stream);
    else
        rm_stream_discard(file->stream);
    file->stream = NULL;
    return file->failure;
}

static rm_result copy_old_contents(const open_file *file)
{
    rm_stream *old = rm_stream_open(shim.writer, file->name);
    rm_result result = old ? RM_OK : rm_last_result();
    char piece[16384];
    for (size_t got = sizeof piece; result == RM_OK && got == sizeof piece;) {
        result = rm_stream_read(old, piece, sizeof piece, &got);
        if (result == RM_OK)
            result = rm_stream_write(file->stream, piece, got);
    }
    rm_stream_close(old);
    return result;
}

/* Gets a stream whose next write lands at the file's position. */
static rm_result prepare_to_write(open_file *file)
{
    bool at_end = file->position == file->length;
    if (file->stream && file->mode == RM_WRITE_APPEND && !at_end && commit(file) != RM_OK)
        return file->failure;
    if (!file->stream) {
        file->mode = at_end ? RM_WRITE_APPEND : RM_WRITE_REPLACE;
        file->stream = rm_stream_create(shim.writer, file->name, file->mode);
        rm_result result = !file->stream ? rm_last_result() : at_end ? RM_OK : copy_old_contents(file);
        if (result != RM_OK)
            return result;
    }
    bool is_there = file->mode == RM_WRITE_APPEND || rm_stream_tell(file->stream) == file->position;
    return is_there ? RM_OK : rm_stream_seek(file->stream, file->position);
}

PHYSFS_sint64 PHYSFS_writeBytes(PHYSFS_File *handle, const void *data, PHYSFS_uint64 size)
{
    open_file *file = (open_file *)handle;
    if (!file->name || size > PTRDIFF_MAX)
        return fail(file->name ? PHYSFS_ERR_INVALID_ARGUMENT : PHYSFS_ERR_OPEN_FOR_READING) - 1;
    if (size == 0)
        return 0;
    if (file->failure == RM_OK)
        file->failure = prepare_to_write(file);
    if (file->failure == RM_OK)
        file->failure = rm_stream_write(file->stream, data, (size_t)size);
    if (file->failure != RM_OK)
        return fail_with(file->failure) - 1;
    file->position += size;
    if (file->position > file->length)
        file->length = file->position;
    return (PHYSFS_sint64)size;
}

PHYSFS_sint64 PHYSFS_write(PHYSFS_File *handle, const void *data, PHYSFS_uint32 size, PHYSFS_uint32 count)
{
    PHYSFS_sint64 bytes = PHYSFS_writeBytes(handle, data, (PHYSFS_uint64)size * count);
    return bytes <= 0 ? bytes : bytes / size;
}

int PHYSFS_flush(PHYSFS_File *handle)
{
    open_file *file = (open_file *)handle;
    if (file->name && file->stream && file->failure == RM_OK)
        file->failure = file->mode == RM_WRITE_APPEND ? rm_stream_flush(file->stream) : commit(file);
    return file->failure == RM_OK || fail_with(file->failure);
}

/* ---- Both ---- */

PHYSFS_sint64 PHYSFS_fileLength(PHYSFS_File *handle)
{
    open_file *file = (open_file *)handle;
    return (PHYSFS_sint64)(file->name ? file->length : rm_stream_size(file->stream));
}

PHYSFS_sint64 PHYSFS_tell(PHYSFS_File *handle)
{
    open_file *file = (open_file *)handle;
    return (PHYSFS_sint64)(file->name ? file->position : rm_stream_tell(file->stream));
}

int PHYSFS_eof(PHYSFS_File *handle)
{
    return !((open_file *)handle)->name && PHYSFS_tell(handle) >= PHYSFS_fileLength(handle);
}

int PHYSFS_seek(PHYSFS_File *handle, PHYSFS_uint64 position)
{
    open_file *file = (open_file *)handle;
    if (position > (PHYSFS_uint64)PHYSFS_fileLength(handle))
        return fail(PHYSFS_ERR_PAST_EOF);
    file->position = position;
    rm_result result = file->name ? RM_OK : rm_stream_seek(file->stream, position);
    return result == RM_OK || fail_with(result);
}

/* Every stream has a buffer already. */
int PHYSFS_setBuffer(PHYSFS_File *handle, PHYSFS_uint64 size)
{
    (void)handle, (void)size;
    return 1;
}

/* ---- Closing ---- */

static void remove_file(open_file **link)
{
    open_file *file = *link;
    *link = file->next;
    if (file->entry)
        file->entry->open_files--;
    shim.files_being_written -= file->name != NULL;
    release(file->name);
    release(file);
}

static open_file **link_to(const PHYSFS_File *handle)
{
    open_file **link = &shim.files;
    while (*link && &(*link)->handle != handle)
        link = &(*link)->next;
    return link;
}

int PHYSFS_close(PHYSFS_File *handle)
{
    if (!is_ready())
        return 0;
    pthread_mutex_lock(&shim.lock);
    open_file *file = *link_to(handle);
    pthread_mutex_unlock(&shim.lock);
    if (!file)
        return fail(PHYSFS_ERR_INVALID_ARGUMENT);
    if (commit(file) != RM_OK) /* without the lock, since it waits for the disk */
        return fail_with(file->failure);
    pthread_mutex_lock(&shim.lock);
    open_file **link = link_to(handle);
    if (*link)
        remove_file(link);
    pthread_mutex_unlock(&shim.lock);
    return 1;
}

bool close_all_files(void)
{
    bool all_saved = true;
    for (open_file **link = &shim.files; *link;) {
        if ((*link)->is_archive) {
            link = &(*link)->next;
            continue;
        }
        if (commit(*link) != RM_OK)
            all_saved = fail_with((*link)->failure);
        remove_file(link);
    }
    return all_saved;
}

/* With PhysicsFS, what a program has written is in the file even if it exits without closing that. */
__attribute__((destructor)) static void flush_at_exit(void)
{
    if (!shim.reader)
        return;
    pthread_mutex_lock(&shim.lock);
    for (open_file *file = shim.files; file; file = file->next)
        PHYSFS_flush(&file->handle);
    pthread_mutex_unlock(&shim.lock);
}

/* ---- A file as an archive ---- */

static rm_result read_archive(uint64_t offset, void *buffer, size_t size, void *user)
{
    const open_file *file = user;
    size_t got;
    rm_result result = rm_stream_seek(file->stream, offset);
    return result == RM_OK ? rm_stream_read(file->stream, buffer, size, &got) : result;
}

static void close_archive(void *file)
{
    PHYSFS_close(file);
}

int PHYSFS_mountHandle(PHYSFS_File *handle, const char *name, const char *point, int append)
{
    open_file *file = (open_file *)handle;
    if (!file || file->name)
        return fail(file ? PHYSFS_ERR_OPEN_FOR_WRITING : PHYSFS_ERR_INVALID_ARGUMENT);
    if (name && PHYSFS_getMountPoint(name)) /* mounting a name again succeeds, and does nothing */
        return 1;
    rm_archive_reader reader = {.label = name,
                                .size = rm_stream_size(file->stream),
                                .read = read_archive,
                                .close = close_archive,
                                .user = file};
    file->is_archive = mount_reader(reader, point, append);
    return file->is_archive;
}
