#include "json.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "text.h"

/* The bytes in the well-formed UTF-8 sequence at `s`, or 0 (the Unicode Standard, table 3-7). */
static size_t sequence_length(const unsigned char *s)
{
    if (s[0] < 0x80)
        return 1;
    const size_t length = s[0] >= 0xF0 ? 4 : s[0] >= 0xE0 ? 3 : 2;
    const unsigned low = s[0] == 0xE0 ? 0xA0 : s[0] == 0xF0 ? 0x90 : 0x80;
    const unsigned high = s[0] == 0xED ? 0x9F : s[0] == 0xF4 ? 0x8F : 0xBF;
    if (s[0] < 0xC2 || s[0] > 0xF4 || s[1] < low || s[1] > high)
        return 0;
    for (size_t i = 2; i < length; i++)
        if ((s[i] & 0xC0) != 0x80)
            return 0;
    return length;
}

static void print_quoted(const char *text)
{
    putchar('"');
    for (const unsigned char *s = (const unsigned char *)text; *s;) {
        const size_t length = sequence_length(s);
        if (length == 0)
            fputs("\\ufffd", stdout);
        else if (*s == '"' || *s == '\\')
            printf("\\%c", *s);
        else if (*s < ' ')
            printf("\\u%04x", *s);
        else
            fwrite(s, 1, length, stdout);
        s += length ? length : 1;
    }
    putchar('"');
}

static void new_line(const json *out)
{
    printf("\n%*s", 2 * out->depth, "");
}

static void begin_value(json *out, const char *key)
{
    if (out->needs_comma)
        fputs(out->in_row ? ", " : ",", stdout);
    if (out->depth > 0 && !out->in_row)
        new_line(out);
    if (key) {
        print_quoted(key);
        fputs(": ", stdout);
    }
    out->needs_comma = true;
}

static void begin(json *out, const char *key, char bracket)
{
    begin_value(out, key);
    putchar(bracket);
    out->depth++;
    out->needs_comma = false;
}

static void end(json *out, char bracket)
{
    out->depth--;
    if (out->needs_comma && !out->in_row)
        new_line(out);
    putchar(bracket);
    if (out->depth == 0)
        putchar('\n');
    out->needs_comma = true;
    out->in_row = false;
}

void json_begin_object(json *out, const char *key)
{
    begin(out, key, '{');
}

void json_end_object(json *out)
{
    end(out, '}');
}

void json_begin_list(json *out, const char *key)
{
    begin(out, key, '[');
}

void json_begin_row(json *out, const char *key)
{
    begin(out, key, '[');
    out->in_row = true;
}

void json_end_list(json *out)
{
    end(out, ']');
}

void json_string(json *out, const char *key, const char *value)
{
    begin_value(out, key);
    if (value)
        print_quoted(value);
    else
        fputs("null", stdout);
}

void json_number(json *out, const char *key, double value)
{
    json_verbatim(out, key, isfinite(value) ? number_text(value).text : "null");
}

void json_int(json *out, const char *key, int64_t value)
{
    begin_value(out, key);
    printf("%" PRId64, value);
}

void json_uint(json *out, const char *key, uint64_t value)
{
    begin_value(out, key);
    printf("%" PRIu64, value);
}

void json_bool(json *out, const char *key, bool value)
{
    json_verbatim(out, key, value ? "true" : "false");
}

void json_numbers(json *out, const char *key, const double *values, size_t count)
{
    if (!values) {
        json_string(out, key, NULL);
        return;
    }
    json_begin_row(out, key);
    for (size_t i = 0; i < count; i++)
        json_number(out, NULL, values[i]);
    json_end_list(out);
}

void json_verbatim(json *out, const char *key, const char *text)
{
    begin_value(out, key);
    for (; *text; text++)
        if (*text != '\n')
            putchar(*text);
        else if (text[1])
            new_line(out);
}
