/* Every kind of zip and pack passes the conformance suite, read from its file and mapped. */
#include "archives.h"
#include "conformance.h"

#include "base/os/file.h"

typedef struct variant {
    const archive_kind *kind;
    bool map;
} variant;

static rm_mount mount_archive(const conformance_files *files, void *user)
{
    const variant *v = user;
    char path[RMI_PATH_SIZE];
    assert_ok(rmi_join_path(path, files->scratch, "archive"));
    if (write_archive(v->kind, path, files->files, files->count) != RM_OK)
        return (rm_mount){0};
    rm_mount_desc desc = *files->desc;
    desc.map = v->map;
    return v->kind->is_pack ? rm_mount_pack(files->rm, path, &desc) : rm_mount_zip(files->rm, path, &desc);
}

int main(void)
{
    int failed = 0;
    for (size_t i = 0; archive_kinds[i / 2].name; i++) {
        variant v = {&archive_kinds[i / 2], i % 2 == 1};
        char name[64];
        snprintf(name, sizeof name, "%s%s", v.kind->name, v.map ? ", mapped" : "");
        failed += run_conformance(&(conformance_source){
            .name = name, .mount = mount_archive, .refuses_case_twins = v.kind->is_pack, .user = &v});
    }
    return failed != 0;
}
