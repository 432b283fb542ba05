/* Files and folders of the operating system. Paths are UTF-8. A failure sets the last error, which names the path:
 * RM_ERR_NOT_FOUND where there is no such file, else mostly RM_ERR_IO. */
#ifndef RMI_BASE_FILE_H
#define RMI_BASE_FILE_H

#include <resmgr/basics.h>

#include <stdio.h>

#define RMI_PATH_SIZE 4096       /* the NUL included */
#define RMI_OWN_FOLDER ".resmgr" /* in a folder that is installed into: the record, the lock, files on their way in */
#define RMI_MAP_ALIGN 65536      /* what Windows asks for, and a multiple of every page size */

typedef enum rmi_file_kind { RMI_FILE_REGULAR = 1, RMI_FILE_FOLDER, RMI_FILE_LINK, RMI_FILE_SPECIAL } rmi_file_kind;

typedef struct rmi_file_status {
    rmi_file_kind kind;
    uint64_t size;
    int64_t modified_ns; /* since 1970 */
    uint64_t identity;   /* of device and inode: equal for two paths to one file */
    uint64_t stamp;      /* of identity, size and times: changes when the file is written or replaced */
} rmi_file_status;

typedef struct rmi_file {
    intptr_t native;
} rmi_file;

rm_result rmi_path_status(const char *path, bool follow_links, rmi_file_status *status);
/* Whether a symbolic link dangles, loops, or leads where this user has no access. It sets no error. */
bool rmi_link_is_dead(const char *path);
/* The absolute path, with every link resolved and '/' between its parts. */
rm_result rmi_real_path(const char *path, char out[RMI_PATH_SIZE]);
/* Whether some program has a file open for writing. Only Windows can tell; elsewhere it is false. Asking locks writers
 * out for an instant, so ask only about a file that has been quiet for a while. */
bool rmi_file_has_writer(const char *path);
/* Makes a path absolute, so that it survives a change of the working folder. Its own links are not resolved. */
rm_result rmi_absolute_path(const char *path, char out[RMI_PATH_SIZE]);
/* folder + '/' + name. RM_ERR_LIMIT if that doesn't fit. */
rm_result rmi_join_path(char out[RMI_PATH_SIZE], const char *folder, const char *name);

/* Opens a regular file to read. Anything else, such as a FIFO or a device, is refused without being opened. */
rm_result rmi_file_open(const char *path, rmi_file *file, rmi_file_status *status);
/* The same for a file that the host has open. Its descriptor stays open, and reads leave its position alone. name is
 * only for messages. */
rm_result rmi_file_duplicate(int descriptor, const char *name, rmi_file *file, rmi_file_status *status);
/* Reads exactly size bytes; a file that ends sooner is RM_ERR_IO. Threads may share a file. The message has no path. */
rm_result rmi_file_read(rmi_file file, uint64_t offset, void *buffer, size_t size);
void rmi_file_close(rmi_file file);
/* Maps size bytes, read-only, from a multiple of RMI_MAP_ALIGN on. The mapping outlives the file's closing. */
rm_result rmi_file_map(rmi_file file, uint64_t offset, size_t size, const void **data);
void rmi_file_unmap(const void *data, size_t size);
/* A whole file, followed by a NUL, for the caller to free with *size + 1. More than limit bytes is RM_ERR_LIMIT. */
rm_result rmi_read_whole_file(const rm_allocator *allocator, const char *path, uint64_t limit, char **data,
                              size_t *size);

/* Visits a folder's entries, without "." and "..", until visit returns false. Links are not followed. */
rm_result rmi_list_folder(const char *path, bool (*visit)(const char *name, rmi_file_kind kind, void *context),
                          void *context);

/* The same listing one entry at a time, for a walk that is spread over several frames. */
typedef struct rmi_folder_reader {
    void *native;
    rmi_file_kind kind; /* this and name are the entry that was read last */
    char name[1024];
    const char *path; /* borrowed, for messages */
#if defined(_WIN32)
    uint64_t batch[512];  /* entries, as the system gave them */
    size_t next_in_batch; /* a byte offset; the batch's size once it is used up */
#endif
} rmi_folder_reader;

/* If it succeeds, rmi_folder_reader_close must follow. */
rm_result rmi_folder_reader_open(rmi_folder_reader *reader, const char *path);
/* False at the end of the folder, with *result RM_OK, or after an error. */
bool rmi_folder_reader_next(rmi_folder_reader *reader, rm_result *result);
void rmi_folder_reader_close(rmi_folder_reader *reader);

