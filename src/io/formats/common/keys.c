#include "io/formats/common/keys.h"

#include <stdio.h>

#include "io/formats/common/header.h"

#define HEX "0123456789ABCDEFabcdef"

static voxcl_status add_key(vx_metadata *keys, const char *name, const char *value)
{
    vx_text text = {0};
    vx_text_printf(&text, VX_KEY_PREFIX "%s", name);
    const size_t length = text.length;
    vx_text_add_bytes(&text, "", 1);
    for (const unsigned char *c = (const unsigned char *)value; *c; c++) {
        const bool trimmed = *c == ' ' && ((const char *)c == value || !c[1]);
        const bool plain = *c >= ' ' && *c < 0x7f && !trimmed && !strchr("%&<>\"'=\\#:;", *c);
        vx_text_printf(&text, plain ? "%c" : "%%%02X", *c);
    }
    const voxcl_status status = vx_text_string(&text)
                                    ? vx_metadata_add(keys, text.data, text.data + length + 1)
                                    : VOXCL_ERROR_MEMORY;
    vx_text_free(&text);
    return status;
}

static voxcl_status add_numbers(vx_metadata *keys, const char *name, const double *values,
                                int count)
{
    vx_text text = {0};
    vx_text_add_numbers(&text, values, count, " ");
    const voxcl_status status =
        vx_text_string(&text) ? add_key(keys, name, text.data) : VOXCL_ERROR_MEMORY;
    vx_text_free(&text);
    return status;
}

voxcl_status vx_make_keys(vx_file_target *target, const vx_format *format, voxcl_type own_type)
{
    const voxcl_info *info = &target->info;
    vx_metadata *keys = &target->keys;
    /* Without a key, one channel is intensity, and several may be taken for colour or vectors. */
    if (info->role != VOXCL_INTENSITY || info->shape[VOXCL_C] > 1 ||
        vx_metadata_find(target->metadata, VX_ROLE_KEY))
        VX_TRY(add_key(keys, VX_ROLE_KEY, voxcl_role_name(info->role)));
    if (own_type != info->type && own_type != VOXCL_FLOAT16 && !format->is_picture)
        VX_TRY(add_key(keys, "type", voxcl_type_name(own_type)));
    if (format->lacks & VX_LACKS_UNITS && vx_unit_metres(info->unit) == 0)
        VX_TRY(add_key(keys, "unit", info->unit));
    if (format->lacks & VX_LACKS_PLACEMENT && info->has_origin)
        VX_TRY(add_numbers(keys, "origin", info->origin, 3));
    if (format->lacks & VX_LACKS_PLACEMENT && info->has_direction)
        VX_TRY(add_numbers(keys, "direction", info->direction, 9));
    for (size_t i = 0; i < target->metadata->count; i++) {
        const voxcl_metadata *entry = &target->metadata->items[i];
        const bool has_own_place = vx_metadata_subject(entry->key, NULL) & format->stores &&
                                   strcmp(entry->key, VX_DISCRETE_KEY) != 0;
        if (!has_own_place && strcmp(entry->key, VX_ROLE_KEY) != 0)
            VX_TRY(add_key(keys, entry->key, entry->value));
    }
    return VOXCL_OK;
}

void vx_text_add_keys(vx_text *text, const vx_metadata *keys, const char *between,
                      const char *after)
{
    for (size_t i = 0; i < keys->count; i++)
        vx_text_printf(text, "%s%s%s%s", keys->items[i].key, between, keys->items[i].value, after);
}

size_t vx_pack_keys(const vx_file_target *target, const char *except, char *field, size_t size)
{
    size_t used = 0, lost = 0;
    for (size_t i = 0; i < target->keys.count; i++) {
        const voxcl_metadata *entry = &target->keys.items[i];
        if (except && strcmp(entry->key, except) == 0)
            continue;
        if (used + strlen(entry->key) + strlen(entry->value) + sizeof "=;" > size)
            lost++;
        else
            used += (size_t)snprintf(field + used, size - used, "%s=%s;", entry->key, entry->value);
    }
    if (lost > 0)
        vx_log(VOXCL_LOG_WARNING,
               "%s: its header has no room for %zu of the metadata's entries; .nii.gz and .nrrd "
               "keep them all",
               target->path, lost);
    return used;
}

