#include <math.h>
#include <string.h>

#include "algo/components/objects.h"
#include "algo/components/relabel.h"

typedef struct arguments {
    vx_args base;
    vx_result *table;
    const char *column;
    voxcl_type type;
} arguments;

static const vx_param params[] = {
    {VX_PARAM(arguments, table, TABLE), .required = true,
     .help = "A table with a column label, such as measure gives."},
    {VX_PARAM(arguments, column, TEXT), .required = true,
     .help = "The column whose values the objects take."},
    {VX_PARAM(arguments, type, TYPE), .fallback = "float32",
     .help = "The result's type. An integer type must hold the values exactly."},
    {0},
};

typedef struct state {
    char *column;
} state;

typedef struct columns {
    const voxcl_column *labels, *values;
    const voxcl_column *times; /* NULL if every row serves every time point */
} columns;

static const voxcl_column *numbers_named(const vx_rows *table, const char *name)
{
    const voxcl_column *column = vx_rows_match(table, name);
    if (!column)
        column = vx_rows_require(table, name);
    if (!column || column->type != VOXCL_NO_TYPE)
        return column;
    const char *const *texts = column->values;
    size_t row = 0;
    while (row + 1 < column->rows && (!*texts[row] || vx_parse_number(texts[row], &(vx_number){0})))
        row++;
    vx_set_error(VOXCL_ERROR_ARGUMENT,
                 "the column '%s' holds text, such as '%s' in row %zu, not numbers", name,
                 column->rows ? texts[row] : "", row + 1);
    return NULL;
}

static voxcl_status find_columns(const vx_node *node, const vx_rows *table, columns *c)
{
    *c = (columns){0};
    if (table->columns.count == 0) /* an empty JSON list names no columns */
        return VOXCL_OK;
    const bool by_time = vx_has_axis(vx_node_input(node, 0), VOXCL_T) && vx_rows_match(table, "t");
    const bool found = (c->labels = numbers_named(table, "label")) &&
                       (c->values = numbers_named(table, ((const state *)node->state)->column)) &&
                       (!by_time || (c->times = numbers_named(table, "t")));
    return found ? VOXCL_OK : vx_add_context(vx_failed(), "table");
}

static voxcl_status infer(vx_node *node, const void *parsed)
{
    const arguments *args = parsed;
    state *s = node->state;
    vx_node_output(node)->type = args->type;
    vx_node_output(node)->role = VOXCL_INTENSITY;
    VX_TRY(vx_require_one_channel(vx_node_input(node, 0)));
    if (!(s->column = vx_strdup(args->column)))
        return VOXCL_ERROR_MEMORY;
    const vx_result *table = args->table;
    return vx_is_lazy(table) ? VOXCL_OK : find_columns(node, &table->rows, &(columns){0});
}

static void free_state(void *s)
{
    free(((state *)s)->column);
}

typedef VX_LIST(vx_relabelling) relabellings;

/* A row is skipped if the image's type cannot hold its label. */
static voxcl_status add_row(const vx_job *job, const columns *c, size_t row, relabellings *list)
{
    const voxcl_type type = job->node->images.items->type;
    const vx_number label = vx_column_number(c->labels, row),
                    value = vx_column_number(c->values, row);
    const vx_number old = vx_number_cast(label, vx_node_input(job->node, 0)->type),
                    held = vx_number_cast(value, type);
    const double real = vx_number_to_double(value);
    if (label.type == VOXCL_FLOAT64 && label.f != floor(label.f))
        return vx_fail(VOXCL_ERROR_ARGUMENT,
                       "table: the label in row %zu is %g, not a whole number", row + 1, label.f);
    if (old.u == 0 || vx_number_compare(old, label) != 0)
        return VOXCL_OK;
    if (vx_is_float(type) ? isfinite(real) && !isfinite(held.f)
                          : isnan(real) || vx_number_compare(held, value) != 0)
        return vx_fail(VOXCL_ERROR_ARGUMENT,
                       "%s cannot hold the %.17g in row %zu; give a type= that can",
                       voxcl_type_name(type), real, row + 1);
    return VX_PUSH(*list, (vx_relabelling){old.u, held.u});
}

static voxcl_status paint(vx_job *job, relabellings *list)
{
    const vx_rows *table = vx_job_table(job, 1);
    const voxcl_type type = vx_node_input(job->node, 0)->type;
    columns c;
    VX_TRY(find_columns(job->node, table, &c));
    for (size_t row = 0; row < table->count; row++) {
        const double t =
            c.times ? vx_number_to_double(vx_column_number(c.times, row)) : (double)job->frame;
        if (t != floor(t))
            return vx_fail(VOXCL_ERROR_ARGUMENT,
                           "table: t is %g in row %zu, and must count time points from 0", t,
                           row + 1);
        if (t == (double)job->frame)
            VX_TRY(add_row(job, &c, row, list));
    }
    if (list->count > 1)
        qsort(list->items, list->count, sizeof *list->items, vx_relabelling_order(type));
    for (size_t i = 1; i < list->count; i++)
        if (list->items[i].old_label == list->items[i - 1].old_label)
            return vx_fail(
                VOXCL_ERROR_ARGUMENT,
                "table: the label %.17g has more than one row; keep the rows of one image",
                vx_number_to_double(
                    (vx_number){vx_number_type(type), .u = list->items[i].old_label}));
    return vx_relabel(job, &(vx_relabel_list){list->items, (int64_t)list->count});
}

static voxcl_status run(vx_job *job)
{
    relabellings list = {0};
    const voxcl_status status = paint(job, &list);
    free(list.items);
    return status;
}

static const vx_op paint_op = {
    .name = "paint",
    .kind = VX_GLOBAL,
    .state_size = sizeof(state),
    .scans = 1,
    .infer = infer,
    .free_state = free_state,
    .run = run,
    .scratch = vx_relabel_scratch,
};

static vx_result *compose(vx_builder *b, vx_result *input, const void *parsed)
{
    const arguments *args = parsed;
    return vx_step(b, &paint_op, NULL, vx_integer_labels(b, input), args->table);
}

const vx_op vx_op_paint = {
    .name = "paint",
    .family = "segmentation",
    .summary = "Give each object a value from a table",
    .details =
        "scikit-image's map_array. An object is all the voxels of one value other than 0, as for "
        "measure, and takes the value in the row of its label. The background, and objects with no "
        "row, are 0. "
        "If the image has time and the table a column t, each time point takes its own rows.",
    .params = params,
    .kind = VX_COMPOSITE,
    .compose = compose,
};
