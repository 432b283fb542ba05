/* A walk through a game's images under a budget: does resident data stay inside it, and does the process follow?
 *
 *     bench_budget_walk [FOLDER [BUDGET_MB [WORKERS [IMAGES_A_ROOM]]]]
 *
 * The images, sorted by name, are cut into rooms, each a group. The next room loads while this one is held, and this
 * one is dropped on leaving. Only the budget evicts, and a budget of 0 is none. It fails if the data after an update is
 * more than both the budget and what is held or was just released. */
#include <resmgr/resmgr.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#define MOST_ROOM_IMAGES 64
#define RETIRE_UPDATES 2
#define MB 1e6

typedef struct walk {
    rm_manager *rm;
    rm_type image;
    rm_bank bank;
    rm_group here, next;
    size_t budget, rooms, decoded;
    size_t released[RETIRE_UPDATES + 1]; /* bytes, in each of the latest frames */
    size_t most_resident, most_in_use, frames_over;
} walk;

static double peak_process_mb(void)
{
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return (double)usage.ru_maxrss * 1024 / MB; /* Linux counts in KiB */
}

/* The pixels of a room's images, and generously what each has besides. */
static size_t room_bytes(const walk *w, rm_group room)
{
    rm_handle members[MOST_ROOM_IMAGES];
    size_t bytes = 0;
    for (size_t i = rm_group_handles(w->rm, room, members, MOST_ROOM_IMAGES); i-- > 0;) {
        const rm_image *image = rm_get(w->rm, members[i]);
        bytes += image ? image->size + 64 : 0;
    }
    return bytes;
}

static size_t larger(size_t a, size_t b)
{
    return a > b ? a : b;
}

/* One frame: the next room finishes loading and becomes this one. */
static void enter_next_room(walk *w)
{
    if (rm_group_wait(w->rm, w->next, RM_FOREVER) != RM_OK)
        printf("%s\n", rm_last_message());
    w->released[w->rooms % (RETIRE_UPDATES + 1)] = room_bytes(w, w->here);
    rm_group_destroy(w->rm, w->here);
    w->here = w->next;
    rm_update(w->rm, RM_FOREVER);

    size_t in_use = room_bytes(w, w->here);
    w->decoded += in_use;
    for (size_t i = 0; i <= RETIRE_UPDATES; i++)
        in_use += w->released[i];
    size_t resident = rm_get_stats(w->rm, w->image).bytes;
    w->most_resident = larger(w->most_resident, resident);
    w->most_in_use = larger(w->most_in_use, in_use);
    w->frames_over += w->budget && resident > larger(w->budget, in_use);

    char name[32];
    (void)snprintf(name, sizeof name, "room %zu", ++w->rooms);
    w->next = rm_group_create(w->rm, w->bank, name);
}

/* rm_update is not allowed inside a visit, so the names are listed first, and walked afterwards. */
typedef struct name_list {
    rm_manager *rm;
    char **names;
    size_t count;
} name_list;

static bool add_name(const rm_entry *entry, void *user)
{
    name_list *list = user;
    if (!rm_type_for_name(list->rm, entry->name))
        return true;
    char **names = realloc(list->names, (list->count + 1) * sizeof *names);
    if (!names || !(names[list->count++] = strdup(entry->name)))
        abort();
    list->names = names;
    return true;
}

int main(int argc, char **argv)
{
    const char *folder = argc > 1 ? argv[1] : "/usr/share/games/supertux2/images";
    walk w = {.budget = (size_t)((argc > 2 ? strtod(argv[2], NULL) : 64) * MB)};
    uint32_t workers = argc > 3 ? (uint32_t)strtoul(argv[3], NULL, 10) : 0;
    size_t room_images = argc > 4 ? strtoul(argv[4], NULL, 10) : 1;
    if (room_images < 1 || room_images > MOST_ROOM_IMAGES) {
        printf("a room has 1 to %d images\n", MOST_ROOM_IMAGES);
        return 2;
    }
    w.rm = rm_create(
        &(rm_config){.workers = workers, .budget = w.budget, .keep_ms = RM_FOREVER, .retire_updates = RETIRE_UPDATES});
    w.image = rm_register_image(w.rm);
    name_list list = {.rm = w.rm};
    if (!rm_mount_dir(w.rm, folder, NULL).bits || rm_list(w.rm, NULL, add_name, &list) != RM_OK) {
        printf("%s\n", rm_last_message());
        return 2;
    }
    double process_before = peak_process_mb();
    w.bank = rm_bank_create(w.rm, "walk", w.image);
    w.next = rm_group_create(w.rm, w.bank, "room 0");
    for (size_t i = 0; i < list.count; i++) {
        rm_group_load(w.rm, w.next, w.image, list.names[i]);
        free(list.names[i]);
        if ((i + 1) % room_images == 0 || i + 1 == list.count)
            enter_next_room(&w);
    }
    free(list.names);

    rm_stats stats = rm_get_stats(w.rm, w.image);
    printf("%zu images in %zu rooms, %.1f MB decoded; budget %.1f MB, %u workers\n", list.count, w.rooms,
           (double)w.decoded / MB, (double)w.budget / MB, (unsigned)workers);
    printf("most held or just released    %6.1f MB\n", (double)w.most_in_use / MB);
    printf("most resident after an update %6.1f MB\n", (double)w.most_resident / MB);
    printf("most resident at any moment   %6.1f MB\n", (double)stats.peak_bytes / MB);
    printf("the process at its peak       %6.1f MB, from %.1f MB before the walk\n", peak_process_mb(), process_before);
    printf("%zu evictions; %zu frames over the bound\n", (size_t)stats.evictions, w.frames_over);
    rm_bank_destroy(w.rm, w.bank);
    rm_destroy(w.rm);
    return w.frames_over ? 1 : 0;
}
