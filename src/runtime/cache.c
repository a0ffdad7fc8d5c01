/* A cache file is a header, the key, the signatures with their terminator, and the binary. It is
 * named by a hash of the key, and holds the whole key so that a collision is only a miss. */
#include "runtime/cache.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>
#include <voxcl/runtime/program.h>

#include "base/memory.h"

enum {
    NAME_SIZE = 64,
    HASH_DIGITS = 16,
    LOCK_FILES = 64,
    LOCK_POLL_MS = 5,
    LOCK_PATIENCE_MS = 30000,
    HOUR = 3600,
};

static const char magic[8] = "voxclp1\n";
static const char ending[] = ".program";

typedef struct header {
    char magic[8];
    uint64_t checksum; /* of all that follows it */
    uint64_t key_size, signatures_size, binary_size;
} header;

/* FNV-1a. */
static uint64_t hash(const void *bytes, size_t count)
{
    uint64_t value = 0xcbf29ce484222325;
    for (const unsigned char *byte = bytes; count-- > 0; byte++)
        value = (value ^ *byte) * 0x100000001b3;
    return value;
}

static uint64_t checksum(const char *file, size_t size)
{
    return hash(file + offsetof(header, key_size), size - offsetof(header, key_size));
}

static void name_entry(const char *key, char name[NAME_SIZE])
{
    snprintf(name, NAME_SIZE, "%016" PRIx64 "%s", hash(key, strlen(key)), ending);
}

static bool add_variable(vx_text *path, const char *variable, const char *rest)
{
    const char *value = getenv(variable);
    /* The XDG Base Directory Specification has a relative path ignored. */
    const bool given = value && (strncmp(variable, "XDG_", 4) == 0 ? *value == '/' : *value);
    if (given)
        vx_text_printf(path, "%s%s", value, rest);
    return given;
}

static void make_folders(char *path)
{
    for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(path, 0700);
        *slash = '/';
    }
    mkdir(path, 0700);
}

static bool is_private(const struct stat *status)
{
    return status->st_uid == geteuid() && !(status->st_mode & (S_IWGRP | S_IWOTH));
}

/* Entries go in a folder of our own, since the one that the user names may be shared. For the same
 * reason ours must not be a link, which anyone there could have aimed at another of the user's. */
static vx_text folder_path(void)
{
    vx_text path = {0};
    if (add_variable(&path, "VOXCL_CACHE_DIR", "") ||
        add_variable(&path, "XDG_CACHE_HOME", "/voxcl") ||
        add_variable(&path, "HOME", "/.cache/voxcl"))
        vx_text_printf(&path, "/programs-%lu", (unsigned long)geteuid());
    return path;
}

int vx_cache_open(void)
{
    vx_text path = folder_path();
    int folder = -1;
    for (int attempt = 0; path.data && !path.failed && folder < 0 && attempt < 2; attempt++) {
        if (attempt > 0)
            make_folders(path.data);
        folder = open(path.data, O_RDONLY | O_DIRECTORY | O_CLOEXEC | O_NOFOLLOW);
    }
    struct stat status;
    if (folder >= 0 && (fstat(folder, &status) != 0 || !is_private(&status))) {
        vx_log(VOXCL_LOG_NOTE, "not using the cache in %s: other users can write there", path.data);
        close(folder);
        folder = -1;
    }
    if (folder >= 0 && status.st_mode & (S_IRWXG | S_IRWXO))
        fchmod(folder, status.st_mode & S_IRWXU); /* entries hold the source of users' kernels */
    vx_text_free(&path);
    return folder;
}

bool vx_cache_parse(const void *file, size_t size, const char *key, vx_cache_entry *entry)
{
    header h;
    if (size < sizeof h)
        return false;
    memcpy(&h, file, sizeof h);
    const char *body = (const char *)file + sizeof h;
    if (memcmp(h.magic, magic, sizeof magic) != 0 || h.key_size != strlen(key) ||
        h.signatures_size == 0 || h.signatures_size > size || h.binary_size == 0 ||
        h.binary_size > size || sizeof h + h.key_size + h.signatures_size + h.binary_size != size ||
        memcmp(body, key, h.key_size) != 0 || body[h.key_size + h.signatures_size - 1] != '\0' ||
        h.checksum != checksum(file, size))
        return false;
    entry->signatures = body + h.key_size;
    entry->binary = (const unsigned char *)entry->signatures + h.signatures_size;
    entry->binary_size = h.binary_size;
    return true;
}

