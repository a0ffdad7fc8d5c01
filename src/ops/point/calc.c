#include "algo/common/exact.h"
#include "ops/point/expression.h"
#include "ops/point/merge.h"

typedef struct arguments {
    vx_args base;
    const char *expr;
    vx_result *others[VX_EXPRESSION_IMAGES - 1];
    voxcl_type type;
} arguments;

static const vx_param params[] = {
    {VX_PARAM(arguments, expr, TEXT), .required = true,
     .help = "The expression, such as `b > 0 ? log(a / b) : 0`."},
    {VX_NAMED_PARAM("b", arguments, others[0], IMAGE), .help = "A second image."},
    {VX_NAMED_PARAM("c", arguments, others[1], IMAGE), .help = "A third."},
    {VX_NAMED_PARAM("d", arguments, others[2], IMAGE), .help = "A fourth."},
    {VX_PARAM(arguments, type, TYPE),
     .help = "The result's type. Without it, uint8 for a mask, the labels' own for labels, and "
             "otherwise float32, or float64 if an image is that or an integer of 32 or 64 bits."},
    {0},
};

/* One use of calc, before it has a node. */
typedef struct calculation {
    vx_expression parts;
    vx_result *images[VX_EXPRESSION_IMAGES];
    voxcl_info output;
} calculation;

static voxcl_status translate(const calculation *c, vx_translation *translation)
{
    const voxcl_info *infos[VX_EXPRESSION_IMAGES];
    for (int i = 0; i < VX_EXPRESSION_IMAGES; i++)
        infos[i] = c->images[i] ? &c->images[i]->info : NULL;
    return vx_translate(&c->parts, infos, &c->output, translation);
}

typedef struct state {
    const calculation *calculation; /* only while the node is made */
    vx_translation translation;
} state;

static vx_formula formula(const vx_node *node, const vx_rows *table, int64_t frame)
{
    (void)table;
    const vx_translation *s = &((const state *)node->state)->translation;
    return (vx_formula){
        .code = s->code.data,
        .gives = s->gives,
        .placed = s->placed,
        .scalars = {{VOXCL_INT64, vx_int(s->placed ? frame : 0)}},
        .constants = s->constants.items,
        .constant_count = s->constants.count,
    };
}

static voxcl_status infer(vx_node *node, const void *args)
{
    (void)args;
    state *s = node->state;
    *vx_node_output(node) = s->calculation->output;
    VX_TRY(translate(s->calculation, &s->translation));
    return vx_broadcast_inputs(node);
}

static void free_state(void *s)
{
    vx_translation_free(&((state *)s)->translation);
}

#define SHARED                                                                                     \
    .name = "calc", .kind = VX_POINT, .state_size = sizeof(state), .infer = infer,                 \
    .free_state = free_state, .formula = formula

static const vx_op cheap_op = {SHARED}, costly_op = {SHARED, .costly = true};

static bool is_integer_of(voxcl_type type, size_t least_bytes)
{
    return !vx_is_float(type) && voxcl_type_size(type) >= least_bytes;
}

static voxcl_type default_type(const calculation *c, const vx_translation *t)
{
    if (t->is_mask || t->label_type)
        return t->is_mask ? VOXCL_UINT8 : t->label_type;
    voxcl_type type = VOXCL_FLOAT32;
    for (int i = 0; i < VX_EXPRESSION_IMAGES; i++) {
        const voxcl_type own = c->images[i] ? c->images[i]->info.type : VOXCL_FLOAT32;
        if (is_integer_of(own, 8) && is_integer_of(t->gives, 8))
            return t->gives;
        type = own == VOXCL_FLOAT64 || is_integer_of(own, 4) ? VOXCL_FLOAT64 : type;
    }
    return type;
}

/* `t` is a first translation, which tells what the expression gives and what it could round. */
static vx_result *add_steps(vx_builder *b, calculation *c, const vx_translation *t)
{
    const voxcl_type type = c->output.type ? c->output.type : default_type(c, t);
    vx_result *inputs[VX_EXPRESSION_IMAGES];
    int count = 0;
    for (int i = 0; i < VX_EXPRESSION_IMAGES; i++) {
        vx_result *image = c->images[i];
        if (image)
            inputs[count++] = t->rounds && is_integer_of(image->info.type, 8)
                                  ? vx_cast_exactly(b, image, image->info.type, VX_BELOW_2_53)
                                  : image;
    }
    /* A step of float64 is refused on a device that would compute it in float32. */
    const bool through_double =
        vx_is_float(t->gives) && (is_integer_of(type, 8) || (t->rounds && is_integer_of(type, 4)));
    c->output.type = through_double ? VOXCL_FLOAT64 : t->label_type ? t->label_type : type;
    if (t->is_mask || t->label_type || vx_is_segmentation(&c->output))
        c->output.role = t->is_mask ? VOXCL_MASK : t->label_type ? VOXCL_LABELS : VOXCL_INTENSITY;
    vx_result *result = vx_add_step(b, t->costly ? &costly_op : &cheap_op,
                                    &(state){.calculation = c}, inputs, count);
    if (c->output.type == type)
        return result;
    if (through_double && is_integer_of(type, 8))
        return vx_cast_exactly(b, result, type, VX_BELOW_2_53);
    return t->label_type ? vx_cast_exactly(b, result, type, VX_DISTINCT_LABELS)
                         : vx_cast(b, result, type);
}

