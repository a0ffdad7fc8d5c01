/* Making one operation from others. A composite or an iteration calls public operations with
 * vx_call, and adds steps of its own with vx_step.
 *
 * A builder owns all that is made with it, until the composite's `compose` returns. A function here
 * that fails gives NULL, and so does one that is given NULL, so a composite checks nothing:
 *
 *     vx_result *mask = vx_call(b, "threshold", input, {"above", .number = level});
 *     return vx_call(b, "label", mask, {"connectivity", .text = "full"});
 */
#ifndef VX_GRAPH_BUILDER_H
#define VX_GRAPH_BUILDER_H

#include "graph/args.h"

struct vx_builder {
    const void *args; /* of the composite that is being built, or NULL */
    VX_LIST(vx_result *) made;
};

/* An argument of a call: text as on the command line, or one of the others.
 *
 * The last two pass on the composite's own arguments. Those follow the axes of its input, so the
 * operation that gets them does not transpose a narrow image. */
typedef struct vx_named {
    const char *name;
    const char *text;
    vx_number number;
    const vx_per_axis *per_axis;
    vx_result *result;
    const vx_arg *arg;
    const vx_args *all; /* each that was given, to the parameter of its name */
} vx_named;

#define VX_SAME_ARGS(args)                                                                         \
    {                                                                                              \
        "", .all = (const vx_args *)(args)                                                         \
    }

/* Calls a public operation as a user would, so what is not named has its default. For no arguments,
 * give {0}. */
#define vx_call(builder, name, input, ...)                                                         \
    vx_add_call(builder, name, input, (const vx_named[]){__VA_ARGS__, {0}})
vx_result *vx_add_call(vx_builder *builder, const char *name, vx_result *input,
                       const vx_named *args);

/* Adds a step that is not a public operation. Its node gets a copy of `state`, which may be NULL
 * for zeros, and the inputs that follow. Its `infer` gets the builder's arguments. */
#define vx_step(builder, op, state, ...)                                                           \
    vx_add_step(builder, op, state, (vx_result *const[]){__VA_ARGS__},                             \
                (int)VX_COUNT(((vx_result *const[]){__VA_ARGS__})))
vx_result *vx_add_step(vx_builder *builder, const vx_op *op, const void *state,
                       vx_result *const *inputs, int count);

/* Computes a table at once, for an operation whose result's shape depends on it. Only a user's own
 * call can. Whatever can wait for a request should be an iteration instead. */
voxcl_status vx_compute_now(vx_builder *builder, vx_result *table);

/* Makes `table` the values that `image`, which is new, reports. Gives the image. */
vx_result *vx_reporting(vx_result *image, vx_result *table);

/* Makes `second`, which is not made from `image`, the second result beside it. Gives the image. */
vx_result *vx_with_second(vx_result *image, vx_result *second);

/* Hands the builder a reference, and gives it back borrowed. */
vx_result *vx_builder_keep(vx_builder *builder, vx_result *result);

/* Lets go of all that has been made but `result`, and gives that. */
vx_result *vx_builder_keep_only(vx_builder *builder, vx_result *result);

/* Frees the builder, and gives a reference to `result`. */
vx_result *vx_builder_finish(vx_builder *builder, vx_result *result);

/* Until the matching call with what this gives, new nodes count as parts of `op`. */
const vx_op *vx_set_called(const vx_op *op);

/* For a composite's own refusals: records the failure, and gives NULL. */
#define vx_refuse(...) (vx_set_error(VOXCL_ERROR_ARGUMENT, __VA_ARGS__), (vx_result *)NULL)

#endif
