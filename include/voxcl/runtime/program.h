/* Programs: OpenCL C, built for every device of a context.
 *
 * Every program goes through the disk cache in $VOXCL_CACHE_DIR, by default $XDG_CACHE_HOME/voxcl.
 * A cache that is damaged, read-only or missing costs only time. */
#ifndef VOXCL_RUNTIME_PROGRAM_H
#define VOXCL_RUNTIME_PROGRAM_H

#include <voxcl/runtime/context.h>

VOXCL_BEGIN

typedef struct voxcl_program voxcl_program;

/* The lists end with NULL. The defines come first, then the preamble, then the source, whose lines
 * keep their own numbers in messages. */
typedef struct voxcl_program_options {
    size_t size;
    const char *name;  /* for messages */
    const char *flags; /* for the compiler; -cl-std=CL1.2 unless they name another */
    const char *preamble;
    const char *const *defines;       /* "NAME" or "NAME=VALUE" */
    const char *const *include_paths; /* folders, searched after the including file's own */
} voxcl_program_options;

/* Builds OpenCL C, or loads it from the disk cache, which notices a changed #include too.
 * A failure's message holds the whole build log. `options` may be NULL. */
VOXCL_API voxcl_program *voxcl_program_create(voxcl_context *context, const char *source,
                                              const voxcl_program_options *options);

/* The same for the source in a file. */
VOXCL_API voxcl_program *voxcl_program_read(voxcl_context *context, const char *path,
                                            const voxcl_program_options *options);
VOXCL_API voxcl_program *voxcl_program_retain(voxcl_program *program);
VOXCL_API void voxcl_program_release(voxcl_program *program);
VOXCL_API bool voxcl_program_was_cached(const voxcl_program *program);

/* Borrowed from the program. NULL, and no failure, past the last. */
VOXCL_API const char *voxcl_program_kernel_name(const voxcl_program *program, size_t index);

typedef struct voxcl_cache_info {
    size_t size;
    char folder[4096]; /* empty if no variable names one */
    bool usable;       /* it exists, and only this user can write there */
    uint64_t programs, bytes;
    uint64_t most_bytes; /* past this, those unused for longest go */
} voxcl_cache_info;

/* Makes the disk cache's folder if need be, and looks in it. It needs no driver. */
VOXCL_API voxcl_status voxcl_cache_describe(voxcl_cache_info *info);

/* Each context has a store of named programs, so that distant parts of a program can share them.
 *
 * voxcl_store_add gives a reference to the program called `name`, and builds it unless the store
 * has it; threads that ask together wait for one build. A name stands for one source and options.
 * The store holds no reference of its own: a program leaves it at its last release. A program that
 * does not compile stays, and gives its build log again, until it is purged. */
VOXCL_API voxcl_program *voxcl_store_add(voxcl_context *context, const char *name,
                                         const char *source, const voxcl_program_options *options);
VOXCL_API voxcl_program *voxcl_store_get(voxcl_context *context, const char *name);

/* The number of names in the store, and, on forgetting the failed builds, of those. */
VOXCL_API size_t voxcl_store_count(voxcl_context *context);
VOXCL_API size_t voxcl_store_purge(voxcl_context *context);

VOXCL_END

#endif
