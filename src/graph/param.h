/* An operation's parameters. Each is a field of the operation's own struct, which a call fills in
 * before any of the operation's functions sees it:
 *
 *     typedef struct arguments {
 *         vx_args base;
 *         vx_per_axis sigma;
 *     } arguments;
 *
 *     static const vx_param params[] = {
 *         {VX_PARAM(arguments, sigma, LENGTHS), .required = true, .help = "The width."},
 *         {0},
 *     };
 *
 * A field with neither a value nor a default is 0 or NULL. */
#ifndef VX_GRAPH_PARAM_H
#define VX_GRAPH_PARAM_H

#include <stddef.h>
#include <voxcl/call.h>

/* The public voxcl_param_info explains the first group. */
typedef struct vx_param {
    const char *name;
    const char *help;
    voxcl_param_kind kind;
    bool required;
    const char *fallback;
    double minimum, maximum;
    const char *const *choices;

    /* Its field, and the struct that has it. A user's operation has no struct, and so 0 here. */
    size_t offset, size, struct_size;
} vx_param;

/* The size of the field for each kind. A field of another type does not compile. A NUMBER is a
 * vx_number where 64-bit integers must stay exact, and a CHOICE is an int or an enum. */
#define VX_SIZE_OF_BOOL(field) _Generic(field, bool : sizeof(bool))
#define VX_SIZE_OF_INTEGER(field) _Generic(field, int64_t : sizeof(int64_t))
#define VX_SIZE_OF_NUMBER(field)                                                                   \
    _Generic(field, double : sizeof(double), vx_number : sizeof(vx_number))
#define VX_SIZE_OF_CHOICE(field) _Generic(field, int : sizeof(int), unsigned : sizeof(int))
#define VX_SIZE_OF_TYPE(field) _Generic(field, voxcl_type : sizeof(voxcl_type))
#define VX_SIZE_OF_LENGTHS(field) _Generic(field, vx_per_axis : sizeof(vx_per_axis))
#define VX_SIZE_OF_INTEGERS VX_SIZE_OF_LENGTHS
#define VX_SIZE_OF_RANGE VX_SIZE_OF_LENGTHS
#define VX_SIZE_OF_SIZE VX_SIZE_OF_LENGTHS
#define VX_SIZE_OF_IMAGE(field) _Generic(field, vx_result * : sizeof(vx_result *))
#define VX_SIZE_OF_MATRIX VX_SIZE_OF_IMAGE
#define VX_SIZE_OF_TABLE VX_SIZE_OF_IMAGE
#define VX_SIZE_OF_TEXT(field) _Generic(field, const char * : sizeof(const char *))

/* Starts the entry of a parameter that has its field's name. KIND is what follows VOXCL_PARAM_. */
#define VX_PARAM(type, field, KIND) VX_NAMED_PARAM(#field, type, field, KIND)

/* The same for a field of another name, or one in an array or an inner struct. */
#define VX_NAMED_PARAM(param_name, type, field, KIND)                                              \
    .name = (param_name), .kind = VOXCL_PARAM_##KIND, .offset = offsetof(type, field),             \
    .size = VX_SIZE_OF_##KIND(((type *)0)->field), .struct_size = sizeof(type)

#endif
