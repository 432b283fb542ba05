/* Streams for SDL 2 and SDL 3, so that SDL_image, SDL_ttf and SDL_mixer read from the mounts, and write to them.
 * examples/09_sdl_streams.c shows how.
 *
 * Include SDL's header first: its version decides whether rm_sdl_stream is SDL_RWops or SDL_IOStream. Everything here
 * is inline, so the library itself doesn't depend on SDL. A failure also sets SDL's error, to the same message.
 */
#include <resmgr/stream.h>

#if defined(SDL_MAJOR_VERSION) && !defined(RESMGR_SDL_H)
#define RESMGR_SDL_H

#if SDL_MAJOR_VERSION >= 3
typedef SDL_IOStream rm_sdl_stream;
#else
typedef SDL_RWops rm_sdl_stream;
#endif

/* ---- Private ---- */

static inline bool rmi_sdl_succeeded(rm_result result)
{
    if (result != RM_OK)
        SDL_SetError("%s", rm_last_message());
    return result == RM_OK;
}

/* whence is 0, 1 or 2, as both versions number them. A read stops at the end, as in SDL's memory streams, since some
 * decoders seek past it. A write must not land elsewhere than it was told to. */
static inline Sint64 rmi_sdl_seek(rm_stream *stream, Sint64 offset, int whence, bool writing)
{
    uint64_t size = rm_stream_size(stream), now = rm_stream_tell(stream);
    uint64_t from = whence == 0 ? 0 : whence == 1 ? now : size, to = from + (uint64_t)offset;
    if (whence < 0 || whence > 2 || (offset < 0 && to > from)) {
        SDL_SetError("a stream can't seek to before its start");
        return -1;
    }
    if (to > size && !writing)
        to = size;
    return to == now || rmi_sdl_succeeded(rm_stream_seek(stream, to)) ? (Sint64)to : -1;
}

#if SDL_MAJOR_VERSION >= 3

/* SDL's user pointer is a box that holds the stream, so that a discard can take the stream out before SDL closes it. */
#define RMI_SDL_BOX "resmgr.box"

static inline rm_stream *rmi_sdl_stream_of(void *box)
{
    return *(rm_stream **)box;
}

static inline Sint64 SDLCALL rmi_sdl_size(void *box)
{
    return (Sint64)rm_stream_size(rmi_sdl_stream_of(box));
}

static inline Sint64 SDLCALL rmi_sdl_seek_to_read(void *box, Sint64 offset, SDL_IOWhence whence)
{
    return rmi_sdl_seek(rmi_sdl_stream_of(box), offset, (int)whence, false);
}

static inline Sint64 SDLCALL rmi_sdl_seek_to_write(void *box, Sint64 offset, SDL_IOWhence whence)
{
    return rmi_sdl_seek(rmi_sdl_stream_of(box), offset, (int)whence, true);
}

static inline size_t SDLCALL rmi_sdl_read(void *box, void *buffer, size_t size, SDL_IOStatus *status)
{
    size_t got = 0;
    if (!rmi_sdl_succeeded(rm_stream_read(rmi_sdl_stream_of(box), buffer, size, &got)))
        *status = SDL_IO_STATUS_ERROR;
    else if (got < size)
        *status = SDL_IO_STATUS_EOF;
    return got;
}

static inline size_t SDLCALL rmi_sdl_write(void *box, const void *data, size_t size, SDL_IOStatus *status)
{
    if (rmi_sdl_succeeded(rm_stream_write(rmi_sdl_stream_of(box), data, size)))
        return size;
    *status = SDL_IO_STATUS_ERROR;
    return 0;
}

static inline bool SDLCALL rmi_sdl_flush(void *box, SDL_IOStatus *status)
{
    if (rmi_sdl_succeeded(rm_stream_flush(rmi_sdl_stream_of(box))))
        return true;
    *status = SDL_IO_STATUS_ERROR;
    return false;
}

static inline bool SDLCALL rmi_sdl_close(void *box)
{
    rm_stream *stream = rmi_sdl_stream_of(box);
    SDL_free(box);
    return rmi_sdl_succeeded(rm_stream_close(stream));
}

static inline void rmi_sdl_discard(SDL_IOStream *io)
{
    rm_stream **box = (rm_stream **)SDL_GetPointerProperty(SDL_GetIOProperties(io), RMI_SDL_BOX, NULL);
    if (box) {
        rm_stream_discard(*box);
        *box = NULL;
    }
    SDL_CloseIO(io);
}