bool vx_cache_load(int folder, const char *key, vx_cache_entry *entry)
{
    char name[NAME_SIZE];
    name_entry(key, name);
    const int file = openat(folder, name, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    if (file < 0)
        return false;
    struct stat status;
    const bool plausible = fstat(file, &status) == 0 && S_ISREG(status.st_mode) &&
                           is_private(&status) && status.st_size <= VX_CACHE_BYTES;
    char *bytes = plausible ? malloc((size_t)status.st_size + 1) : NULL;
    const bool sound = bytes && read(file, bytes, (size_t)status.st_size) == status.st_size &&
                       vx_cache_parse(bytes, (size_t)status.st_size, key, entry);
    if (sound && time(NULL) - status.st_mtime > HOUR)
        futimens(file, NULL); /* it is in use: keep it from eviction */
    close(file);
    if (sound)
        entry->storage = bytes;
    else
        free(bytes);
    return sound;
}

typedef struct cached_file {
    char name[NAME_SIZE];
    time_t used;
    uint64_t bytes;
} cached_file;

static int oldest_first(const void *a, const void *b)
{
    const time_t first = ((const cached_file *)a)->used, second = ((const cached_file *)b)->used;
    return (first > second) - (first < second);
}

/* An entry, or the temporary file of a writer that may have been killed. */
static bool is_ours(const char *name)
{
    return strlen(name) < NAME_SIZE && strspn(name, "0123456789abcdef") == HASH_DIGITS &&
           strncmp(name + HASH_DIGITS, ending, strlen(ending)) == 0;
}

typedef VX_LIST(cached_file) cached_files;

/* Gives their bytes. */
static uint64_t list_files(int folder, cached_files *files)
{
    const int own = openat(folder, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    DIR *listing = own < 0 ? NULL : fdopendir(own);
    if (!listing) {
        if (own >= 0)
            close(own);
        return 0;
    }
    uint64_t total = 0;
    struct stat status;
    for (const struct dirent *item; (item = readdir(listing));) {
        if (!is_ours(item->d_name) || fstatat(folder, item->d_name, &status, AT_SYMLINK_NOFOLLOW))
            continue;
        cached_file file = {.used = status.st_mtime, .bytes = (uint64_t)status.st_size};
        memcpy(file.name, item->d_name, strlen(item->d_name));
        if (VX_PUSH(*files, file) == VOXCL_OK)
            total += file.bytes;
    }
    closedir(listing);
    return total;
}

voxcl_status voxcl_cache_describe(voxcl_cache_info *info)
{
    voxcl_cache_info ours = {.size = sizeof ours, .most_bytes = VX_CACHE_BYTES};
    vx_text path = folder_path();
    const char *name = vx_text_string(&path);
    if (name)
        snprintf(ours.folder, sizeof ours.folder, "%s", name);
    const int folder = vx_cache_open();
    if (folder >= 0) {
        cached_files files = {0};
        ours.usable = faccessat(folder, ".", W_OK, 0) == 0;
        ours.bytes = list_files(folder, &files);
        ours.programs = files.count;
        free(files.items);
        close(folder);
    }
    const voxcl_status status = name ? vx_struct_out(info, &ours, sizeof ours) : VOXCL_ERROR_MEMORY;
    vx_text_free(&path);
    return status;
}

static void evict(int folder, uint64_t limit)
{
    cached_files files = {0};
    uint64_t total = list_files(folder, &files);
    if (total > limit)
        qsort(files.items, files.count, sizeof *files.items, oldest_first);
    for (size_t i = 0; total > limit && i < files.count; total -= files.items[i++].bytes)
        unlinkat(folder, files.items[i].name, 0);
    free(files.items);
}

/* There is no fsync: after a crash, the checksum tells. */
static void write_entry(int folder, const char *key, const vx_text *bytes)
{
    static atomic_uint serial;
    char name[NAME_SIZE], temporary[2 * NAME_SIZE];
    name_entry(key, name);
    snprintf(temporary, sizeof temporary, "%s.%ld.%u", name, (long)getpid(), serial++);
    unlinkat(folder, temporary, 0); /* a killed writer's: in a container, process ids repeat */
    const int file = openat(folder, temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (file < 0)
        return;
    const bool written = write(file, bytes->data, bytes->length) == (ssize_t)bytes->length;
    if (close(file) != 0 || !written || renameat(folder, temporary, folder, name) != 0)
        unlinkat(folder, temporary, 0);
}

void vx_cache_store(int folder, const char *key, const vx_cache_entry *entry, uint64_t limit)
{
    header h = {.key_size = strlen(key),
                .signatures_size = strlen(entry->signatures) + 1,
                .binary_size = entry->binary_size};
    memcpy(h.magic, magic, sizeof magic);
    vx_text bytes = {0};
    vx_text_add_bytes(&bytes, &h, sizeof h);
    vx_text_add_bytes(&bytes, key, h.key_size);
    vx_text_add_bytes(&bytes, entry->signatures, h.signatures_size);
    vx_text_add_bytes(&bytes, entry->binary, h.binary_size);
    if (!bytes.failed && bytes.length <= limit) {
        h.checksum = checksum(bytes.data, bytes.length);
        memcpy(bytes.data, &h, sizeof h);
        evict(folder, limit - bytes.length);
        write_entry(folder, key, &bytes);
    }
    vx_text_free(&bytes);
}

/* Keys share a few lock files, which then never need removing. */
int vx_cache_lock(int folder, const char *key)
{
    char name[NAME_SIZE];
    snprintf(name, sizeof name, "lock-%02u", (unsigned)(hash(key, strlen(key)) >> 32) % LOCK_FILES);
    const int lock = openat(folder, name, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0600);
    for (int waited = 0; lock >= 0 && waited < LOCK_PATIENCE_MS; waited += LOCK_POLL_MS) {
        if (flock(lock, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK)
            break;
        nanosleep(&(struct timespec){.tv_nsec = LOCK_POLL_MS * 1000000L}, NULL);
    }
    return lock;
}

void vx_cache_unlock(int lock)
{
    if (lock < 0)
        return;
    flock(lock, LOCK_UN); /* closing is not enough if a forked child has the descriptor too */
    close(lock);
}
