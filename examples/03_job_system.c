/* Loading on the engine's own job system: the library starts no thread. It calls wake for each job that it queues,
 * and the engine answers each with one rm_work, whenever and wherever it likes. */
#include <pthread.h>
#include <resmgr/resmgr.h>
#include <stdio.h>

enum { THREADS = 3, SPRITES = 8 };

/* The least that can stand for a job system. */
typedef struct job_system {
    pthread_mutex_t mutex; /* guards the fields below */
    pthread_cond_t changed;
    unsigned queued;
    bool stopping;
    rm_manager *rm;
} job_system;

/* This may not call the library: it only passes the job on. */
static void queue_job(void *user)
{
    job_system *jobs = user;
    pthread_mutex_lock(&jobs->mutex);
    jobs->queued++;
    pthread_cond_signal(&jobs->changed);
    pthread_mutex_unlock(&jobs->mutex);
}

static void *run_jobs(void *user)
{
    job_system *jobs = user;
    pthread_mutex_lock(&jobs->mutex);
    while (!jobs->stopping) {
        if (jobs->queued == 0) {
            pthread_cond_wait(&jobs->changed, &jobs->mutex);
            continue;
        }
        jobs->queued--;
        pthread_mutex_unlock(&jobs->mutex);
        rm_work(jobs->rm);
        pthread_mutex_lock(&jobs->mutex);
    }
    pthread_mutex_unlock(&jobs->mutex);
    return NULL;
}

static void stop_jobs(job_system *jobs, const pthread_t *threads, int count)
{
    pthread_mutex_lock(&jobs->mutex);
    jobs->stopping = true;
    pthread_cond_broadcast(&jobs->changed);
    pthread_mutex_unlock(&jobs->mutex);
    for (int i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
}

static void load_sprites(rm_manager *rm)
{
    static const char *const names[SPRITES] = {"sprites/coin.png",   "sprites/gem.png",  "sprites/heart.png",
                                               "sprites/key.png",    "sprites/moon.png", "sprites/potion.png",
                                               "sprites/shield.png", "sprites/star.png"};
    rm_type image = rm_register_image(rm);
    rm_handle sprites[SPRITES];
    for (int i = 0; i < SPRITES; i++)
        sprites[i] = rm_acquire_async(rm, image, names[i]);

    /* The game's frames. With wake set, rm_update leaves the loading to the jobs. */
    while (rm_get_stats(rm, image).pending > 0)
        rm_update(rm, 2000);

    int ready = 0;
    for (int i = 0; i < SPRITES; i++) {
        ready += rm_status(rm, sprites[i]) == RM_OK;
        rm_release(rm, sprites[i]);
    }
    printf("the job system loaded %d of %d sprites\n", ready, SPRITES);
}

int main(void)
{
    job_system jobs = {.mutex = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};
    jobs.rm = rm_create(&(rm_config){.wake = queue_job, .user = &jobs});
    rm_mount_dir(jobs.rm, "examples/assets", NULL);

    pthread_t threads[THREADS];
    int started = 0;
    while (started < THREADS && pthread_create(&threads[started], NULL, run_jobs, &jobs) == 0)
        started++;
    if (started > 0)
        load_sprites(jobs.rm);

    /* First the jobs, so that none calls a manager that has gone. */
    stop_jobs(&jobs, threads, started);
    rm_destroy(jobs.rm);
    return 0;
}
