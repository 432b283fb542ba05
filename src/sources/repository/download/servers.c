/* Deciding when a server is paused or down. */
#include "sources/repository/download/servers.h"

#include "base/hash.h"

#include <stdio.h>
#include <string.h>

#define MEMORY_US 60000000u /* failures that are further apart than this are unrelated */
#define EXTRA_LOSSES 6      /* beyond one for each connection, so that a few broken files are no outage */
#define FREE_PROBES 3       /* attempts that fail quickly cost little, so this many are allowed back to back */

uint64_t rmi_server_id(const rmi_url *url)
{
    char text[sizeof url->host + sizeof url->port];
    size_t length = (size_t)snprintf(text, sizeof text, "%s:%s", url->host, url->port);
    for (size_t i = 0; i < length; i++)
        text[i] = rmi_lower(text[i]);
    return rmi_hash_bytes(text, length) | 1;
}

static uint64_t later(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

static uint64_t matters_until(const rmi_server *server)
{
    return later(server->failed_us, later(server->paused_until_us, server->down_until_us));
}

static rmi_server *find(rmi_servers *servers, uint64_t id)
{
    for (size_t i = 0; i < RMI_SERVERS_REMEMBERED; i++)
        if (servers->troubled[i].id == id)
            return &servers->troubled[i];
    return NULL;
}

/* A new entry replaces the one that matters least. */
static rmi_server *find_or_add(rmi_servers *servers, uint64_t id)
{
    rmi_server *server = find(servers, id);
    if (server)
        return server;
    server = &servers->troubled[0];
    for (size_t i = 1; i < RMI_SERVERS_REMEMBERED; i++)
        if (matters_until(&servers->troubled[i]) < matters_until(server))
            server = &servers->troubled[i];
    *server = (rmi_server){.id = id};
    return server;
}

static void end_outage(rmi_server *server)
{
    server->down_until_us = server->last_timeout_us = 0;
    server->lost_downloads = server->timeouts = server->failed_probes = 0;
}

rm_result rmi_servers_admit(rmi_servers *servers, uint64_t id, uint64_t asked_us, uint64_t now_us,
                            uint64_t *wait_until_us)
{
    const rmi_server *server = find(servers, id);
    bool down = server && server->down_until_us != 0 && asked_us <= server->down_until_us;
    if (!down && (!server || server->paused_until_us <= now_us))
        return RM_OK;
    rm_fail(RM_ERR_NETWORK, "not requested, because of an earlier failure at this server: %s", server->reason);
    if (down || server->paused_until_us - now_us > RMI_LONGEST_PAUSE_US)
        return RM_ERR_NETWORK;
    *wait_until_us = server->paused_until_us;
    return RM_PENDING;
}

/* How long to refuse downloads after one more attempt has failed during an outage. */
static uint64_t rest_after_probe(const rmi_servers *servers, const rmi_server *server,
                                 const rmi_server_failure *failure)
{
    uint64_t rest_us = 0;
    if (failure->timed_out)
        rest_us = 2 * (failure->now_us - failure->started_us);
    else if (server->failed_probes >= FREE_PROBES)
        rest_us = (uint64_t)servers->retry_ms * 4000;
    return rest_us < RMI_LONGEST_PAUSE_US ? rest_us : RMI_LONGEST_PAUSE_US;
}

void rmi_servers_note_failure(rmi_servers *servers, uint64_t id, const rmi_server_failure *failure)
{
    rmi_server *server = find_or_add(servers, id);
    if (failure->started_us > matters_until(server) + MEMORY_US)
        end_outage(server);
    server->failed_us = failure->now_us;
    if (failure->now_us + failure->pause_us >= server->paused_until_us) {
        server->paused_until_us = failure->now_us + failure->pause_us;
        (void)snprintf(server->reason, sizeof server->reason, "%s", failure->reason);
    }

    if (server->down_until_us != 0) {
        if (failure->started_us > server->down_until_us) { /* or it was already under way when the outage began */
            server->failed_probes++;
            server->down_until_us = failure->now_us + rest_after_probe(servers, server, failure);
        }
        return;
    }
    if (failure->last_attempt)
        server->lost_downloads++;
    if (failure->timed_out && failure->started_us >= server->last_timeout_us) {
        server->timeouts++;
        server->last_timeout_us = failure->now_us;
    }
    /* One file alone can reach neither count. */
    if (server->timeouts > servers->attempts || server->lost_downloads >= (uint64_t)servers->connections + EXTRA_LOSSES)
        server->down_until_us = failure->now_us;
}

void rmi_servers_note_answer(rmi_servers *servers, uint64_t id)
{
    rmi_server *server = find(servers, id);
    if (server)
        end_outage(server);
}

void rmi_servers_note_progress(rmi_servers *servers, uint64_t id, uint64_t started_us)
{
    rmi_server *server = find(servers, id);
    if (server && started_us < server->failed_us)
        end_outage(server);
}

void rmi_servers_forget_outages(rmi_servers *servers)
{
    for (size_t i = 0; i < RMI_SERVERS_REMEMBERED; i++)
        end_outage(&servers->troubled[i]);
}