static vx_result *compose(vx_builder *b, vx_result *input, const void *parsed)
{
    const arguments *args = parsed;
    calculation c = {.images = {input, args->others[0], args->others[1], args->others[2]}};
    if (vx_join_operands(b, params, c.images, VX_EXPRESSION_IMAGES, true, &c.output) != VOXCL_OK)
        return NULL;
    c.output.type = VX_GIVEN(args, type) ? args->type : VOXCL_NO_TYPE;
    const bool given[VX_EXPRESSION_IMAGES] = {true, c.images[1], c.images[2], c.images[3]};
    vx_translation first = {0};
    voxcl_status status = vx_parse_expression(args->expr, given, &c.parts);
    if (status == VOXCL_OK)
        status = translate(&c, &first);
    vx_result *result =
        vx_add_context(status, "expr") == VOXCL_OK ? add_steps(b, &c, &first) : NULL;
    vx_translation_free(&first);
    free(c.parts.items);
    return result;
}

/* The text has been parsed once, so only a lack of memory can make this wrong. */
static bool has_index(const char *text)
{
    vx_expression parts = {0};
    bool found = false;
    vx_parse_expression(text, (const bool[VX_EXPRESSION_IMAGES]){true, true, true, true}, &parts);
    for (size_t i = 0; i < parts.count; i++)
        found |= parts.items[i].kind == VX_PART_INDEX;
    free(parts.items);
    return found;
}

/* Equal values stay equal unless another image, or a voxel's place, has a part in them. Labels keep
 * their names if they all come from the input. */
static void lineage(const void *parsed, const vx_result *result, vx_lineage *from)
{
    const arguments *args = parsed;
    bool alone = true, one_numbering = from->values_of->info.role == VOXCL_LABELS;
    for (size_t i = 0; i < VX_COUNT(args->others); i++) {
        const vx_result *other = args->others[i];
        alone &= !other || other->info.role == VOXCL_MASK;
        one_numbering &= !other || other->info.role != VOXCL_LABELS;
    }
    if (!alone)
        from->channels[0].of = NULL;
    if (result->info.role == VOXCL_LABELS && one_numbering)
        from->values = VX_SAME_VALUES;
    else if (!alone || has_index(args->expr))
        from->values = VX_NEW_SCALE;
}

const vx_op vx_op_calc = {
    .name = "calc",
    .values = VX_MAPPED,
    .family = "point",
    .summary = "Compute an expression for each sample",
    .details =
        "The values are `a` (the current image), the images `b c d`, the indices `x y z t`, "
        "numbers, and `pi e inf nan`. An image with one channel serves every channel, one with no "
        "time every time point, and a 2D image every slice.\n\n"
        "The operators, from the one that binds first, are `**`; `-` `!` `~` before a value; `*` "
        "`/` `//` `%`; `+` `-`; `<<` `>>`; `<` `<=` `>` `>=`; `==` `!=`; `&`; `^`; `|`; `&&`; "
        "`||`; and `?:`. `**`, `//` and `%` are Python's, and `/` is IEEE division, so 1/0 is inf. "
        "Comparisons and logic give 1 or 0, and take anything but 0 as true; such a result is a "
        "mask. A choice among labels and whole numbers gives labels, as do labels times a mask. "
        "Bit operators work on signed 64-bit integers, or "
        "unsigned ones beside a uint64 image, and cut off fractions; `^` is exclusive or.\n\n"
        "The functions are `abs sign sqrt cbrt exp exp2 expm1 log log2 log10 log1p sin cos tan "
        "asin acos atan sinh cosh tanh erf floor ceil trunc round isnan isinf isfinite` of one "
        "value, `min max pow hypot fmod atan2` of two, `clip(value, lower, upper)` and "
        "`where(condition, yes, no)`. `round` goes half to even, and `min`, `max` and `clip` keep "
        "NaN.\n\n"
        "It computes in float32, but in float64, where the device has it, if an image or the "
        "result is float64 or a 32- or 64-bit integer. Integers are compared and chosen between "
        "exactly, and a 64-bit result that comes only from that and from bit operators keeps its "
        "type. Other arithmetic on a 64-bit integer of 2^53 or more is an error. An expression has "
        "at most 4096 characters "
        "and 256 operations, nested at most 64 deep.",
    .params = params,
    .kind = VX_COMPOSITE,
    .compose = compose,
    .lineage = lineage,
};
