/* What an operation says about itself. All else, from the command line to fusion, works from this.
 *
 * An operation is one `const vx_op vx_op_NAME` in a file under src/ops. The build finds it there.
 */
#ifndef VX_GRAPH_OP_H
#define VX_GRAPH_OP_H

#include "base/box.h"
#include "base/rows.h"
#include "base/type.h"
#include "base/world.h"
#include "graph/param.h"

enum {
    VX_MAX_INPUTS = 16,
    VX_MAX_PARAMS = 24,
    VX_MAX_RADIUS = 16384,
};

typedef struct vx_builder vx_builder;
typedef struct vx_iteration vx_iteration;
typedef struct vx_job vx_job;
typedef struct vx_node vx_node;
typedef struct vx_result vx_result;

typedef enum vx_kind {
    VX_POINT,     /* a formula for each sample; fuses into its neighbours */
    VX_STENCIL,   /* each sample from a few others, which `region` names */
    VX_REDUCTION, /* a table from whole images */
    VX_GLOBAL,    /* any sample may depend on any other */
    VX_COMPOSITE, /* made of other operations */
    VX_ITERATIVE, /* made of others too, but it chooses them from what the earlier ones gave */
} vx_kind;

/* In the order of vx_border_names. */
typedef enum vx_border {
    VX_NEAREST,
    VX_CONSTANT,
    VX_REFLECT,
    VX_MIRROR,
    VX_WRAP,
} vx_border;

/* What an operation reads of one input. `box` may reach outside the image, where `border` rules. */
typedef struct vx_region {
    vx_box box;
    vx_border border;
} vx_region;

/* What a scan's callbacks use: their inputs, their outputs, or both. */
enum {
    VX_READS = 1,
    VX_WRITES = 2,
    VX_CONCURRENT = 4, /* they may run side by side */
};

/* A device as planning and kernels see it. */
typedef struct vx_target {
    bool cpu_shape;      /* few work-items that loop, rather than many small ones */
    bool padded;         /* images are copied to the device, and their rows aligned on the way */
    bool has_double;     /* float64 arithmetic */
    bool has_atomics_64; /* atomic minima of 64-bit integers */
    bool exact_division; /* float32 division and sqrt can be correctly rounded */
    bool caps_registers; /* its compiler takes a limit on a work-item's registers */
    bool wide;           /* 64-bit indices even where 32 bits would do */
    int64_t compute_units;
    int64_t group; /* work-items in a work-group that shares local memory: a power of two */
    int64_t local_memory;
} vx_target;

typedef struct vx_define {
    const char *name;
    int64_t value;
} vx_define;

typedef struct vx_scalar {
    voxcl_type type;
    vx_number value;
} vx_scalar;

/* One point operation as device code: a file, or generated text, that defines
 *
 *     INLINE vec(R) STEP(Place at, vec(A) a, [vec(B) b, ...], [scalars...], [constants...])
 *
 * Defines specialise the source. Scalars are kernel arguments, so a new value costs no compile.
 * Both lists end at the first empty entry. On a device without float64, `gives`, scalars and
 * constants of that type are float32. */
typedef struct vx_formula {
    const char *file; /* under src/ */
    const char *code; /* in place of a file; the node owns it */
    voxcl_type gives; /* R, if that is not the node's type, to which it is then cast */
    bool placed;      /* it reads more of `at` than the channel */
    vx_define defines[4];
    vx_scalar scalars[6];

    /* Any number of scalars of 4 or 8 bytes, which the node owns. Those that a kernel's arguments
     * have no room for are written into its source. */
    const vx_scalar *constants;
    size_t constant_count;
} vx_formula;

/* How the values of a result relate to those of an input. */
typedef enum vx_values {
    VX_NEW_SCALE,   /* they measure something else, as a derivative or a distance does */
    VX_MAPPED,      /* they do too, but equal values stay equal, as under a look-up table */
    VX_SAME_SCALE,  /* they are new values of the same quantity, as after a blur */
    VX_SAME_VALUES, /* each is one of the input's, or a fill */
} vx_values;

/* `count` channels of an image, as successive channels of a result. */
typedef struct vx_channel_run {
    const vx_result *of;
    int64_t start, step, count;
} vx_channel_run;

/* What a result is made from, which decides the metadata that stay true of it. */
typedef struct vx_lineage {
    const vx_result
        *values_of; /* NULL, with VX_MAPPED, if the operation has a few values of its own */
    vx_values values;
    const vx_result *grid_of;    /* the image whose world it lies in; NULL for none */
    vx_channel_run channels[64]; /* ends at the first that is of no image */
    voxcl_type scale;            /* the integer type whose range a new scale is meant to fill */
    bool is_moved; /* its content is turned or deformed in the world, not just sampled anew */
} vx_lineage;

