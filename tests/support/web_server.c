/* The misbehaving web server: a thread for each connection, and one request on each. */
#include "sockets.h"

#include "web_server.h"

#include "base/os/file.h"

#define MAX_FAULTS 8

typedef struct connection {
    web_server *server;
    int socket;
    pthread_t thread;
    char head[8192];
    bool heard; /* the head is complete */
    struct connection *next;
} connection;

struct web_server {
    char folder[1024], url[32];
    int listener, port;
    pthread_t thread;
    pthread_mutex_t mutex; /* guards what follows, and each connection's heard */
    connection *connections;
    web_fault faults[MAX_FAULTS];
    size_t fault_count, held;
    unsigned healings;
    bool stopped;
};

/* ---- Sending ---- */

static bool send_all(const connection *c, const char *data, size_t size)
{
    for (ssize_t sent; size > 0; data += sent, size -= (size_t)sent)
        if ((sent = send(c->socket, data, size, 0)) <= 0)
            return false;
    return true;
}

RM_PRINTF(2, 3) static bool send_text(const connection *c, const char *format, ...)
{
    char text[2048];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    return send_all(c, text, strlen(text));
}

static bool send_chunk(const connection *c, const char *data, size_t size)
{
    return send_text(c, "%zx\r\n", size) && send_all(c, data, size) && send_text(c, "\r\n");
}

static void send_page(const connection *c, size_t status, const char *headers, const char *body)
{
    send_text(c, "HTTP/1.1 %zu X\r\nConnection: close\r\n%sContent-Length: %zu\r\n\r\n%s", status,
              headers ? headers : "", status == 304 ? 0 : strlen(body), status == 304 ? "" : body);
}

static void send_status(const connection *c, size_t status)
{
    send_page(c, status, NULL, "page");
}

/* Blocks until the next web_server_heal, or until the client has gone. */
static void hold(const connection *c, unsigned healings)
{
    web_server *server = c->server;
    pthread_mutex_lock(&server->mutex);
    server->held++;
    for (bool gone = false; !gone && server->healings == healings;) {
        pthread_mutex_unlock(&server->mutex);
        gone = poll(&(struct pollfd){.fd = c->socket, .events = POLLIN}, 1, 2) > 0;
        pthread_mutex_lock(&server->mutex);
    }
    server->held--;
    pthread_mutex_unlock(&server->mutex);
}

static void send_body(const connection *c, char *body, size_t size, web_fault fault, unsigned healings)
{
    static const char filler[4096] = {0};
    size_t first = fault.number < size ? fault.number : size;
    if (fault.kind == WEB_GARBLE && size > 0)
        body[size - 1] ^= 1;
    if (fault.kind == WEB_ENDLESS) {
        while (send_chunk(c, filler, sizeof filler))
            continue;
    } else if (fault.kind == WEB_CHUNKED) {
        (void)(send_chunk(c, body, size) && send_chunk(c, "", 0));
    } else if (fault.kind == WEB_CUT || fault.kind == WEB_CUT_UNFRAMED || fault.kind == WEB_RESET) {
        send_all(c, body, first);
    } else if (fault.kind == WEB_STALL) {
        send_all(c, body, first);
        hold(c, healings);
        send_all(c, body + first, size - first);
    } else {
        send_all(c, body, size);
    }
}

/* ---- Answering ---- */

static const char *header_of(const connection *c, const char *name)
{
    const char *found = strstr(c->head, name);
    return found ? found + strlen(name) : NULL;
}

