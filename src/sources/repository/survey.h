/* What a repository knows about a name without asking the server: from its index, and from its cache. Any thread may
 * call these, without the lock. */
#ifndef RMI_SOURCES_SURVEY_H
#define RMI_SOURCES_SURVEY_H

#include "sources/repository/repository.h"

typedef struct rmi_survey {
    /* From the index. */
    bool has_index, by_hash, listed;
    bool forbidden;             /* the repository is signed, and no index lists it: no copy and no URL may serve it */
    char path[RM_MAX_NAME + 1]; /* as the index spells it, or else as it was asked for */
    uint64_t size;              /* this and sha256 are set if it is listed or has a copy */
    char sha256[RMI_SHA256_HEX];

    /* From the cache. */
    bool has_copy;          /* it has a version that this request may use, and that the index does not contradict */
    bool current;           /* the index lists that version, or a server has confirmed it lately */
    bool unreadable;        /* it has a record that could not be read; the last error says why */
    rmi_disk_cache_key key; /* this and record are the copy's */
    rmi_download_record record;
} rmi_survey;

/* Starts a survey. RM_ERR_AMBIGUOUS if the index lists the name twice. */
rm_result rmi_survey_index(rmi_repository *repository, const char *name, rmi_survey *survey);
/* Completes it. urls are the request's own, or NULL. */
void rmi_survey_cache(rmi_repository *repository, const char *urls, rmi_survey *survey);

/* Whether the index alone shows that the repository lacks the name. The cache is then not looked at. */
static inline bool rmi_survey_rules_out(const rmi_survey *survey, const char *urls)
{
    return survey->has_index && !survey->listed && (!urls || survey->forbidden);
}

#endif
