/* The arguments of one call: reading them from text, checking them, and applying them. */
#ifndef VX_GRAPH_ARGS_H
#define VX_GRAPH_ARGS_H

#include "graph/graph.h"

/* So that a radius that comes out of a division as 1.9999999 still reaches 2. */
#define VX_RADIUS_SLACK 1e-6

/* Which field counts depends on the parameter's kind. */
typedef struct vx_arg {
    bool given;           /* by the caller; a default fills in the rest but not this */
    vx_number number;     /* BOOL, INTEGER, NUMBER; the index of a CHOICE; a TYPE */
    vx_per_axis per_axis; /* LENGTHS, INTEGERS, SIZE; the first two values of a RANGE */
    vx_result *result;    /* IMAGE, MATRIX, TABLE */
    bool transposed;      /* a MATRIX that is to be read with x and y exchanged */
    char *text;           /* TEXT */
} vx_arg;

/* A call's values in the order of the parameters, for code that handles any operation. It is also
 * the first field of each operation's own struct. */
typedef struct vx_args {
    const vx_param *params;
    vx_arg at[VX_MAX_PARAMS];
    voxcl_compute_fn *compute; /* of a user's call; see vx_compute_now */
    void *compute_user;
} vx_args;

/* A new struct of the operation's own, to be freed. It borrows the texts and results of `args`. */
void *vx_args_parse(const vx_args *args);

/* Here and below, `args` is such a struct and `field` points into it. Gives the field's parameter,
 * and its value as the call holds it. */
const vx_param *vx_param_of(const void *args, const void *field);
const vx_arg *vx_arg_of(const void *args, const void *field);

/* For passing a value on to another operation; see vx_named. */
#define VX_ARG(args, field) vx_arg_of(args, &(args)->field)

/* Whether the caller gave the value, rather than leaving it to a default. */
#define VX_GIVEN(args, field) (VX_ARG(args, field)->given)

/* Each checks the value against the parameter's kind and range. */
voxcl_status vx_arg_set_text(vx_arg *arg, const vx_param *param, const char *text);
voxcl_status vx_arg_set_number(vx_arg *arg, const vx_param *param, vx_number number);
voxcl_status vx_arg_set_per_axis(vx_arg *arg, const vx_param *param, const vx_per_axis *values);
voxcl_status vx_arg_set_result(vx_arg *arg, const vx_param *param, vx_result *result);

/* A LENGTHS or INTEGERS argument for each axis of `image`, in voxels. An absent axis gets 0. */
voxcl_status vx_args_per_axis(const void *args, const vx_per_axis *field, const voxcl_info *image,
                              double values[3]);

/* The same for the reach of a window or a blur. With `slices` it is 0 along z. It fails for lengths
 * in a unit across axes that are not perpendicular. */
voxcl_status vx_args_reach(const void *args, const vx_per_axis *field, const voxcl_info *image,
                           bool slices, double values[3]);

/* The same for a window that takes whole voxels, which fails if a radius above 0 reaches none. */
voxcl_status vx_args_radius(const void *args, const vx_per_axis *field, const voxcl_info *image,
                            bool slices, double values[3]);

/* A SIZE argument as a number of the voxels of `image`, which need not be whole. */
voxcl_status vx_args_size(const void *args, const vx_per_axis *field, const voxcl_info *image,
                          double *voxels);

/* A matrix such as "1,2,1;2,4,2;1,2,1" as a float64 image. '|' divides planes. */
voxcl_image *vx_parse_matrix(const char *text);

/* The lazy result of `op` on `input`, with its own struct of arguments. NULL passes through. */
vx_result *vx_apply(const vx_op *op, vx_result *input, const void *args);

/* The result of a whole call, whose failure does not name `op`. `args` ends with an empty entry. */
struct vx_named;
vx_result *vx_call_named(const vx_op *op, vx_result *input, const struct vx_named *args);

/* A call of any operation. It takes over `owner`, which keeps `op` alive. */
voxcl_call *vx_call_create(const vx_op *op, voxcl_image *input, vx_hold owner);

#endif
