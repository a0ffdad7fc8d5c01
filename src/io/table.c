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

static void add_csv(vx_text *text, const vx_rows *rows)
{
    const size_t columns = rows->columns.count;
    for (size_t line = 0; line <= rows->count; line++)
        for (size_t i = 0; i < columns; i++) {
            const voxcl_column *column = &rows->columns.items[i].view;
            if (line == 0)
                add_csv_string(text, column->name);
            else
                add_cell(text, column, line - 1, false);
            vx_text_add(text, i + 1 < columns ? "," : "\n");
        }
}

static void add_json(vx_text *text, const vx_rows *rows)
{
    vx_text_add(text, "[");
    for (size_t row = 0; row < rows->count; row++) {
        vx_text_add(text, row ? ",\n  {" : "\n  {");
        for (size_t i = 0; i < rows->columns.count; i++) {
            const voxcl_column *column = &rows->columns.items[i].view;
            vx_text_add(text, i ? ", " : "");
            vx_text_add_json_string(text, column->name);
            vx_text_add(text, ": ");
            add_cell(text, column, row, true);
        }
        vx_text_add(text, "}");
    }
    vx_text_add(text, rows->count ? "\n]\n" : "]\n");
}

void vx_text_add_table(vx_text *text, const vx_rows *rows, voxcl_table_format format)
{
    (format == VOXCL_JSON ? add_json : add_csv)(text, rows);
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

vx_output *vx_write_table(const char *path, const vx_rows *rows)
{
    vx_text text = {0};
    vx_text_add_table(&text, rows, vx_ends_with(path, ".json") ? VOXCL_JSON : VOXCL_CSV);
    vx_output *output = fill(create_table_output(path), path, &text);
    vx_text_free(&text);
    return output;
}

vx_output *vx_write_text(const char *path, const vx_text *text)
{
    return fill(vx_output_create(path), path, text);
}