/* Makes a folder and those above it. One that is there is fine. */
rm_result rmi_make_folders(const char *path);
/* The same for the folder that a file is to be in. The path has '/' between its parts. */
rm_result rmi_make_folders_above(const char *path);
/* rmi_make_folders that also flushes each new folder's entry to the disk. */
rm_result rmi_make_folders_durably(const char *path);
rm_result rmi_remove_file(const char *path);
rm_result rmi_remove_empty_folder(const char *path);
/* Replaces `to` in one step. */
rm_result rmi_rename_file(const char *from, const char *to);
/* Waits until the folder's entries are on the disk, so that a power cut cannot undo a rename or a removal in it. */
rm_result rmi_flush_folder(const char *path);
/* The path that a write to `path` reaches: if that is a symbolic link, its target, which need not exist. */
rm_result rmi_follow_link(const char *path, char out[RMI_PATH_SIZE]);

/* Opens a file that is written bit by bit, such as a log: at its end, or emptied. The caller closes it with fclose. */
rm_result rmi_open_for_writing(const char *path, bool append, FILE **stream);

/* Opens a regular file to add to, creating it if need be. A symbolic link at the path is refused. */
rm_result rmi_file_open_to_append(const char *path, rmi_file *file, uint64_t *size);
/* Adds at the file's end, wherever other writers have moved that. path is only for messages. */
rm_result rmi_file_append(rmi_file file, const char *path, const void *data, size_t size);

/* An atomic, durable write. The data goes to a temporary file, which the commit flushes and renames, and then the
 * folder is flushed. The temporary files of killed writers are removed by the next output to the same path. */
typedef struct rmi_output {
    rmi_file file;
    char path[RMI_PATH_SIZE];
    char temporary[RMI_PATH_SIZE];
    /* These two may be set after opening. */
    bool expendable;         /* flush nothing, so that a power cut may damage the file */
    bool flush_folder_later; /* flush only the file; the caller calls rmi_flush_folder once for many files */
} rmi_output;

/* A symbolic link at the path is replaced, not followed, so this is the one for paths made from the names of content.
 * If it succeeds, commit or abandon must follow. */
rm_result rmi_output_open(rmi_output *output, const char *path);
/* For a path that the user chose, such as a save: a symbolic link stays, and its target is written. */
rm_result rmi_output_open_target(rmi_output *output, const char *path);
rm_result rmi_output_write(rmi_output *output, uint64_t offset, const void *data, size_t size);
/* If it fails, the temporary file is gone and the old file is whole. */
rm_result rmi_output_commit(rmi_output *output);
/* The commit of a file that the caller has flushed. If the folder then cannot be flushed, it puts the old file back and
 * fails. Only where that is impossible too does the new file stay, with RM_OK. */
rm_result rmi_output_commit_or_undo(rmi_output *output);
/* It keeps the last error. */
void rmi_output_abandon(rmi_output *output);
/* Removes the temporary files of killed writers from a folder, and tells whether nothing else is in it. */
rm_result rmi_clear_abandoned_outputs(const char *folder, bool *empty);
/* Commits if the writing's result is RM_OK; else abandons, and returns that result. */
rm_result rmi_output_finish(rmi_output *output, rm_result result);
/* Whether an entry of a folder is the library's own: an output's temporary file, or RMI_OWN_FOLDER. */
bool rmi_is_own_entry(const char *name);
/* Whether a name is one that macOS or Windows adds to folders and archives by itself. */
bool rmi_is_os_metadata_file(const char *name);
/* rmi_output_open_target, write and commit, for data that is all in memory. */
rm_result rmi_write_whole_file(const char *path, const void *data, size_t size);

/* Opens a file to read and write, creating it if need be, and locks it until it is closed or the process dies.
 * RM_ERR_EXISTS while another has it locked. It can be renamed or removed meanwhile. */
rm_result rmi_file_claim(const char *path, rmi_file *file, uint64_t *size);
/* For a claimed file. path is only for messages. */
rm_result rmi_file_write(rmi_file file, const char *path, uint64_t offset, const void *data, size_t size);
rm_result rmi_file_empty(rmi_file file, const char *path);
rm_result rmi_file_flush(rmi_file file, const char *path);
/* Sets the time of modification to now, or to earliest_ns if that is later. */
rm_result rmi_touch_file(const char *path, int64_t earliest_ns);

#endif
