/* SDL_image and SDL_ttf on the mounts: draws a caption on the logo, and saves that as a PNG which a crash can't tear.
 *
 *     09_sdl_streams FOLDER_WITH_DejaVuSans.ttf OUTPUT_FOLDER */
#include <SDL.h>
#include <SDL_image.h>
#include <SDL_ttf.h>

#include <resmgr/resmgr.h>
#include <resmgr/sdl.h>

#include <stdio.h>

/* SDL's calls take a NULL stream as a failure, and close the stream if their last argument is 1. */
static SDL_Surface *make_card(rm_manager *rm)
{
    SDL_Surface *logo = IMG_Load_RW(rm_sdl_open(rm, "ui/logo.png"), 1);
    TTF_Font *font = logo ? TTF_OpenFontRW(rm_sdl_open(rm, "fonts/DejaVuSans.ttf"), 1, 24) : NULL;
    SDL_Surface *caption = font ? TTF_RenderUTF8_Blended(font, "libresmgr", (SDL_Color){255, 255, 255, 255}) : NULL;
    SDL_Surface *card =
        caption ? SDL_CreateRGBSurfaceWithFormat(0, logo->w, logo->h + caption->h, 32, SDL_PIXELFORMAT_RGB888) : NULL;
    if (card) {
        SDL_BlitSurface(logo, NULL, card, NULL);
        SDL_BlitSurface(caption, NULL, card, &(SDL_Rect){.x = (logo->w - caption->w) / 2, .y = logo->h});
    }
    SDL_FreeSurface(caption);
    TTF_CloseFont(font); /* a font reads its stream for as long as it lives */
    SDL_FreeSurface(logo);
    return card;
}

static bool save(rm_manager *rm, SDL_Surface *card, const char *name)
{
    SDL_RWops *file = rm_sdl_create(rm, name, RM_WRITE_REPLACE);
    if (file && IMG_SavePNG_RW(card, file, 0) == 0)
        return SDL_RWclose(file) == 0;
    rm_sdl_discard(file);
    return false;
}

int main(int argc, char **argv)
{
    if (argc != 3) {
        fprintf(stderr, "usage: %s FOLDER_WITH_DejaVuSans.ttf OUTPUT_FOLDER\n", argv[0]);
        return 2;
    }
    rm_manager *rm = rm_create(NULL);
    if (!rm_mount_dir(rm, "examples/assets", NULL).bits ||
        !rm_mount_dir(rm, argv[1], &(rm_mount_desc){.at = "fonts"}).bits ||
        !rm_mount_dir(rm, argv[2], &(rm_mount_desc){.at = "saves", .writable = true}).bits) {
        fprintf(stderr, "%s\n", rm_last_message());
        rm_destroy(rm);
        return 1;
    }

    SDL_Surface *card = TTF_Init() == 0 ? make_card(rm) : NULL;
    rm_file_stat saved;
    bool succeeded = card && save(rm, card, "saves/card.png") && rm_stat(rm, "saves/card.png", &saved) == RM_OK;
    if (succeeded)
        printf("card.png is %d x %d, in %llu bytes\n", card->w, card->h, (unsigned long long)saved.size);
    else
        fprintf(stderr, "%s\n", SDL_GetError());
    SDL_FreeSurface(card);
    TTF_Quit();
    rm_destroy(rm);
    return succeeded ? 0 : 1;
}
