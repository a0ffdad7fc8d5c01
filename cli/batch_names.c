/* The names of a batch's files: filling in their patterns, and refusing those that clash. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "batch.h"
#include "path.h"

static const char STEM[] = "{stem}", PARENT[] = "{parent}";

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

bool batch_gathers(const char *pattern)
{
    return path_is_table(pattern) && !strstr(pattern, STEM) && !strstr(pattern, PARENT);
}

static exit_status check_pattern(const char *pattern)
{
    for (const char *brace = pattern; (brace = strchr(brace, '{')); brace++)
        if (strchr(brace, '}') && !starts_with(brace, STEM) && !starts_with(brace, PARENT))
            return wrong_command("%s: unknown placeholder %.*s}; use %s or %s", pattern,
                                 (int)strcspn(brace, "}"), brace, STEM, PARENT);
    return SUCCESS;
}

/* To be freed. What is put in is not searched again. */
static char *fill_in(const char *pattern, const char *input)
{
    char *text = NULL;
    size_t length;
    FILE *out = open_memstream(&text, &length);
    if (!out)
        return NULL;
    while (*pattern) {
        const bool is_stem = starts_with(pattern, STEM);
        if (is_stem || starts_with(pattern, PARENT)) {
            fputs(path_name(is_stem ? input : path_folder(input).text, is_stem).text, out);
            pattern += strlen(is_stem ? STEM : PARENT);
        } else {
            fputc(*pattern++, out);
        }
    }
    fclose(out);
    return text;
}

static bool is_output(const batch *b, size_t word)
{
    return word > 0 && strcmp(b->words[word - 1], "-o") == 0;
}

static bool name_job(const batch *b, batch_job *job)
{
    const char *trace = b->args->options[OPTION_TRACE];
    job->trace = trace ? fill_in(trace, job->input) : NULL;
    job->words = calloc(b->word_count + 1, sizeof *job->words);
    bool is_named = job->words && (job->trace || !trace);
    for (size_t i = 0; is_named && i < b->word_count; i++)
        is_named = (job->words[i] = fill_in(b->words[i], job->input)) != NULL;
    return is_named;
}

/* A file that is read, or written. */
typedef struct claim {
    char *identity;
    const char *path;
    const char *writer; /* the input whose output it is; NULL if it is read */
    size_t order;
} claim;

typedef struct claims {
    claim *items;
    size_t count, capacity;
    bool failed;
    bool replaces; /* some output exists already */
    claim next;    /* has the path and writer of what is being added */
} claims;

static void add_claim(void *user, const char *file)
{
    claims *all = user;
    if (all->count == all->capacity) {
        claim *items = realloc(all->items, (2 * all->count + 64) * sizeof *items);
        all->failed |= !items;
        if (!items)
            return;
        all->items = items;
        all->capacity = 2 * all->count + 64;
    }
    all->next.identity = strdup(path_identity(file).text);
    all->next.order = all->count;
    all->items[all->count++] = all->next;
    all->failed |= !all->next.identity;
    all->replaces |= all->next.writer && access(file, F_OK) == 0;
}

/* With a header go all the names that its data may get, in capitals if its own ending is. */
static void claim_output(claims *all, const char *path, const char *writer)
{
    static const char *const data[][3] = {
        {".hdr", "img", "IMG"},
        {".mhd", "raw", "RAW"},
        {".mhd", "zraw", "ZRAW"},
        {".mhd", "mhd.raw", "MHD.raw"},
        {".mhd", "mhd.zraw", "MHD.zraw"},
        {".nhdr", "nhdr.raw", "NHDR.raw"},
        {".nhdr", "nhdr.raw.gz", "NHDR.raw.gz"},
    };
    all->next = (claim){.path = path, .writer = writer};
    add_claim(all, path);
    for (size_t i = 0; i < COUNT(data); i++) {
        if (!path_ends_with(path, data[i][0]))
            continue;
        path_text file;
        const int stem = (int)(strlen(path) - strlen(data[i][0])) + 1;
        snprintf(file.text, sizeof file.text, "%.*s%s", stem, path,
                 data[i][1 + (path[stem] < 'a')]);
        add_claim(all, file.text);
    }
}

