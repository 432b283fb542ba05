/* What a repository remembers about servers that are in trouble, so that each download need not find out for itself.
 *
 * A pause (Retry-After, or a 429) holds back every request to the server. An outage is declared when several files in
 * a row have failed and none has succeeded. It fails the downloads that were already waiting. A later download gets one
 * attempt; if such attempts keep failing, downloads are refused for a short while between them.
 *
 * All times are by rmi_now_us. */
#ifndef RMI_SOURCES_SERVERS_H
#define RMI_SOURCES_SERVERS_H

#include "sources/http/url.h"

#define RMI_LONGEST_PAUSE_US 60000000u /* a download fails rather than wait longer than this */
#define RMI_SERVERS_REMEMBERED 16

typedef struct rmi_server {
    uint64_t id; /* 0: the entry is unused */
    uint64_t paused_until_us;
    uint64_t down_until_us; /* downloads asked for until then are refused; 0 unless there is an outage */
    uint64_t failed_us;     /* the time of the last failure */
    /* These count from the last good answer. */
    uint32_t lost_downloads;
    uint32_t timeouts; /* requests that time out side by side count as one */
    uint64_t last_timeout_us;
    uint32_t failed_probes; /* attempts since the outage was declared */
    char reason[256];       /* of the last failure */
} rmi_server;

typedef struct rmi_servers {
    uint32_t attempts, connections, retry_ms; /* as in rm_repository_desc */
    rmi_server troubled[RMI_SERVERS_REMEMBERED];
} rmi_servers;

/* A request that failed in a way that may be the whole server's fault. */
typedef struct rmi_server_failure {
    uint64_t started_us, now_us;
    uint64_t pause_us; /* how long the server wants to be left alone; or 0 */
    bool timed_out;
    bool last_attempt; /* the download gives up on this server */
    const char *reason;
} rmi_server_failure;

/* Of the host and port. Never 0. */
uint64_t rmi_server_id(const rmi_url *url);

/* Whether a download that was asked for at asked_us may send a request now. RM_OK; RM_PENDING, with *wait_until_us set,
 * during a pause; or RM_ERR_NETWORK. The last two set a message. */
rm_result rmi_servers_admit(rmi_servers *servers, uint64_t id, uint64_t asked_us, uint64_t now_us,
                            uint64_t *wait_until_us);
void rmi_servers_note_failure(rmi_servers *servers, uint64_t id, const rmi_server_failure *failure);
/* The server has answered properly, if only with a 404. That ends an outage, but not a pause. */
void rmi_servers_note_answer(rmi_servers *servers, uint64_t id);
/* A request is still receiving data. If it has outlasted another's failure, that counts as an answer. */
void rmi_servers_note_progress(rmi_servers *servers, uint64_t id, uint64_t started_us);
/* Ends every outage, but no pause. */
void rmi_servers_forget_outages(rmi_servers *servers);

#endif
