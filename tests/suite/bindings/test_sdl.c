/* The SDL streams. It is built for each of SDL 2 and SDL 3 that is found. */
#include "support.h"

#ifdef WITH_SDL3
#include <SDL3/SDL.h>
#define seek_to SDL_SeekIO
#define size_of SDL_GetIOSize
#define read_bytes SDL_ReadIO
#define write_bytes SDL_WriteIO
#define closes SDL_CloseIO
#define load_file(stream, size) SDL_LoadFile_IO(stream, size, true)
#define load_bmp(stream) SDL_LoadBMP_IO(stream, true)
#define save_bmp(surface, stream) SDL_SaveBMP_IO(surface, stream, true)
#define new_surface(width, height) SDL_CreateSurface(width, height, SDL_PIXELFORMAT_BGR24)
#define free_surface SDL_DestroySurface
#else
#define SDL_MAIN_HANDLED
#include <SDL.h>
#define seek_to SDL_RWseek
#define size_of SDL_RWsize
#define read_bytes(stream, buffer, size) SDL_RWread(stream, buffer, 1, size)
#define write_bytes(stream, data, size) SDL_RWwrite(stream, data, 1, size)
#define closes(stream) (SDL_RWclose(stream) == 0)
#define load_file(stream, size) SDL_LoadFile_RW(stream, size, 1)
#define load_bmp(stream) SDL_LoadBMP_RW(stream, 1)
#define save_bmp(surface, stream) (SDL_SaveBMP_RW(surface, stream, 1) == 0)
#define new_surface(width, height) SDL_CreateRGBSurfaceWithFormat(0, width, height, 24, SDL_PIXELFORMAT_BGR24)
#define free_surface SDL_FreeSurface
#endif

#include <resmgr/sdl.h>

#define FROM_START 0
#define FROM_HERE 1
#define FROM_END 2

static void a_stream_reads_and_seeks_as_sdls_own_do(void **state)
{
    fixture *f = *state;
    scratch_write_text(f->folder, "a.txt", "0123456789");
    rm_sdl_stream *stream = rm_sdl_open(f->rm, "A.txt");
    char text[16] = "";
    assert_int_equal(size_of(stream), 10);
    assert_int_equal(seek_to(stream, 4, FROM_START), 4);
    assert_int_equal(seek_to(stream, -1, FROM_HERE), 3);
    assert_int_equal(read_bytes(stream, text, 2), 2);
    assert_int_equal(seek_to(stream, -3, FROM_END), 7);
    assert_int_equal(read_bytes(stream, text + 2, 9), 3);
    assert_string_equal(text, "34789");
    assert_int_equal(read_bytes(stream, text, 1), 0);
    assert_int_equal(seek_to(stream, -11, FROM_HERE), -1);
    assert_int_equal(seek_to(stream, 99, FROM_START), 10);
    assert_int_equal(write_bytes(stream, "x", 1), 0);
    assert_true(closes(stream));

    size_t size;
    char *whole = load_file(rm_sdl_open(f->rm, "a.txt"), &size);
    assert_string_equal(whole, "0123456789");
    SDL_free(whole);
}

static void a_failure_becomes_sdls_error(void **state)
{
    fixture *f = *state;
    assert_null(rm_sdl_open(f->rm, "missing 100%s.png"));
    assert_contains(SDL_GetError(), "missing 100%s.png");
    assert_result(rm_last_result(), RM_ERR_NOT_FOUND);
    assert_null(rm_sdl_create(f->rm, "read-only.txt", RM_WRITE_REPLACE));
    assert_contains(SDL_GetError(), "writable");
}

/* SDL's BMP writer seeks back to fill in its header. */
static void what_sdl_encodes_it_decodes_again(void **state)
{
    fixture *f = *state;
    fixture_restart(f, NULL, &(rm_mount_desc){.writable = true});
    SDL_Surface *drawn = new_surface(300, 200);
    for (int i = 0; i < drawn->pitch * drawn->h; i++)
        ((uint8_t *)drawn->pixels)[i] = (uint8_t)(i % 251);
    assert_true(save_bmp(drawn, rm_sdl_create(f->rm, "shots/1.bmp", RM_WRITE_REPLACE)));
    SDL_Surface *loaded = load_bmp(rm_sdl_open(f->rm, "shots/1.bmp"));
    assert_non_null(loaded);
    assert_int_equal(loaded->pitch * loaded->h, 900 * 200);
    assert_memory_equal(loaded->pixels, drawn->pixels, 900 * 200);
    free_surface(loaded);
    free_surface(drawn);
}

static void only_closing_replaces_the_old_file(void **state)
{
    fixture *f = *state;
    fixture_restart(f, NULL, &(rm_mount_desc){.writable = true});
    scratch_write_text(f->folder, "save", "old");
    rm_sdl_stream *stream = rm_sdl_create(f->rm, "save", RM_WRITE_REPLACE);
    assert_int_equal(write_bytes(stream, "half", 4), 4);
    assert_int_equal(seek_to(stream, 9, FROM_START), -1);
    rm_sdl_discard(stream);
    assert_file_is(f->folder, "save", "old");

    stream = rm_sdl_create(f->rm, "save", RM_WRITE_APPEND);
    assert_int_equal(write_bytes(stream, "er", 2), 2);
    assert_int_equal(seek_to(stream, 0, FROM_HERE), 5);
    assert_true(closes(stream));
    assert_file_is(f->folder, "save", "older");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_MANAGER(a_stream_reads_and_seeks_as_sdls_own_do),
        WITH_MANAGER(a_failure_becomes_sdls_error),
        WITH_MANAGER(what_sdl_encodes_it_decodes_again),
        WITH_MANAGER(only_closing_replaces_the_old_file),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    SDL_Quit();
    return failures;
}
