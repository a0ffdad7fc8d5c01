/* Declaring a user's operation, which comes to an ordinary descriptor. */
#include "api/user/operation.h"

#include <string.h>

#include "codegen/arguments.h"
#include "runtime/source.h"

/* A copy of `text` and `ending` that lives as long as the operation. */
static voxcl_status keep(voxcl_operation *operation, const char **text, const char *ending)
{
    if (!*text)
        return VOXCL_OK;
    vx_text joined = {0};
    vx_text_printf(&joined, "%s%s", *text, ending);
    char *copy = vx_text_take(&joined);
    if (!copy || VX_PUSH(operation->strings, copy) != VOXCL_OK) {
        free(copy);
        return VOXCL_ERROR_MEMORY;
    }
    *text = copy;
    return VOXCL_OK;
}

/* Names go into the kernel's source, and onto command lines. */
static voxcl_status check_name(const char *name)
{
    static const char letters[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789";
    if (!name || !*name || name[strspn(name, letters)] || (*name >= '0' && *name <= '9'))
        return vx_fail(VOXCL_ERROR_ARGUMENT, "'%s' is not a name: use letters, digits and _",
                       name ? name : "");
    return VOXCL_OK;
}

static void free_state(void *state)
{
    voxcl_operation_release(((vx_user_node *)state)->operation);
}

static voxcl_status start(voxcl_operation *operation, const char *name, const char *code,
                          const voxcl_program_options *given)
{
    voxcl_program_options options;
    VX_TRY(check_name(name));
    VX_TRY(vx_struct_in(&options, sizeof options, given));
    if (!code)
        return vx_fail(VOXCL_ERROR_ARGUMENT, "%s: the source is NULL", name);
    operation->flags = options.flags ? options.flags : "";
    VX_TRY(keep(operation, &operation->flags, ""));
    vx_program_source source = {0};
    const voxcl_status status = vx_program_source_assemble(&source, code, NULL, &options);
    operation->source = source.text;
    VX_TRY(status);
    VX_TRY(keep(operation, &name, ""));
    operation->op = (vx_op){
        .name = name,
        .family = "user",
        .summary = "",
        .details = "",
        .params = operation->params,
        .kind = VX_GLOBAL,
        .bare = true,
        .state_size = sizeof(vx_user_node),
        .infer = vx_user_infer,
        .free_state = free_state,
        .run = vx_user_run,
        .scratch = vx_user_scratch,
    };
    operation->current = VX_ABSENT;
    vx_text_add(&operation->signature, "voxcl_box box");
    return VOXCL_OK;
}

voxcl_operation *voxcl_operation_create(const char *name, const char *source,
                                        const voxcl_program_options *options)
{
    voxcl_operation *operation = vx_alloc(1, sizeof *operation);
    if (!operation)
        return NULL;
    operation->refs = 1;
    if (start(operation, name, source, options) == VOXCL_OK)
        return operation;
    voxcl_operation_release(operation);
    return NULL;
}

voxcl_operation *voxcl_operation_retain(voxcl_operation *operation)
{
    if (operation)
        vx_ref(&operation->refs);
    return operation;
}

void voxcl_operation_release(voxcl_operation *operation)
{
    if (!operation || !vx_unref(&operation->refs))
        return;
    for (size_t i = 0; i < operation->strings.count; i++)
        free(operation->strings.items[i]);
    free(operation->strings.items);
    vx_text_free(&operation->source);
    vx_text_free(&operation->signature);
    vx_sticky_free(&operation->failure);
    free(operation);
}

static voxcl_status check_open(const voxcl_operation *operation)
{
    if (operation && operation->sealed)
        return vx_fail(VOXCL_ERROR_ARGUMENT,
                       "%s cannot change once it has been called or registered",
                       operation->op.name);
    return operation ? VOXCL_OK : vx_failed();
}

static voxcl_status note(voxcl_operation *operation, voxcl_status status)
{
    return vx_sticky_note(&operation->failure, vx_add_context(status, operation->op.name));
}

static int find_data(const voxcl_operation *operation, const char *name)
{
    for (int i = 0; i < operation->data_count; i++)
        if (strcmp(operation->data[i].declared.name, name) == 0)
            return i;
    return VX_ABSENT;
}

static voxcl_status add_param(voxcl_operation *operation, vx_param param, const char *ending,
                              int *index)
{
    if (operation->param_count == VX_MAX_PARAMS - 1)
        return vx_fail(VOXCL_ERROR_ARGUMENT, "a call takes at most %d parameters",
                       VX_MAX_PARAMS - 1);
    VX_TRY(keep(operation, &param.name, ending));
    for (int i = 0; i < operation->param_count; i++)
        if (strcmp(operation->params[i].name, param.name) == 0)
            return vx_fail(VOXCL_ERROR_ARGUMENT, "the name '%s' is taken", param.name);
    param.required = !param.fallback;
    operation->params[ *index = operation->param_count++] = param;
    return VOXCL_OK;
}

/* What a call can set of it. */
static voxcl_status add_params(voxcl_operation *operation, vx_data *data)
{
    const voxcl_data *d = &data->declared;
    const bool histogram = d->kind == VOXCL_DATA_HISTOGRAM;
    const voxcl_param_kind kind = vx_data_is_image(data)        ? VOXCL_PARAM_IMAGE
                                  : d->kind == VOXCL_DATA_RANGE ? VOXCL_PARAM_RANGE
                                  : vx_data_is_number(data)     ? VOXCL_PARAM_NUMBER
                                                                : VOXCL_PARAM_MATRIX;
    vx_param param = {.name = d->name,
                      .help = d->help ? d->help : "",
                      .kind = kind,
                      .fallback = histogram ? NULL : d->fallback};
    if (d->access & VOXCL_READ && kind == VOXCL_PARAM_IMAGE && operation->current == VX_ABSENT)
        operation->current = operation->data_count;
    else if (d->access & VOXCL_READ)
        VX_TRY(add_param(operation, param, "", &data->param));
    if (!histogram && d->kind != VOXCL_DATA_CONVOLUTION)
        return VOXCL_OK;
    param.kind = histogram ? VOXCL_PARAM_RANGE : VOXCL_PARAM_NUMBER;
    param.help = histogram ? "The values that the bins span." : "The scale of the weights.";
    param.fallback = histogram ? d->fallback : "1";
    return add_param(operation, param, histogram ? "_range" : "_scale", &data->extra);
}

/* Each @ stands for the name, # for the type and & for the pointer. */
static void add_to_signature(vx_text *text, const vx_data *data)
{
    static const char *const forms[] = {
        [VOXCL_DATA_IMAGE] = ", &@, voxcl_layout @_at",
        [VOXCL_DATA_TEXTURE] = ", image2d_t @, voxcl_layout @_at",
        [VOXCL_DATA_ARRAY] = ", &@, long @_count",
        [VOXCL_DATA_LUT] = ", &@, long @_count",
        [VOXCL_DATA_MATRIX] = ", &@, long @_rows, long @_columns",
        [VOXCL_DATA_CONVOLUTION] = ", &@, long4 @_size, float @_scale",
        [VOXCL_DATA_HISTOGRAM] = ", &@, long @_bins, float @_lower, float @_upper",
        [VOXCL_DATA_REMAP] = ", &@, long4 @_size",
        [VOXCL_DATA_SCALAR] = ", # @",
        [VOXCL_DATA_THRESHOLD] = ", # @",
        [VOXCL_DATA_RANGE] = ", # @_lower, # @_upper",
    };
    const voxcl_data *d = &data->declared;
    const char *form = forms[d->kind];
    if (d->access & VOXCL_WRITE && (d->kind == VOXCL_DATA_TEXTURE || vx_data_is_number(data)))
        form = vx_data_is_number(data) ? ", &@" : ", write_only image2d_t @, voxcl_layout @_at";
    if (vx_data_is_texture_pair(data))
        form =
            ", image2d_t @, voxcl_layout @_at, write_only image2d_t @_out, voxcl_layout @_out_at";
    for (size_t plane = 0; plane < (d->planes ? d->planes : 1); plane++)
        for (const char *c = form; *c; c++) {
            if (*c == '&')
                vx_text_add(text, d->access == VOXCL_READ ? "global const " : "global ");
            if (*c == '&' || *c == '#')
                vx_text_printf(text, "%s%s%s",
                               d->type
                                   ? vx_cl_memory_type(&(vx_target){.has_double = true}, d->type)
                                   : d->name,
                               d->type ? "" : "_type", *c == '&' ? " *" : "");
            else if (*c == '@')
                vx_text_printf(text, d->planes ? "%s%zu" : "%s", d->name, plane);
            else
                vx_text_add_bytes(text, c, 1);
        }
}

static voxcl_status check_data(const vx_data *data)
{
    const voxcl_data *d = &data->declared;
    if (d->kind > VOXCL_DATA_RANGE || d->access > VOXCL_READ_WRITE ||
        (d->type && !voxcl_type_name(d->type)))
        return vx_fail(VOXCL_ERROR_ARGUMENT, "its kind, access or type is not a valid one");
    if (d->planes > (d->kind == VOXCL_DATA_IMAGE ? VX_MAX_PLANES : 0))
        return vx_fail(VOXCL_ERROR_ARGUMENT, "only an image has planes, and at most %d",
                       VX_MAX_PLANES);
    if (vx_data_is_number(data) && d->type == VOXCL_FLOAT16)
        return vx_fail(VOXCL_ERROR_UNSUPPORTED, "a number cannot be float16; use float32");
    if (d->width < 0 || d->height < 0 || d->depth < 0 || d->channels < 0)
        return vx_fail(VOXCL_ERROR_ARGUMENT, "a size cannot be negative");
    return VOXCL_OK;
}

static voxcl_status add(voxcl_operation *operation, vx_data *data)
{
    voxcl_data *d = &data->declared;
    VX_TRY(check_data(data));
    if (find_data(operation, d->name) != VX_ABSENT)
        return vx_fail(VOXCL_ERROR_ARGUMENT, "the name is taken");
    data->like = d->like ? find_data(operation, d->like) : VX_ABSENT;
    if (d->like && (data->like == VX_ABSENT || operation->data[data->like].input == VX_ABSENT))
        return vx_fail(VOXCL_ERROR_ARGUMENT, "'%s' is not an earlier input", d->like);
    if (!d->type && !vx_data_is_image(data))
        d->type = d->kind == VOXCL_DATA_HISTOGRAM ? VOXCL_UINT32 : VOXCL_FLOAT32;
    VX_TRY(keep(operation, &d->name, ""));
    VX_TRY(keep(operation, &d->help, ""));
    VX_TRY(keep(operation, &d->fallback, ""));
    VX_TRY(add_params(operation, data));
    data->input =
        d->access & VOXCL_READ && !vx_data_is_number(data) ? operation->input_count++ : VX_ABSENT;
    data->output = d->access & VOXCL_WRITE ? operation->output_count++ : VX_ABSENT;
    add_to_signature(&operation->signature, data);
    operation->data[operation->data_count++] = *data;
    return vx_text_string(&operation->signature) ? VOXCL_OK : VOXCL_ERROR_MEMORY;
}

voxcl_status voxcl_operation_add(voxcl_operation *operation, const voxcl_data *given)
{
    VX_TRY(check_open(operation));
    vx_data data = {.param = VX_ABSENT, .extra = VX_ABSENT};
    voxcl_data *d = &data.declared;
    VX_TRY(note(operation, vx_struct_in(d, sizeof *d, given)));
    VX_TRY(note(operation, check_name(d->name)));
    if (operation->data_count == VX_MAX_DATA)
        return note(operation,
                    vx_fail(VOXCL_ERROR_ARGUMENT, "it has at most %d parameters", VX_MAX_DATA));
    d->access = d->access ? d->access : VOXCL_READ;
    const char *name = d->name;
    return note(operation, vx_add_context(add(operation, &data), name));
}

static voxcl_status take_reach(int64_t ours[3], const int64_t *theirs, const char *what)
{
    for (int axis = 0; axis < 3; axis++) {
        if (!theirs || theirs[axis] < 0 || theirs[axis] > VX_MAX_RADIUS)
            return vx_fail(VOXCL_ERROR_ARGUMENT, "%s needs three values in the range 0 to %d", what,
                           VX_MAX_RADIUS);
        ours[axis] = theirs[axis];
    }
    return VOXCL_OK;
}

voxcl_status voxcl_operation_set_radius(voxcl_operation *operation, const int64_t radius[3])
{
    VX_TRY(check_open(operation));
    operation->has_radius = true;
    return note(operation, take_reach(operation->radius, radius, "the radius"));
}

voxcl_status voxcl_operation_set_valid(voxcl_operation *operation, const int64_t before[3],
                                       const int64_t after[3])
{
    VX_TRY(check_open(operation));
    operation->has_margin = true;
    VX_TRY(note(operation, take_reach(operation->before, before, "a margin")));
    return note(operation, take_reach(operation->after, after, "a margin"));
}

voxcl_status voxcl_operation_set_help(voxcl_operation *operation, const char *summary,
                                      const char *details)
{
    VX_TRY(check_open(operation));
    VX_TRY(note(operation, keep(operation, &summary, "")));
    VX_TRY(note(operation, keep(operation, &details, "")));
    operation->op.summary = summary ? summary : "";
    operation->op.details = details ? details : "";
    return VOXCL_OK;
}

const char *voxcl_operation_signature(const voxcl_operation *operation)
{
    if (operation)
        return vx_text_string(&operation->signature);
    vx_failed();
    return NULL;
}

static voxcl_status seal(voxcl_operation *operation)
{
    if (!operation)
        return vx_failed();
    if (operation->sealed)
        return VOXCL_OK;
    VX_TRY(note(operation, operation->output_count
                               ? VOXCL_OK
                               : vx_fail(VOXCL_ERROR_ARGUMENT, "it has no output")));
    int first_output = VX_ABSENT, first_image = VX_ABSENT;
    bool only_images = true;
    for (int i = operation->data_count; i-- > 0;) {
        const vx_data *data = &operation->data[i];
        if (data->output == VX_ABSENT)
            continue;
        first_output = i;
        first_image = vx_data_is_image(data) ? i : first_image;
        only_images &= vx_data_is_image(data);
    }
    operation->covered = first_image != VX_ABSENT          ? first_image
                         : operation->current != VX_ABSENT ? operation->current
                                                           : first_output;
    /* Only its own kernel could merge any other output across tiles. */
    if (operation->has_radius && only_images) {
        operation->op.kind = VX_STENCIL;
        operation->op.region = vx_user_region;
    }
    operation->sealed = true;
    return VOXCL_OK;
}

static void release_operation(void *operation)
{
    voxcl_operation_release(operation);
}

voxcl_call *voxcl_operation_call(voxcl_operation *operation, voxcl_image *input)
{
    if (seal(operation) != VOXCL_OK)
        return NULL;
    if (!input && operation->current != VX_ABSENT) {
        vx_failed();
        return NULL;
    }
    return vx_call_create(&operation->op, input,
                          (vx_hold){voxcl_operation_retain(operation), release_operation});
}

voxcl_status voxcl_operation_register(voxcl_operation *operation)
{
    VX_TRY(seal(operation));
    VX_TRY(vx_op_add(&operation->op));
    voxcl_operation_retain(operation);
    return VOXCL_OK;
}
