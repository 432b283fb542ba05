/* An indexed repository behaves like every other source. */
#include "conformance.h"
#include "web_server.h"

#include "base/os/file.h"

typedef struct servers {
    web_server *started[8];
    size_t count;
} servers;

static rm_mount mount_repository(const conformance_files *files, void *user)
{
    servers *list = user;
    char site[RMI_PATH_SIZE], cache[RMI_PATH_SIZE];
    assert_ok(rmi_join_path(site, files->scratch, "site"));
    assert_ok(rmi_join_path(cache, files->scratch, "cache"));
    if (rm_publish(files->folder, site, &(rm_publish_desc){.dot_files = true}) != RM_OK)
        return (rm_mount){0};
    assert_true(list->count < sizeof list->started / sizeof list->started[0]);
    web_server *server = list->started[list->count++] = web_server_start(site);
    rm_repository_desc desc = {web_server_url(server), cache, .mount = *files->desc, .proxy = ""};
    rm_mount mount = rm_mount_repository(files->rm, &desc);
    if (mount.bits)
        assert_ok(rm_refresh_repository(files->rm, mount, RM_FOREVER));
    return mount;
}

static void stop_servers(void *user)
{
    servers *list = user;
    while (list->count > 0)
        web_server_destroy(list->started[--list->count]);
}

int main(void)
{
    servers list = {0};
    return run_conformance(&(conformance_source){.name = "repository",
                                                 .mount = mount_repository,
                                                 .clean_up = stop_servers,
                                                 .refuses_case_twins = true,
                                                 .fallback = true,
                                                 .user = &list});
}