/* Makes a result from other operations; see builder.h. The result belongs to the builder. */
typedef vx_result *vx_compose_fn(vx_builder *builder, vx_result *input, const void *args);

/* `args` is everywhere the struct that `params` describes; see param.h. */
typedef struct vx_op {
    const char *name;
    const char *family;
    const char *summary;
    const char *details;
    const vx_param *params; /* ends with an empty entry; may be NULL */
    vx_kind kind;
    vx_values values;
    const char *second; /* the name of a second image that it gives, such as "transform"; or NULL */
    bool gives_table;
    bool spans_time;  /* it runs once, rather than once for each time point */
    bool many_frames; /* a job may take several time points, as any point operation's may; see
                         exec/job.h */
    bool global;      /* a composite whose steps are local, but between them reach everywhere */
    bool costly;      /* a point operation too dear to repeat for each tap of a stencil */
    bool narrows;     /* it can turn float64 into float32 on a device without float64 */
    bool bare; /* its kernel takes plain buffers, so nothing fuses into it; it may have no input */
    bool dry_runs_on_zeros; /* in a dry run its downloads give zeros, and it goes on to its later
                               kernels; see exec/precompile.h */
    size_t state_size;

    /* A reduction or global operation that can work a tile at a time does so through vx_job_scan,
     * and says here how many of its scans read its inputs, at most. `region` and `scratch` are
     * then asked about a tile. With 0 and no `region`, it needs each time point whole. */
    int scans;
    bool writes_from_state; /* the scan that writes its result reads no input, only state slots */

    /* Checks the arguments, and fills in the node's state, further inputs and outputs. The node
     * starts with the current image as its one input, and an output just like it or a table. A step
     * of a composite starts with its state and all its inputs, gets the composite's `args`, and may
     * lack this.
     */
    voxcl_status (*infer)(vx_node *node, const void *args);

    /* Frees what the state points to, even after a failed `infer`. May be NULL. */
    void (*free_state)(void *state);

    /* A composite has this in place of all the other functions. */
    vx_compose_fn *compose;

    /* An iterative operation has this and `infer`. It is called when the result is first asked for,
     * and gives a new image with the node's type and geometry; see iteration.h. */
    vx_result *(*iterate)(vx_iteration *iteration);

    /* What it does instead if its input has the role labels. May be NULL. */
    vx_compose_fn *on_labels;

    /* Takes the place of vx_apply in a user's call. May be NULL. */
    vx_result *(*apply)(const struct vx_op *op, vx_result *input, const void *args);

    /* Corrects a lineage that says: `values`, the grid and the channels are those of the input. May
     * be NULL. */
    void (*lineage)(const void *args, const vx_result *result, vx_lineage *lineage);

    /* What `output`, a box of the result, needs of an input. NULL means the same box for a point
     * operation or one that scans, and the whole of every input for the rest. A result never
     * depends on the box that it is computed in. */
    vx_region (*region)(const vx_node *node, int input, const vx_box *output);

    /* A point operation's code for time point `frame`. `table` is its table input, if it has one.
     * Only the values of its scalars may change with time. */
    vx_formula (*formula)(const vx_node *node, const vx_rows *table, int64_t frame);

    /* Any other operation launches its kernels here; see exec/job.h. */
    voxcl_status (*run)(vx_job *job);

    /* The most device memory that `run` takes for a time point of `output`, beyond inputs and
     * outputs. */
    int64_t (*scratch)(const vx_node *node, const vx_target *target, const vx_box *output);

    /* Adds what --explain says of a node beyond its name. May be NULL. */
    void (*explain)(const vx_node *node, vx_text *text);
} vx_op;

/* The built-in operations, in order of name. Both end with NULL. */
extern const vx_op *const vx_ops[];
extern const char *const vx_op_names[];

/* Adds an operation, which must last as long as the process, to the registry. */
voxcl_status vx_op_add(const vx_op *op);

/* NULL, with the nearest name in the failure, if there is none. */
const vx_op *vx_op_find(const char *name);

/* An operation's parameters are its own and then, if it gives an image and lacks one, `type`. */
size_t vx_op_own_params(const vx_op *op);
size_t vx_op_param_count(const vx_op *op);
const vx_param *vx_op_param(const vx_op *op, size_t index);
voxcl_status vx_op_find_param(const vx_op *op, const char *name, size_t *index);

#endif