static void send_file(const connection *c, char *data, size_t size, web_fault fault, unsigned healings)
{
    uint32_t hash = 0;
    for (size_t i = 0; i < size; i++)
        hash = hash * 31 + (unsigned char)data[i];
    char etag[16], range[128] = "", length[64] = "";
    (void)snprintf(etag, sizeof etag, "\"%08x\"", (unsigned)hash);
    const char *unless = header_of(c, "If-None-Match: "), *only_if = header_of(c, "If-Range: ");
    const char *from = header_of(c, "\nRange: bytes=");
    if (unless && strncmp(unless, etag, strlen(etag)) == 0) {
        send_status(c, 304);
        return;
    }

    size_t start = 0;
    if (from && fault.kind != WEB_IGNORE_RANGE && (!only_if || strncmp(only_if, etag, strlen(etag)) == 0)) {
        start = fault.kind == WEB_WRONG_RANGE ? fault.number : strtoul(from, NULL, 10);
        if (start >= size) {
            send_status(c, 416);
            return;
        }
        char total[32] = "*";
        if (fault.kind != WEB_OPEN_RANGE)
            (void)snprintf(total, sizeof total, "%zu", size);
        (void)snprintf(range, sizeof range, "Content-Range: bytes %zu-%zu/%s\r\n", start, size - 1, total);
    }
    if (fault.kind == WEB_ENDLESS || fault.kind == WEB_CHUNKED)
        (void)snprintf(length, sizeof length, "Transfer-Encoding: chunked\r\n");
    else if (fault.kind != WEB_CUT_UNFRAMED)
        (void)snprintf(length, sizeof length, "Content-Length: %zu\r\n",
                       fault.kind == WEB_LENGTH ? fault.number : size - start);
    send_text(c, "HTTP/1.1 %d X\r\nConnection: %s\r\nETag: %s\r\n%s%s%s\r\n", range[0] ? 206 : 200,
              fault.kind == WEB_DEAD_IDLE ? "keep-alive" : "close", etag, range, length, fault.text ? fault.text : "");
    send_body(c, data + start, size - start, fault, healings);
}

/* Unlike slurp_file it never asserts, since this is not the test's thread. */
static char *read_target(const web_server *server, const char *target, size_t *size)
{
    char path[8192];
    size_t length = (size_t)snprintf(path, sizeof path, "%s", server->folder);
    for (; *target && *target != '?'; target += *target == '%' ? 3 : 1)
        path[length++] = (char)(*target == '%' ? strtol((char[]){target[1], target[2], 0}, NULL, 16) : *target);
    path[length] = '\0';
    rmi_file file;
    rmi_file_status status;
    if (rmi_file_open(path, &file, &status) != RM_OK)
        return NULL;
    *size = status.size < 1 << 30 ? (size_t)status.size : 0;
    char *data = malloc(*size + 1);
    if (data && rmi_file_read(file, 0, data, *size) != RM_OK) {
        free(data);
        data = NULL;
    }
    rmi_file_close(file);
    return data;
}

static web_fault take_fault(web_server *server, const char *target, const char *head)
{
    for (size_t i = 0; i < server->fault_count; i++) {
        web_fault fault = server->faults[i];
        if (!fault.kind || !strstr(target, fault.path) || (fault.unless && strstr(head, fault.unless)))
            continue;
        if (fault.times > 0 && --server->faults[i].times == 0)
            server->faults[i].kind = 0;
        return fault;
    }
    return (web_fault){0};
}

/* True if the connection is to be reset. */
static bool answer(connection *c, const char *target)
{
    web_server *server = c->server;
    pthread_mutex_lock(&server->mutex);
    c->heard = true;
    web_fault fault = take_fault(server, target, c->head);
    unsigned healings = server->healings;
    pthread_mutex_unlock(&server->mutex);

    if (fault.kind == WEB_MUTE)
        hold(c, healings);
    size_t size = 0;
    char *data = read_target(server, target, &size);
    if (fault.kind == WEB_STATUS)
        send_page(c, fault.number, fault.text, fault.body ? fault.body : "page");
    else if (fault.kind == WEB_REDIRECT)
        send_text(c, "HTTP/1.1 302 X\r\nConnection: close\r\nLocation: %s\r\nContent-Length: 0\r\n\r\n", fault.text);
    else if (data)
        send_file(c, data, size, fault, healings);
    else
        send_status(c, 404);
    free(data);
    for (char ignored[256]; fault.kind == WEB_DEAD_IDLE && recv(c->socket, ignored, sizeof ignored, 0) > 0;)
        continue;
    return fault.kind == WEB_RESET;
}

static void *serve(void *argument)
{
    connection *c = argument;
    ssize_t got = 1;
    for (size_t size = 0; got > 0 && !strstr(c->head, "\r\n\r\n"); size += (size_t)got)
        got = recv(c->socket, c->head + size, sizeof c->head - 1 - size, 0);
    char target[4096];
    if (got > 0 && sscanf(c->head, "GET %4095s", target) == 1 && answer(c, target))
        setsockopt(c->socket, SOL_SOCKET, SO_LINGER, (void *)&(struct linger){.l_onoff = 1}, sizeof(struct linger));
    else
        shutdown(c->socket, SHUT_RDWR);
    /* A long test would run out of descriptors if they were only closed when the server stops. */
    pthread_mutex_lock(&c->server->mutex);
    close_socket(c->socket);
    c->socket = -1;
    pthread_mutex_unlock(&c->server->mutex);
    return NULL;
}

