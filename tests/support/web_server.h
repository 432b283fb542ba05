/* A small web server on 127.0.0.1 that serves a folder, with ETags and ranges, and misbehaves on request. */
#ifndef WEB_SERVER_H
#define WEB_SERVER_H

#include "support.h"

typedef struct web_server web_server;

typedef enum web_fault_kind {
    WEB_STATUS = 1,   /* answers `number`, with `text` as further header lines, and `body` */
    WEB_REDIRECT,     /* answers 302, to `text` */
    WEB_CUT,          /* hangs up after `number` bytes of the body */
    WEB_CUT_UNFRAMED, /* the same, and gives no length */
    WEB_RESET,        /* like WEB_CUT, but with a TCP reset */
    WEB_STALL,        /* stops after `number` bytes of the body, until web_server_heal */
    WEB_MUTE,         /* sends nothing until then */
    WEB_DEAD_IDLE,    /* sends the file and keeps the connection, but ignores whatever comes on it later */
    WEB_LENGTH,       /* claims that the body has `number` bytes */
    WEB_GARBLE,       /* changes the body's last byte */
    WEB_IGNORE_RANGE, /* sends the whole file */
    WEB_WRONG_RANGE,  /* answers a request for the rest with the part from `number` on */
    WEB_OPEN_RANGE,   /* gives no total size in its Content-Range, as the standard allows */
    WEB_CHUNKED,      /* sends the body in chunks, which is no fault, with `text` as further header lines */
    WEB_HEADERS,      /* sends the file, with `text` as further header lines */
    WEB_ENDLESS       /* sends chunks until the client hangs up */
} web_fault_kind;

typedef struct web_fault {
    const char *path; /* it strikes requests whose path and query, as sent, contain this */
    web_fault_kind kind;
    size_t number;
    const char *text;
    size_t times;       /* 0: always */
    const char *body;   /* for WEB_STATUS; NULL: "page" */
    const char *unless; /* it spares requests whose head contains this; or NULL */
} web_fault;

web_server *web_server_start(const char *folder);
/* From now on connections are refused. The port stays taken, so that nothing else can answer on it. */
void web_server_stop(web_server *server);
void web_server_destroy(web_server *server);
/* "http://127.0.0.1:PORT", and "127.0.0.1:PORT". */
const char *web_server_url(const web_server *server);
const char *web_server_host(const web_server *server);

/* The first fault that matches a request, and is not used up, strikes. Its strings must outlive the server. */
void web_server_break(web_server *server, web_fault fault);
/* Clears the faults, and lets stalled answers go on. */
void web_server_heal(web_server *server);

/* How many requests have come whose head contains part, such as "GET /a.txt " or "Range: ". */
size_t web_server_count(web_server *server, const char *part);
/* How many answers are stalled or mute now, with their clients still there. */
size_t web_server_held(web_server *server);

/* A socket that is bound to a port of 127.0.0.1, or to a free one if *port is 0, and does not listen. */
int reserve_port(int *port);

#endif
