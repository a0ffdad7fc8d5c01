#include "exec/budget.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/parallel.h"
#include "base/text.h"

/* What a unit multiplies by, or 0 if it is none. */
static double unit_factor(const char *unit)
{
    static const char *const names[][3] = {
        {"", "B", "bytes"}, {"K", "KiB", "kB"}, {"M", "MiB", "MB"},
        {"G", "GiB", "GB"}, {"T", "TiB", "TB"},
    };
    for (size_t power = 0; power < VX_COUNT(names); power++)
        for (size_t i = 0; i < 3; i++)
            if (vx_same_word(unit, names[power][i]))
                return pow(i == 2 ? 1000 : 1024, (double)power);
    return 0;
}

voxcl_status voxcl_parse_size(const char *text, uint64_t *bytes)
{
    if (!text || !bytes)
        return vx_fail(VOXCL_ERROR_ARGUMENT, "the size or the place for it is NULL");
    const char *unit = text;
    double value = 0;
    if (vx_scan_double(&unit, &value))
        value *= unit_factor(unit + strspn(unit, " "));
    if (!(value >= 1 && value <= 0x1p62))
        return vx_fail(VOXCL_ERROR_ARGUMENT, "'%s' is not a size, such as 512MiB or 2GB", text);
    *bytes = (uint64_t)value;
    return VOXCL_OK;
}

/* That of the machine, or of the container if it has less. */
static int64_t physical_memory(void)
{
    static const char *const limits[] = {"/sys/fs/cgroup/memory.max",
                                         "/sys/fs/cgroup/memory/memory.limit_in_bytes"};
    int64_t bytes = (int64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
    for (size_t i = 0; i < VX_COUNT(limits); i++) {
        char line[32];
        FILE *file = fopen(limits[i], "re");
        const int64_t limit = file && fgets(line, sizeof line, file) ? strtoll(line, NULL, 10) : 0;
        bytes = limit > 0 ? vx_min(bytes, limit) : bytes;
        if (file)
            fclose(file);
    }
    return bytes > 0 ? bytes : INT64_MAX;
}

static voxcl_status choose_limit(uint64_t given, const char *variable, int64_t *limit)
{
    const char *text = getenv(variable);
    if (!given && text && *text)
        VX_TRY(vx_blame(voxcl_parse_size(text, &given), variable));
    if (given)
        *limit = given < INT64_MAX / 2 ? (int64_t)given : INT64_MAX / 2;
    return VOXCL_OK;
}

voxcl_status vx_budget_set(vx_budget *budget, uint64_t memory, uint64_t host_memory)
{
    vx_amount limit = {INT64_MAX, physical_memory() / 4 * 3};
    VX_TRY(choose_limit(memory, "VOXCL_MEMORY", &limit.device));
    VX_TRY(choose_limit(host_memory, "VOXCL_HOST_MEMORY", &limit.host));
    pthread_mutex_lock(&budget->lock);
    budget->limit = limit;
    pthread_mutex_unlock(&budget->lock);
    return VOXCL_OK;
}

vx_amount vx_budget_limit(vx_budget *budget)
{
    pthread_mutex_lock(&budget->lock);
    const vx_amount limit = budget->limit;
    pthread_mutex_unlock(&budget->lock);
    return limit;
}

void vx_budget_init(vx_budget *budget)
{
    pthread_mutex_init(&budget->lock, NULL);
    pthread_cond_init(&budget->returned, NULL);
}

void vx_budget_free(vx_budget *budget)
{
    pthread_mutex_destroy(&budget->lock);
    pthread_cond_destroy(&budget->returned);
}

static bool has_room(const vx_budget *budget, vx_amount amount, int64_t memory)
{
    const vx_amount *taken = &budget->taken;
    return (taken->device == 0 || amount.device == 0 || amount.device <= memory - taken->device) &&
           (taken->host == 0 || amount.host == 0 ||
            amount.host <= budget->limit.host - taken->host);
}

bool vx_budget_try_take(vx_budget *budget, vx_amount amount, int64_t memory)
{
    pthread_mutex_lock(&budget->lock);
    if (!has_room(budget, amount, memory))
        vx_wait_a_moment(&budget->returned, &budget->lock);
    const bool room = has_room(budget, amount, memory);
    if (room) {
        budget->taken.device += amount.device;
        budget->taken.host += amount.host;
    }
    pthread_mutex_unlock(&budget->lock);
    return room;
}

void vx_budget_return(vx_budget *budget, vx_amount amount)
{
    pthread_mutex_lock(&budget->lock);
    budget->taken.device -= amount.device;
    budget->taken.host -= amount.host;
    pthread_cond_broadcast(&budget->returned);
    pthread_mutex_unlock(&budget->lock);
}
