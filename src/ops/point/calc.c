#include "ops/point/expression.h"
#include "ops/point/merge.h"

enum {
    EXPR,
    B,
    C,
    D,
    TYPE,
};

static const voxcl_param_info params[] = {
    [EXPR] = {.name = "expr",
              .kind = VOXCL_PARAM_TEXT,
              .required = true,
              .help = "The expression, such as `b > 0 ? log(a / b) : 0`."},
    [B] = {.name = "b", .kind = VOXCL_PARAM_IMAGE, .help = "A second image."},
    [C] = {.name = "c", .kind = VOXCL_PARAM_IMAGE, .help = "A third."},
    [D] = {.name = "d", .kind = VOXCL_PARAM_IMAGE, .help = "A fourth."},
    [TYPE] = {.name = "type",
              .kind = VOXCL_PARAM_TYPE,
              .help = "The result's type. Without it, float32, or float64 if any image is."},
    {0},
};

static vx_formula formula(const vx_node *node, const vx_rows *table, int64_t frame)
{
    (void)table;
    const vx_translation *s = node->state;
    return (vx_formula){
        .code = s->code.data,
        .gives = s->gives,
        .placed = s->placed,
        .scalars = {{VOXCL_INT64, vx_int(frame)}},
        .constants = s->constants.items,
        .constant_count = s->constants.count,
    };
}

static void free_state(void *state)
{
    vx_translation *s = state;
    vx_text_free(&s->code);
    free(s->constants.items);
}

static const vx_op costly_op = {
    .name = "calc",
    .kind = VX_POINT,
    .costly = true,
    .free_state = free_state,
    .formula = formula,
};

static voxcl_status translate(vx_node *node, const char *text, const voxcl_info *const *images)
{
    const bool given[VX_EXPRESSION_IMAGES] = {true, images[B], images[C], images[D]};
    vx_expression parts = {0};
    voxcl_status status = vx_parse_expression(text, given, &parts);
    if (status == VOXCL_OK)
        status = vx_translate(&parts, images, vx_node_output(node), node->state);
    free(parts.items);
    return vx_blame(status, params[EXPR].name);
}

static voxcl_status infer(vx_node *node, const vx_args *args)
{
    const voxcl_info *images[VX_EXPRESSION_IMAGES] = {vx_node_input(node, 0)};
    voxcl_info *output = vx_node_output(node);
    for (int i = B; i <= D; i++) {
        if (!args->at[i].result)
            continue;
        VX_TRY(vx_add_operand(node, args, i));
        images[i] = &args->at[i].result->info;
        if (images[i]->type == VOXCL_FLOAT64)
            output->type = VOXCL_FLOAT64;
    }
    vx_give_real(node);
    if (args->at[TYPE].given)
        output->type = (voxcl_type)args->at[TYPE].number.i;
    VX_TRY(translate(node, args->at[EXPR].text, images));

    const vx_translation *s = node->state;
    if (s->is_truth)
        output->role = VOXCL_MASK;
    if (s->costly)
        node->op = &costly_op;
    return vx_broadcast_inputs(node);
}

const vx_op vx_op_calc = {
    .name = "calc",
    .family = "point",
    .summary = "Compute an expression for each sample",
    .details =
        "The values are `a` (the current image), the images `b c d`, the indices `x y z t`, "
        "numbers, and `pi e inf nan`. An image with one channel serves every channel, and one with "
        "no time every time point.\n\n"
        "The operators, from the one that binds first, are `**`; `-` `!` `~` before a value; `*` "
        "`/` `//` `%`; `+` `-`; `<<` `>>`; `<` `<=` `>` `>=`; `==` `!=`; `&`; `^`; `|`; `&&`; "
        "`||`; and `?:`. `**`, `//` and `%` are Python's, and `/` is IEEE division, so 1/0 is inf. "
        "Comparisons and logic give 1 or 0, and take anything but 0 as true; such a result is a "
        "mask, best kept with type=uint8. Bit operators work on signed 64-bit integers, or "
        "unsigned ones beside a uint64 image, and cut off fractions; `^` is exclusive or.\n\n"
        "The functions are `abs sign sqrt cbrt exp exp2 expm1 log log2 log10 log1p sin cos tan "
        "asin acos atan sinh cosh tanh erf floor ceil trunc round isnan isinf isfinite` of one "
        "value, `min max pow hypot fmod atan2` of two, `clip(value, lower, upper)` and "
        "`where(condition, yes, no)`. `round` goes half to even, and `min`, `max` and `clip` keep "
        "NaN.\n\n"
        "It computes in float32, but in float64, where the device has it, if an image or the "
        "result is float64 or a 32- or 64-bit integer. Two integer images are compared exactly, "
        "unless only one is uint64. An expression has at most 4096 characters "
        "and 256 operations, nested at most 64 deep.",
    .params = params,
    .kind = VX_POINT,
    .state_size = sizeof(vx_translation),
    .infer = infer,
    .free_state = free_state,
    .formula = formula,
};
