/* rm_pack_build: hands jobs to threads, and appends their results in order, so that timing never affects the bytes. */
#include "pipeline/pack/pack_write.h"

#include "base/error.h"
#include "base/os/thread.h"
#include "pipeline/pack/pack_budget.h"
#include "pipeline/pack/pack_writer.h"

#include <stdio.h>
#include <string.h>

#define MOST_THREADS 64
#define SLOTS_PER_THREAD 32 /* how far the others may run ahead of one slow job */

typedef struct slot {
    rmi_pack_job job;
    bool done;
} slot;

typedef struct packing {
    const rm_pack_desc *desc;
    rm_allocator allocator;
    rmi_pack_budget budget;
    rmi_pack_inputs inputs;
    rmi_pack_output output; /* the calling thread's */
    rmi_thread threads[MOST_THREADS - 1];
    size_t thread_count;
    slot *slots; /* a ring buffer: job n is at n % slot_count, and belongs to its encoder until it is done */
    size_t slot_count;

    rmi_mutex mutex; /* guards the rest, and each slot's done */
    rmi_condition changed;
    size_t next_file;
    uint64_t next_offset;
    uint64_t claimed, appended; /* jobs */
    bool stopping;
    /* The failure of the lowest-numbered job that failed, so that the error does not depend on timing either. */
    rm_result failure;
    uint64_t failed_job;
    char message[RMI_MESSAGE_SIZE];
} packing;

/* What each thread has of its own. It must stay where it is, since the encoder points to the account. */
typedef struct worker {
    rmi_pack_account account;
    rmi_pack_encoder encoder;
} worker;

static void start_worker(packing *p, worker *w, bool appends)
{
    w->account = (rmi_pack_account){.budget = &p->budget, .never_waits = appends};
    w->encoder = (rmi_pack_encoder){&p->inputs, rmi_pack_account_allocator(&w->account), {.allocator = p->allocator}};
}

static rm_result name_the_packed_file(rm_result result, const rmi_pack_job *job)
{
    return result == RM_OK ? RM_OK : rm_fail(result, "cannot pack \"%s\": %s", job->file->name, rm_last_message());
}

static void free_job(worker *w, rmi_pack_job *job)
{
    rmi_cook_result_free(&w->encoder.job_allocator, &job->result);
}

/* ---- Encoding. These run with the mutex held. ---- */

static bool all_claimed(const packing *p)
{
    return p->next_file == p->inputs.files.count || p->failure != RM_OK || p->stopping;
}

static slot *claim(packing *p)
{
    RMI_ASSERT_LOCKED(&p->mutex);
    uint64_t ahead = p->claimed - p->appended;
    if (all_claimed(p) || ahead == p->slot_count || (ahead > 0 && rmi_pack_budget_is_spent(&p->budget)))
        return NULL;
    const rmi_pack_input *file = &p->inputs.files.items[p->next_file];
    size_t most = file->cooked ? SIZE_MAX - 1 : RMI_PACK_JOB_SIZE;
    slot *next = &p->slots[p->claimed++ % p->slot_count];
    *next = (slot){{.file = file, .offset = p->next_offset, .size = rmi_at_most(file->size - p->next_offset, most)}};
    p->next_offset += next->job.size;
    if (p->next_offset == file->size) {
        p->next_file++;
        p->next_offset = 0;
    }
    return next;
}

/* Encodes the next job, with the mutex released meanwhile, or waits for a change if there is none. */
static void work_or_wait(packing *p, worker *w)
{
    uint64_t number = p->claimed;
    slot *mine = claim(p);
    if (!mine) {
        rmi_condition_wait(&p->changed, &p->mutex, RMI_NO_DEADLINE);
        return;
    }
    rmi_unlock(&p->mutex);
    w->account.job = number;
    rm_result result = name_the_packed_file(rmi_pack_encode(&w->encoder, &mine->job), &mine->job);
    rmi_lock(&p->mutex);
    if (result != RM_OK && (p->failure == RM_OK || number < p->failed_job)) {
        p->failure = result;
        p->failed_job = number;
        (void)snprintf(p->message, sizeof p->message, "%s", rm_last_message());
    }
    mine->done = true;
    rmi_condition_broadcast(&p->changed);
}

static void run_packing_thread(void *argument)
{
    packing *p = argument;
    worker w;
    start_worker(p, &w, false);
    rmi_lock(&p->mutex);
    while (!all_claimed(p))
        work_or_wait(p, &w);
    rmi_unlock(&p->mutex);
    rmi_compressor_free(&w.encoder.compressor);
}

/* ---- Appending, on the calling thread ---- */

static rm_result report_progress(const packing *p)
{
    if (p->desc->progress && !p->desc->progress(&p->output.progress, p->desc->user))
        return rm_fail(RM_ERR_CANCELLED, "packing was cancelled");
    return RM_OK;
}