static void *listen_for_clients(void *argument)
{
    web_server *server = argument;
    block_sigpipe();
    for (bool stopped = false; !stopped;) {
        bool ready = poll(&(struct pollfd){.fd = server->listener, .events = POLLIN}, 1, 2) > 0;
        connection *c = ready ? calloc(1, sizeof *c) : NULL;
        pthread_mutex_lock(&server->mutex);
        if (c) {
            *c = (connection){server, (int)accept(server->listener, NULL, NULL), .next = server->connections};
            if (c->socket >= 0 && pthread_create(&c->thread, NULL, serve, c) == 0)
                server->connections = c;
            else
                free(c);
        }
        stopped = server->stopped;
        pthread_mutex_unlock(&server->mutex);
    }
    return NULL;
}

/* ---- For the test's thread ---- */

int reserve_port(int *port)
{
    struct sockaddr_in address = {
        .sin_family = AF_INET, .sin_port = htons((uint16_t)*port), .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t size = sizeof address;
    int bound = open_socket();
    assert_true(bound >= 0);
    assert_int_equal(setsockopt(bound, SOL_SOCKET, SO_REUSEADDR, (void *)&(int){1}, sizeof(int)), 0);
    assert_int_equal(bind(bound, (struct sockaddr *)&address, size), 0);
    assert_int_equal(getsockname(bound, (struct sockaddr *)&address, &size), 0);
    *port = ntohs(address.sin_port);
    return bound;
}

web_server *web_server_start(const char *folder)
{
    web_server *server = calloc(1, sizeof *server);
    assert_non_null(server);
    server->listener = reserve_port(&server->port);
    (void)snprintf(server->folder, sizeof server->folder, "%s", folder);
    (void)snprintf(server->url, sizeof server->url, "http://127.0.0.1:%d", server->port);
    pthread_mutex_init(&server->mutex, NULL);
    assert_int_equal(listen(server->listener, 128), 0);
    assert_int_equal(pthread_create(&server->thread, NULL, listen_for_clients, server), 0);
    return server;
}

void web_server_stop(web_server *server)
{
    pthread_mutex_lock(&server->mutex);
    bool again = server->stopped;
    server->stopped = true;
    pthread_mutex_unlock(&server->mutex);
    if (again)
        return;
    pthread_join(server->thread, NULL);
    close_socket(server->listener);
    server->listener = reserve_port(&server->port);
    for (connection *c = server->connections; c; c = c->next) {
        pthread_mutex_lock(&server->mutex);
        if (c->socket >= 0)
            shutdown(c->socket, SHUT_RDWR);
        pthread_mutex_unlock(&server->mutex);
        pthread_join(c->thread, NULL);
    }
}

void web_server_destroy(web_server *server)
{
    if (!server)
        return;
    web_server_stop(server);
    close_socket(server->listener);
    for (connection *c; (c = server->connections) != NULL; free(c))
        server->connections = c->next;
    pthread_mutex_destroy(&server->mutex);
    free(server);
}

const char *web_server_url(const web_server *server)
{
    return server->url;
}

const char *web_server_host(const web_server *server)
{
    return server->url + strlen("http://");
}

void web_server_break(web_server *server, web_fault fault)
{
    assert_true(server->fault_count < MAX_FAULTS);
    pthread_mutex_lock(&server->mutex);
    server->faults[server->fault_count++] = fault;
    pthread_mutex_unlock(&server->mutex);
}

void web_server_heal(web_server *server)
{
    pthread_mutex_lock(&server->mutex);
    server->fault_count = 0;
    server->healings++;
    pthread_mutex_unlock(&server->mutex);
}

size_t web_server_count(web_server *server, const char *part)
{
    size_t count = 0;
    pthread_mutex_lock(&server->mutex);
    for (const connection *c = server->connections; c; c = c->next)
        count += c->heard && strstr(c->head, part);
    pthread_mutex_unlock(&server->mutex);
    return count;
}

size_t web_server_held(web_server *server)
{
    pthread_mutex_lock(&server->mutex);
    size_t held = server->held;
    pthread_mutex_unlock(&server->mutex);
    return held;
}
