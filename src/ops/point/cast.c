#include "algo/common/exact.h"

typedef struct arguments {
    vx_args base;
    voxcl_type type;
} arguments;

static const vx_param params[] = {
    {VX_PARAM(arguments, type, TYPE), .required = true, .help = "The new type."},
    {0},
};

static vx_result *compose(vx_builder *b, vx_result *input, const void *parsed)
{
    const arguments *args = parsed;
    const voxcl_type type = args->type;
    return input->info.role == VOXCL_LABELS ? vx_cast_exactly(b, input, type, VX_DISTINCT_LABELS)
                                            : vx_cast(b, input, type);
}

const vx_op vx_op_cast = {
    .name = "cast",
    .values = VX_SAME_VALUES,
    .family = "point",
    .summary = "Change the pixel type",
    .details = "Rounds half to even and saturates; it never wraps. NaN becomes 0 in an integer "
               "type. A float type keeps NaN, and overflows to infinity. Labels that the type "
               "cannot hold are an error.",
    .params = params,
    .kind = VX_COMPOSITE,
    .compose = compose,
};