static rm_result append_next(packing *p, worker *w)
{
    rmi_lock(&p->mutex);
    slot *next = &p->slots[p->appended % p->slot_count];
    while (p->appended == p->claimed || !next->done)
        work_or_wait(p, w);
    bool failed = p->failure != RM_OK && p->failed_job == p->appended;
    rm_result result = failed ? rm_fail(p->failure, "%s", p->message) : RM_OK;
    rmi_unlock(&p->mutex);
    const rmi_pack_job *job = &next->job;
    if (result == RM_OK && job->wrong_content)
        result = rmi_input_has_wrong_content(&p->inputs.shipping, p->inputs.rm, job->file->name, job->wrong_content,
                                             job->surely_wrong);
    if (result == RM_OK)
        result = name_the_packed_file(rmi_pack_output_append(&p->output, &next->job), &next->job);
    if (result == RM_OK && job->cooker && !job->result.as_is && p->desc->on_cooked)
        p->desc->on_cooked(job->file->name, job->cooker, job->report.reason, p->desc->user);
    free_job(w, &next->job);

    rmi_lock(&p->mutex);
    rmi_pack_budget_advance(&p->budget, ++p->appended);
    rmi_condition_broadcast(&p->changed);
    rmi_unlock(&p->mutex);
    return result;
}

static void stop_threads(packing *p)
{
    rmi_lock(&p->mutex);
    p->stopping = true;
    rmi_pack_budget_advance(&p->budget, UINT64_MAX);
    rmi_condition_broadcast(&p->changed);
    rmi_unlock(&p->mutex);
    for (size_t i = 0; i < p->thread_count; i++)
        rmi_thread_join(&p->threads[i]);
}

static rm_result append_all(packing *p)
{
    size_t wanted = rmi_at_most(p->desc->threads ? p->desc->threads : rmi_core_count(), MOST_THREADS);
    p->slot_count = wanted * SLOTS_PER_THREAD;
    p->slots = rmi_alloc_zeroed(&p->allocator, p->slot_count, sizeof *p->slots);
    if (!p->slots)
        return RM_ERR_NO_MEMORY;
    /* A thread that can't start only makes it slower. */
    while (p->thread_count + 1 < wanted &&
           rmi_thread_start(&p->threads[p->thread_count], "resmgr-pack", run_packing_thread, p) == RM_OK)
        p->thread_count++;

    worker w;
    start_worker(p, &w, true);
    rm_result result = report_progress(p);
    while (result == RM_OK && p->output.progress.files < p->inputs.files.count) {
        result = append_next(p, &w);
        if (result == RM_OK)
            result = report_progress(p);
    }
    stop_threads(p);
    rmi_compressor_free(&w.encoder.compressor);
    for (size_t i = 0; i < p->slot_count; i++)
        free_job(&w, &p->slots[i].job);
    rmi_free(&p->allocator, p->slots, p->slot_count * sizeof *p->slots);
    return result;
}

static rm_result check_arguments(const char *path, const rm_pack_desc *desc)
{
    if (!path || !desc)
        return rm_fail(RM_ERR_ARGUMENT, "rm_pack_build needs a path and a desc");
    if ((desc->file_count > 0 && !desc->files) || (desc->order_count > 0 && !desc->order))
        return rm_fail(RM_ERR_ARGUMENT, "rm_pack_desc has a count without its list");
    if ((unsigned)desc->codec > RM_CODEC_ZSTD)
        return rm_fail(RM_ERR_ARGUMENT, "%u is not an rm_codec", (unsigned)desc->codec);
    return RM_OK;
}

rm_result rmi_pack_build_from(const char *path, const rm_source_desc *source, const rm_pack_desc *desc,
                              rm_pack_progress *totals)
{
    if (totals)
        *totals = (rm_pack_progress){0};
    rm_result result = check_arguments(path, desc);
    if (result != RM_OK)
        return result;
    rm_allocator allocator = rmi_allocator_or_default(&desc->allocator);
    packing *p = RMI_NEW(&allocator, packing);
    if (!p)
        return RM_ERR_NO_MEMORY;
    p->desc = desc;
    p->allocator = allocator;
    rmi_pack_budget_init(&p->budget, &allocator);
    rmi_mutex_init(&p->mutex);
    rmi_condition_init(&p->changed);

    result = rmi_pack_inputs_open(&p->inputs, &p->allocator, desc, source, path);
    if (result == RM_OK)
        result = rmi_pack_output_open(&p->output, &p->allocator, path, &p->inputs);
    if (result == RM_OK)
        result = rmi_pack_output_close(&p->output, append_all(p));
    if (totals)
        *totals = p->output.progress;

    /* Destroying the private manager may set the last error. */
    (void)snprintf(p->message, sizeof p->message, "%s", rm_last_message());
    rmi_pack_inputs_close(&p->inputs, &p->allocator);
    if (result != RM_OK)
        rm_fail(result, "%s", p->message);
    rmi_condition_destroy(&p->changed);
    rmi_mutex_destroy(&p->mutex);
    rmi_pack_budget_destroy(&p->budget);
    RMI_DELETE(&allocator, p);
    return result;
}

rm_result rm_pack_build(const char *path, const rm_pack_desc *desc, rm_pack_progress *totals)
{
    return rmi_pack_build_from(path, NULL, desc, totals);
}
