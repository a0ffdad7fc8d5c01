/* voxcl ops, and voxcl help OPERATION: the registry, for people and as JSON. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "commands.h"
#include "json.h"
#include "registry.h"
#include "text.h"

enum {
    NAME_COLUMN = 22,
    PARAM_INDENT = 6,
};

static const char *kind_name(voxcl_param_kind kind)
{
    switch (kind) {
    case VOXCL_PARAM_BOOL:
        return "bool";
    case VOXCL_PARAM_INTEGER:
        return "integer";
    case VOXCL_PARAM_NUMBER:
        return "number";
    case VOXCL_PARAM_CHOICE:
        return "choice";
    case VOXCL_PARAM_TYPE:
        return "type";
    case VOXCL_PARAM_LENGTHS:
        return "lengths";
    case VOXCL_PARAM_INTEGERS:
        return "integers";
    case VOXCL_PARAM_RANGE:
        return "range";
    case VOXCL_PARAM_IMAGE:
        return "image";
    case VOXCL_PARAM_MATRIX:
        return "matrix";
    case VOXCL_PARAM_TABLE:
        return "table";
    case VOXCL_PARAM_SIZE:
        return "size";
    case VOXCL_PARAM_TEXT:
        break;
    }
    return "text";
}

static bool has_limits(const voxcl_param_info *param)
{
    return param->minimum != 0 || param->maximum != 0;
}

static void param_json(json *out, const voxcl_param_info *param)
{
    json_begin_object(out, NULL);
    json_string(out, "name", param->name);
    json_string(out, "help", param->help);
    json_string(out, "kind", kind_name(param->kind));
    json_boolean(out, "required", param->required);
    json_string(out, "default", param->fallback);
    json_number(out, "minimum", has_limits(param) ? param->minimum : NAN);
    json_number(out, "maximum", has_limits(param) ? param->maximum : NAN);
    if (param->choices) {
        json_begin_row(out, "choices");
        for (const char *const *choice = param->choices; *choice; choice++)
            json_string(out, NULL, *choice);
        json_end_list(out);
    } else {
        json_string(out, "choices", NULL);
    }
    json_end_object(out);
}

static void op_json(json *out, const voxcl_op_info *op)
{
    json_begin_object(out, NULL);
    json_string(out, "name", op->name);
    json_string(out, "family", op->family);
    json_string(out, "summary", op->summary);
    json_string(out, "details", op->details);
    json_boolean(out, "gives_table", op->gives_table);
    json_string(out, "second", op->second);
    json_begin_list(out, "params");
    for (size_t i = 0; i < op->param_count; i++) {
        const voxcl_param_info param = param_at(op, i);
        param_json(out, &param);
    }
    json_end_list(out);
    json_end_object(out);
}

static void print_json(void)
{
    json out = {0};
    json_begin_list(&out, NULL);
    for (size_t i = 0; i < voxcl_op_count(); i++) {
        const voxcl_op_info op = op_at(i);
        op_json(&out, &op);
    }
    json_end_list(&out);
}

/* The first family after `previous` in the alphabet, or NULL. */
static const char *next_family(const char *previous)
{
    const char *next = NULL;
    for (size_t i = 0; i < voxcl_op_count(); i++) {
        const char *family = op_at(i).family;
        if (strcmp(family, previous) > 0 && (!next || strcmp(family, next) < 0))
            next = family;
    }
    return next;
}

static void print_list(void)
{
    for (const char *family = next_family(""); family; family = next_family(family)) {
        puts(family);
        for (size_t i = 0; i < voxcl_op_count(); i++) {
            const voxcl_op_info op = op_at(i);
            if (strcmp(op.family, family) != 0)
                continue;
            printf("  %-*s ", NAME_COLUMN - 3, op.name);
            print_wrapped(op.summary, NAME_COLUMN);
        }
    }
    puts("\n`voxcl help OPERATION` gives an operation's parameters.");
}

exit_status ops_command(const arguments *args)
{
    (args->options[OPTION_JSON] ? print_json : print_list)();
    return SUCCESS;
}

/* A limit from here on only keeps a number finite, which is not worth a reader's time. */
#define HUGE_LIMIT 1e30

static void print_param(const voxcl_param_info *param)
{
    printf("  %s=", param->name);
    if (param->kind == VOXCL_PARAM_CHOICE)
        for (const char *const *choice = param->choices; *choice; choice++)
            printf("%s%s", choice == param->choices ? "" : "|", *choice);
    else if (param->kind == VOXCL_PARAM_BOOL)
        fputs("true|false", stdout);
    else
        printf("<%s>", kind_name(param->kind));

    if (param->minimum > 0 && param->minimum < 1 / HUGE_LIMIT)
        fputs(", above 0", stdout);
    else if (has_limits(param) && param->minimum > -HUGE_LIMIT)
        printf(", from %s", number_text(param->minimum).text);
    if (has_limits(param) && param->maximum < HUGE_LIMIT)
        printf(" up to %s", number_text(param->maximum).text);
    if (param->fallback)
        printf(", default %s", param->fallback);
    else if (param->required)
        fputs(", required", stdout);
    printf("\n%*s", PARAM_INDENT, "");
    print_wrapped(param->help, PARAM_INDENT);
}

exit_status print_operation(const char *name)
{
    voxcl_op_info op = {.size = sizeof op};
    if (voxcl_op_find(name, &op) != VOXCL_OK)
        return library_failure();
    printf("%s: %s\n\n", op.name, op.summary);
    if (op.details) {
        print_wrapped(op.details, 0);
        putchar('\n');
    }
    bool has_lengths = false;
    for (size_t i = 0; i < op.param_count; i++) {
        const voxcl_param_info param = param_at(&op, i);
        print_param(&param);
        has_lengths |= param.kind == VOXCL_PARAM_LENGTHS;
    }
    if (has_lengths)
        puts("\nLengths are in voxels or a unit, for all axes or each: 2  1.5mm  x:2,y:2,z:0");
    return SUCCESS;
}
