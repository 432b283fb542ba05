/* Takes the place of libFuzzer in an ordinary build: it gives the target each input of its corpus once. */
#include "fuzz.h"

#include <dirent.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

int LLVMFuzzerInitialize(int *argc, char ***argv);

static bool replay(const char *path)
{
    struct stat info;
    FUZZ_CHECK(stat(path, &info) == 0);
    if (!S_ISREG(info.st_mode))
        return false;
    size_t size = (size_t)info.st_size;
    uint8_t *data = malloc(size ? size : 1); /* no larger, so that ASan sees a read past the end */
    FILE *file = fopen(path, "rb");
    FUZZ_CHECK(data && file && fread(data, 1, size, file) == size);
    fclose(file);
    LLVMFuzzerTestOneInput(data, size);
    free(data);
    return true;
}

static size_t replay_folder(const char *folder)
{
    DIR *entries = opendir(folder);
    FUZZ_CHECK(entries);
    size_t count = 0;
    for (const struct dirent *entry; (entry = readdir(entries)) != NULL;) {
        char path[4096];
        snprintf(path, sizeof path, "%s/%s", folder, entry->d_name);
        if (entry->d_name[0] == '.')
            continue;
        fprintf(stderr, "%s\n", path);
        count += replay(path) ? 1 : replay_folder(path);
    }
    closedir(entries);
    return count;
}

int main(int argc, char **argv)
{
    LLVMFuzzerInitialize(&argc, &argv);
    FUZZ_CHECK(replay_folder(FUZZ_CORPUS) > 0);
    return 0;
}