static void claim_outputs(claims *all, const batch *b, const batch_job *job)
{
    if (job->trace)
        claim_output(all, job->trace, job->input);
    for (size_t i = 0; i < b->word_count; i++)
        if (is_output(b, i) && (job == b->jobs || !batch_gathers(b->words[i])))
            claim_output(all, job->words[i], job->input);
}

/* Finding an input's other files means opening it, which can wait unless one may be replaced. Its
 * job will report any failure. */
static void claim_input(claims *all, const char *path, const voxcl_read_options *options)
{
    all->next = (claim){.path = path};
    if (all->replaces)
        voxcl_list_files(path, options, add_claim, all);
    else
        add_claim(all, path);
}

static void claim_inputs(claims *all, const batch *b, const batch_job *job)
{
    const voxcl_read_options options = read_options(b->args);
    claim_input(all, job->input, &options);
    for (size_t i = 0; i < b->word_count; i++) {
        const char *equals = strchr(job->words[i], '=');
        if (!is_output(b, i) && equals && access(equals + 1, F_OK) == 0)
            claim_input(all, equals + 1, NULL);
    }
}

static int compare_identities(const void *left, const void *right)
{
    return strcmp(((const claim *)left)->identity, ((const claim *)right)->identity);
}

static int compare_claims(const void *left, const void *right)
{
    const claim *a = left, *b = right;
    const int order = compare_identities(a, b);
    return order ? order : (a->order > b->order) - (a->order < b->order);
}

static exit_status refuse(const claim *a, const claim *b)
{
    if (!a->writer || !b->writer)
        return wrong_command("the output %s would replace the input %s; write to another folder",
                             (a->writer ? a : b)->path, (a->writer ? b : a)->path);
    if (a->writer == b->writer)
        return wrong_command("two outputs would go to %s; rename one", b->path);
    return wrong_command("%s and %s would both be written to %s; put %s or %s in that name, or "
                         "run them apart",
                         a->writer, b->writer, b->path, STEM, PARENT);
}

/* Any file in a folder that is an input may be one of its slices. */
static exit_status check_folders(const claims *all, const claim *output)
{
    for (path_text at = path_resolved(output->path); strcmp(at.text, "/") != 0;) {
        at = path_folder(at.text);
        path_text identity = path_identity(at.text);
        const claim *input = bsearch(&(claim){.identity = identity.text}, all->items, all->count,
                                     sizeof(claim), compare_identities);
        if (input && !input->writer)
            return wrong_command("the output %s would replace a file of the input %s; remove it, "
                                 "or write to another folder",
                                 output->path, input->path);
    }
    return SUCCESS;
}

static exit_status find_clash(const claims *all)
{
    if (!all->items)
        return SUCCESS;
    qsort(all->items, all->count, sizeof(claim), compare_claims);
    for (const claim *c = all->items; c < all->items + all->count; c++) {
        if (c > all->items && (c[-1].writer || c->writer) && compare_identities(c - 1, c) == 0)
            return refuse(c - 1, c);
        if (c->writer && access(c->path, F_OK) == 0 && check_folders(all, c) != SUCCESS)
            return WRONG_COMMAND;
    }
    return SUCCESS;
}

exit_status batch_name_files(batch *b)
{
    for (size_t i = 0; i < b->word_count; i++)
        if (is_output(b, i) && check_pattern(b->words[i]) != SUCCESS)
            return WRONG_COMMAND;
    claims all = {0};
    for (batch_job *job = b->jobs; !all.failed && job < b->jobs + b->count; job++) {
        all.failed = !name_job(b, job);
        if (!all.failed)
            claim_outputs(&all, b, job);
    }
    console_show_log(false); /* each input's notes will come with its job */
    for (const batch_job *job = b->jobs; !all.failed && job < b->jobs + b->count; job++)
        claim_inputs(&all, b, job);
    console_show_log(true);
    const exit_status status = all.failed ? failure("out of memory") : find_clash(&all);
    for (size_t i = 0; i < all.count; i++)
        free(all.items[i].identity);
    free(all.items);
    return status;
}
