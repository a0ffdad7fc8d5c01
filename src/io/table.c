/* Tables as CSV (RFC 4180) and JSON (RFC 8259). */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "io/sink.h"
#include "io/utf8.h"

void vx_text_add_json_string(vx_text *text, const char *string)
{
    vx_text_add(text, "\"");
    while (*string) {
        const uint32_t character = vx_utf8_next(&string);
        char bytes[4];
        if (character == '"' || character == '\\')
            vx_text_add(text, "\\");
        if (character < ' ')
            vx_text_printf(text, "\\u%04" PRIx32, character);
        else
            vx_text_add_bytes(text, bytes, vx_utf8_put(bytes, character));
    }
    vx_text_add(text, "\"");
}

/* A spreadsheet runs a cell that starts like a formula, even in quotes, unless an apostrophe leads.
 */
static void add_csv_string(vx_text *text, const char *string)
{
    const bool formula = *string && strchr("=+-@\t\r", *string);
    const bool quoted = formula || strpbrk(string, ",;\"\t\r\n");
    vx_text_add(text, formula ? "\"'" : quoted ? "\"" : "");
    for (; *string; string++)
        vx_text_add_bytes(text, *string == '"' ? "\"\"" : string, *string == '"' ? 2 : 1);
    vx_text_add(text, quoted ? "\"" : "");
}

static void add_cell(vx_text *text, const voxcl_column *column, size_t row, bool json)
{
    if (column->type == VOXCL_NO_TYPE) {
        const char *string = ((const char *const *)column->values)[row];
        (json ? vx_text_add_json_string : add_csv_string)(text, string);
        return;
    }
    const vx_number number = vx_column_number(column, row);
    if (number.type == VOXCL_INT64)
        vx_text_printf(text, "%" PRId64, number.i);
    else if (number.type == VOXCL_UINT64)
        vx_text_printf(text, "%" PRIu64, number.u);
    else if (json && !isfinite(number.f))
        vx_text_add(text, "null");
    else
        vx_text_add_double(text, number.f);
}

typedef struct sheet {
    vx_tables all;
    VX_LIST(const char *) names; /* of every column that any part has */
} sheet;

/* A new column goes after the one that it follows in its own table. */
static voxcl_status add_names(sheet *s, const vx_rows *rows)
{
    for (size_t i = 0, place = 0; i < rows->columns.count; i++, place++) {
        const char *name = rows->columns.items[i].view.name;
        size_t found = 0;
        while (found < s->names.count && strcmp(s->names.items[found], name) != 0)
            found++;
        if (found < s->names.count) {
            place = found;
            continue;
        }
        VX_TRY(VX_PUSH(s->names, name));
        memmove(s->names.items + place + 1, s->names.items + place, (found - place) * sizeof name);
        s->names.items[place] = name;
    }
    return VOXCL_OK;
}

static void begin_cell(vx_text *text, bool is_first, const char *name, bool json)
{
    vx_text_add(text, is_first ? "" : json ? ", " : ",");
    if (json) {
        vx_text_add_json_string(text, name);
        vx_text_add(text, ": ");
    }
}

/* `columns` has NULL for those that the row's table lacks. */
static void add_row(vx_text *text, const sheet *s, size_t part, const voxcl_column **columns,
                    size_t row, bool json)
{
    if (s->all.files) {
        begin_cell(text, true, "file", json);
        (json ? vx_text_add_json_string : add_csv_string)(text, s->all.files[part]);
    }
    for (size_t i = 0; i < s->names.count; i++) {
        begin_cell(text, i == 0 && !s->all.files, s->names.items[i], json);
        if (columns[i])
            add_cell(text, columns[i], row, json);
        else if (json)
            vx_text_add(text, "null");
    }
}

static void add_csv_header(vx_text *text, const sheet *s)
{
    vx_text_add(text, s->all.files ? "file" : "");
    for (size_t i = 0; i < s->names.count; i++) {
        vx_text_add(text, i > 0 || s->all.files ? "," : "");
        add_csv_string(text, s->names.items[i]);
    }
    vx_text_add(text, "\n");
}

static void add_sheet(vx_text *text, const sheet *s, const voxcl_column **columns, bool json)
{
    size_t written = 0;
    if (json)
        vx_text_add(text, "[");
    else
        add_csv_header(text, s);
    for (size_t part = 0; part < s->all.count; part++) {
        for (size_t i = 0; i < s->names.count; i++)
            columns[i] = vx_rows_find(s->all.parts[part], s->names.items[i]);
        for (size_t row = 0; row < s->all.parts[part]->count; row++, written++) {
            vx_text_add(text, !json ? "" : written ? ",\n  {" : "\n  {");
            add_row(text, s, part, columns, row, json);
            vx_text_add(text, json ? "}" : "\n");
        }
    }
    if (json)
        vx_text_add(text, written ? "\n]\n" : "]\n");
}

void vx_text_add_tables(vx_text *text, const vx_tables *tables, voxcl_table_format format)
{
    sheet s = {.all = *tables};
    for (size_t i = 0; i < tables->count; i++)
        text->failed |= add_names(&s, tables->parts[i]) != VOXCL_OK;
    const voxcl_column **columns = vx_alloc(s.names.count, sizeof *columns);
    if (columns)
        add_sheet(text, &s, columns, format == VOXCL_JSON);
    text->failed |= !columns;
    free(columns);
    free(s.names.items);
}

static vx_output *create_table_output(const char *path)
{
    if (vx_ends_with(path, ".csv") || vx_ends_with(path, ".json"))
        return vx_output_create(path);
    vx_set_error(VOXCL_ERROR_ARGUMENT, "a table's file must end with .csv or .json");
    return NULL;
}

voxcl_status vx_check_table_output(const char *path)
{
    vx_output *output = create_table_output(path);
    const voxcl_status status = output ? VOXCL_OK : vx_failed();
    vx_output_free(output);
    return vx_blame(status, path);
}

static vx_output *fill(vx_output *output, const char *path, const vx_text *text)
{
    const voxcl_status status =
        output ? vx_sink_append_text(vx_output_sink(output), text) : vx_failed();
    if (vx_blame(status, path) == VOXCL_OK)
        return output;
    vx_output_free(output);
    return NULL;
}

vx_output *vx_write_tables(const char *path, const vx_tables *tables)
{
    vx_text text = {0};
    vx_text_add_tables(&text, tables, vx_ends_with(path, ".json") ? VOXCL_JSON : VOXCL_CSV);
    vx_output *output = fill(create_table_output(path), path, &text);
    vx_text_free(&text);
    return output;
}

vx_output *vx_write_table(const char *path, const vx_rows *rows)
{
    return vx_write_tables(path, &(vx_tables){&rows, NULL, 1});
}

vx_output *vx_write_text(const char *path, const vx_text *text)
{
    return fill(vx_output_create(path), path, text);
}