voxcl_status vx_take_key(vx_source *source, const char *key, const char *value)
{
    if (strncmp(key, VX_KEY_PREFIX, strlen(VX_KEY_PREFIX)) != 0)
        return VOXCL_OK;
    key += strlen(VX_KEY_PREFIX);
    char name[48];
    snprintf(name, sizeof name, "%.*s", (int)vx_min((int64_t)strcspn(key, " \t"), sizeof name - 1),
             key);
    vx_text bytes = {0}, text = {0};
    for (const char *c = value; *c; c++) {
        const bool escape = *c == '%' && c[1] && c[2] && strchr(HEX, c[1]) && strchr(HEX, c[2]);
        const char byte = (char)(escape ? strtol((char[]){c[1], c[2], '\0'}, NULL, 16) : *c);
        vx_text_add_bytes(&bytes, &byte, 1);
        c += escape ? 2 : 0;
    }
    if (vx_text_string(&bytes))
        vx_text_add_utf8(&text, vx_text_string(&bytes));
    const bool is_mark = vx_is_one_of(name, VX_ROLE_KEY "|type|unit|origin|direction");
    voxcl_status status = vx_text_string(&text) && !bytes.failed ? VOXCL_OK : VOXCL_ERROR_MEMORY;
    if (status == VOXCL_OK && (is_mark || vx_metadata_subject(name, NULL)))
        status = vx_metadata_add(is_mark ? &source->marks : &source->metadata, name,
                                 vx_text_string(&text));
    vx_text_free(&bytes);
    vx_text_free(&text);
    return status;
}

voxcl_status vx_take_keys(vx_source *source, const char *text, const char *separators)
{
    char *copy = vx_strdup(text), *rest;
    voxcl_status status = copy ? VOXCL_OK : VOXCL_ERROR_MEMORY;
    for (char *key = copy ? strtok_r(copy, separators, &rest) : NULL; key && status == VOXCL_OK;
         key = strtok_r(NULL, separators, &rest)) {
        char *equals = strchr(key, '=');
        if (equals) {
            *equals = '\0';
            status = vx_take_key(source, key, equals + 1);
        }
    }
    free(copy);
    return status;
}

static bool scan_numbers(const char *text, double *values, size_t count)
{
    size_t found = 0;
    while (text && found < count && vx_scan_double(&text, &values[found]))
        found++;
    return found == count;
}

/* -1 if the key is absent, or its value is not one of `names`. */
static int find_choice(const vx_source *source, const char *key, const char *const *names)
{
    const char *value = vx_metadata_find(&source->marks, key);
    for (int i = 0; value && names[i]; i++)
        if (vx_same_word(value, names[i]))
            return i;
    return -1;
}

voxcl_status vx_apply_keys(vx_source *source)
{
    voxcl_info *info = &source->info;
    VX_TRY(vx_metadata_settle(&source->marks));
    double numbers[9];
    if (scan_numbers(vx_metadata_find(&source->marks, "origin"), numbers, 3))
        vx_set_origin(info, (vx_vector){{numbers[0], numbers[1], numbers[2]}});
    if (scan_numbers(vx_metadata_find(&source->marks, "direction"), numbers, 9)) {
        memcpy(info->direction, numbers, sizeof numbers);
        info->has_direction = true;
    }
    const char *unit = vx_metadata_find(&source->marks, "unit");
    if (unit)
        vx_set_unit(info, unit);
    const int role = find_choice(source, VX_ROLE_KEY, vx_role_names);
    if (role >= 0)
        info->role = (voxcl_role)role;
    if (role == VOXCL_INTENSITY && info->shape[VOXCL_C] == 1)
        VX_TRY(vx_metadata_add(&source->metadata, VX_ROLE_KEY, "intensity"));
    return vx_metadata_settle(&source->metadata);
}

voxcl_status vx_marked_type(vx_source *source, voxcl_type *type)
{
    VX_TRY(vx_metadata_settle(&source->marks));
    *type = (voxcl_type)(VOXCL_UINT8 + find_choice(source, "type", vx_type_names));
    return VOXCL_OK;
}

voxcl_status vx_add_name(vx_metadata *metadata, const char *prefix, int64_t number,
                         const char *name)
{
    vx_text text = {0};
    vx_text_add_utf8(&text, name);
    const voxcl_status status =
        vx_text_string(&text)
            ? vx_metadata_add_numbered(metadata, prefix, number, vx_text_string(&text))
            : VOXCL_ERROR_MEMORY;
    vx_text_free(&text);
    return status;
}
