/* A host of the core alone, with blob, text and banks. It must link with libresmgr.a -lpthread -lm, whatever modules
 * are on. */
#include "expect.h"

#include <resmgr/resmgr.h>

#include <string.h>

int main(void)
{
    rm_manager *rm = rm_create(&(rm_config){.workers = 1});
    EXPECT(rm_mount_dir(rm, "assets", &(rm_mount_desc){.watch = true}).bits);

    rm_handle story = rm_acquire(rm, rm_register_text(rm), "story/intro.de.txt");
    const rm_text *text = rm_get(rm, story);
    EXPECT(text && strncmp(text->chars, "Die Laterne", 11) == 0);

    rm_handle map = rm_acquire(rm, rm_register_blob(rm), "maps/cave.map");
    const rm_bytes *bytes = rm_get(rm, map);
    EXPECT(bytes && bytes->size == 147);

    rm_bank bank = rm_bank_create(rm, "levels", RM_ANY_TYPE);
    EXPECT(rm_group_add(rm, rm_group_create(rm, bank, "cave"), map) == RM_OK);
    EXPECT(rm_bank_save(rm, bank, "levels.bank") == RM_OK && rm_bank_destroy(rm, bank) == RM_OK);
    bank = rm_bank_load(rm, "levels.bank");
    EXPECT(rm_group_wait(rm, rm_group_find(rm, bank, "cave"), RM_FOREVER) == RM_OK);
    EXPECT(rm_bank_destroy(rm, bank) == RM_OK);

    EXPECT(rm_release(rm, story) == RM_OK && rm_release(rm, map) == RM_OK);
    EXPECT(rm_destroy(rm) == 0);
    return 0;
}
