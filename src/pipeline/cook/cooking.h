/* Cooks and compresses one file, or takes the result from the cache. Packs and cooked mounts share this, so that they
 * give the same bytes. */
#ifndef RMI_PIPELINE_COOKING_H
#define RMI_PIPELINE_COOKING_H

#include "pipeline/cook/cache.h"
#include "pipeline/cook/rules.h"
#include "pipeline/cook/source_files.h"

typedef struct rmi_cooking_desc {
    rm_manager *rm;
    const rm_cook_desc *cook; /* borrowed */
    const char *folder;       /* may be NULL */
    rm_mount folder_mount;
    bool trusted, dot_files;
    bool one_build; /* for a pack; otherwise the sources are expected to change, and a cache is kept in memory if need
                       be */
} rmi_cooking_desc;

/* What all jobs share. Any thread may use it. */
typedef struct rmi_cooking {
    const rm_cook_desc *desc;
    rmi_source_files sources;
    bool has_cache;
    rmi_cook_cache cache;
    rmi_map made; /* in one build: the keys of the results that it stored; under sources.mutex */
} rmi_cooking;

/* Close it even if this fails. */
rm_result rmi_cooking_open(rmi_cooking *cooking, const rmi_cooking_desc *desc);
void rmi_cooking_close(rmi_cooking *cooking);
/* Whether a name of the folder is in the cache's own folder. */
bool rmi_cooking_is_cache_file(const rmi_cooking *cooking, const char *name);
/* Differs if the cooker, its version or its settings do. */
uint64_t rmi_rule_stamp(const rmi_rule *rule);

typedef struct rmi_cook_task {
    const char *name;
    rm_bytes bytes;            /* a NUL follows */
    const rmi_file_part *part; /* NULL if the bytes are the whole file, as they must be for a cooker */
    const rmi_rules *rules;
    const rmi_rule *rule;   /* a cooker with no name is never cached */
    rm_allocator allocator; /* for the job and the result */
    rmi_compressor *compressor;
    rm_codec codec;
    bool any_codec; /* a cached result need not be compressed again */
    void (*on_input)(rmi_input_kind kind, const char *name, void *user); /* as in rmi_recorder */
    void *user;
} rmi_cook_task;

typedef struct rmi_cook_report {
    bool reused;        /* an earlier build's result came from the cache */
    bool input_changed; /* while the cooker ran, so the result may be out of date already */
    bool cacheable;     /* the same inputs would give the same result */
    char reason[192];   /* why the cooker ran; "" if it did not */
} rmi_cook_report;

/* After a failure, the result is empty. */
rm_result rmi_cook_file(rmi_cooking *cooking, const rmi_cook_task *task, rmi_cook_result *result,
                        rmi_cook_report *report);

#endif
