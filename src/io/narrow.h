/* Choosing the type in a file whose format cannot hold the image's own. */
#ifndef VX_IO_NARROW_H
#define VX_IO_NARROW_H

#include "io/format.h"

/* The narrowest of the format's types that holds any value of `type`; VOXCL_NO_TYPE if none. */
voxcl_type vx_type_that_holds(const vx_format *format, voxcl_type type);

/* What is known of some values. Integers past 2^53 are rounded, which no choice here turns on. */
typedef struct vx_survey {
    double lowest, highest;
    bool fractions;      /* or NaN */
    voxcl_type fallback; /* the input's type */
    int64_t clipped;     /* values that round to outside its range */
} vx_survey;

vx_survey vx_survey_start(voxcl_type source_type);
voxcl_status vx_survey_add(vx_survey *survey, const vx_view *pixels);

/* The narrowest that holds all the values, of `own_type`, or else the fallback. Tells the user. */
voxcl_status vx_narrow_type(const vx_format *format, const char *path, const vx_survey *survey,
                            voxcl_type own_type, voxcl_type *type);

#endif