static inline rm_sdl_stream *rmi_sdl_create(rm_stream *stream, bool writing)
{
    SDL_IOStreamInterface calls;
    SDL_INIT_INTERFACE(&calls);
    calls.size = rmi_sdl_size;
    calls.seek = writing ? rmi_sdl_seek_to_write : rmi_sdl_seek_to_read;
    calls.read = writing ? NULL : rmi_sdl_read;
    calls.write = writing ? rmi_sdl_write : NULL;
    calls.flush = writing ? rmi_sdl_flush : NULL;
    calls.close = rmi_sdl_close;
    rm_stream **box = (rm_stream **)SDL_calloc(1, sizeof(rm_stream *));
    SDL_IOStream *io = box ? SDL_OpenIO(&calls, box) : NULL;
    if (!io) {
        SDL_free(box);
        return NULL;
    }
    if (writing && !SDL_SetPointerProperty(SDL_GetIOProperties(io), RMI_SDL_BOX, box)) {
        SDL_CloseIO(io);
        return NULL;
    }
    *box = stream;
    return io;
}

#else

static inline rm_stream *rmi_sdl_stream_of(SDL_RWops *ops)
{
    return (rm_stream *)ops->hidden.unknown.data1;
}

static inline Sint64 SDLCALL rmi_sdl_size(SDL_RWops *ops)
{
    return (Sint64)rm_stream_size(rmi_sdl_stream_of(ops));
}

static inline Sint64 SDLCALL rmi_sdl_seek_to_read(SDL_RWops *ops, Sint64 offset, int whence)
{
    return rmi_sdl_seek(rmi_sdl_stream_of(ops), offset, whence, false);
}

static inline Sint64 SDLCALL rmi_sdl_seek_to_write(SDL_RWops *ops, Sint64 offset, int whence)
{
    return rmi_sdl_seek(rmi_sdl_stream_of(ops), offset, whence, true);
}

static inline size_t SDLCALL rmi_sdl_read(SDL_RWops *ops, void *buffer, size_t size, size_t count)
{
    size_t got = 0;
    if (size == 0 || count > SIZE_MAX / size)
        return 0;
    rmi_sdl_succeeded(rm_stream_read(rmi_sdl_stream_of(ops), buffer, size * count, &got));
    return got / size;
}

static inline size_t SDLCALL rmi_sdl_write(SDL_RWops *ops, const void *data, size_t size, size_t count)
{
    if (size == 0 || count > SIZE_MAX / size)
        return 0;
    return rmi_sdl_succeeded(rm_stream_write(rmi_sdl_stream_of(ops), data, size * count)) ? count : 0;
}

static inline int SDLCALL rmi_sdl_close(SDL_RWops *ops)
{
    rm_stream *stream = rmi_sdl_stream_of(ops);
    SDL_FreeRW(ops);
    return rmi_sdl_succeeded(rm_stream_close(stream)) ? 0 : -1;
}

static inline void rmi_sdl_discard(SDL_RWops *ops)
{
    rm_stream_discard(rmi_sdl_stream_of(ops));
    SDL_FreeRW(ops);
}

static inline rm_sdl_stream *rmi_sdl_create(rm_stream *stream, bool writing)
{
    SDL_RWops *ops = SDL_AllocRW();
    if (!ops)
        return NULL;
    ops->size = rmi_sdl_size;
    ops->seek = writing ? rmi_sdl_seek_to_write : rmi_sdl_seek_to_read;
    ops->read = rmi_sdl_read;
    ops->write = rmi_sdl_write;
    ops->close = rmi_sdl_close;
    ops->type = SDL_RWOPS_UNKNOWN;
    ops->hidden.unknown.data1 = stream;
    return ops;
}

#endif

static inline rm_sdl_stream *rmi_sdl_wrap(rm_stream *stream, bool writing)
{
    rm_sdl_stream *wrapped = stream ? rmi_sdl_create(stream, writing) : NULL;
    if (wrapped)
        return wrapped;
    if (stream) {
        rm_stream_discard(stream);
        rm_fail(RM_ERR_NO_MEMORY, "SDL has no memory for a stream");
    }
    SDL_SetError("%s", rm_last_message());
    return NULL;
}

/* ---- The calls. Close what they return through SDL, before the manager is destroyed. ---- */

/* rm_stream_open, as a stream that reads and seeks.
 * Fails: like rm_stream_open.
 * Thread: as for rm_stream_open. Afterwards, any one at a time, such as SDL's audio thread. */
static inline rm_sdl_stream *rm_sdl_open(rm_manager *rm, const char *name)
{
    return rmi_sdl_wrap(rm_stream_open(rm, name), false);
}

/* rm_stream_create, as a stream that writes. SDL's close commits the file, and tells whether that succeeded.
 * Fails: like rm_stream_create.
 * Thread: as for rm_stream_create. Afterwards, any one at a time. */
static inline rm_sdl_stream *rm_sdl_create(rm_manager *rm, const char *name, rm_write_mode mode)
{
    return rmi_sdl_wrap(rm_stream_create(rm, name, mode), true);
}

/* Closes a stream from rm_sdl_create and keeps the old file, for when an encoder has given up half way. NULL is
 * ignored.
 * Fails: never.
 * Thread: any, but one at a time for each stream. */
static inline void rm_sdl_discard(rm_sdl_stream *stream)
{
    if (stream)
        rmi_sdl_discard(stream);
}

#endif
