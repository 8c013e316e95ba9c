#include "catalog/listing.h"

#include <stdlib.h>

#include "format/format.h"
#include "kernels/kernels.h"

/* A larger file takes more than a tick of the clock to replace. */
enum { LARGEST_DIGESTED_FILE = 16 << 20 };

/* The first match wins, so an ending comes before any shorter ending that it ends with. */
static const char *const table_endings[] = {".tcb.bytes", ".tcb", ".bytes", ".scb", NULL};
static const char *const ignored_endings[] = {".schema", ".meta",    ".json", ".jsonl", ".csv",
                                              ".tsv",    ".bak",     ".old",  ".orig",  ".tmp",
                                              ".part",   ".pending", "~",     NULL};

/* The length of the first of `endings` that `file` has, in either case, or 0. */
static size_t ending_length(const char *file, const char *const *endings)
{
    for (size_t size = strlen(file); *endings; endings++) {
        size_t length = strlen(*endings);
        size_t matched = 0;
        for (; length < size && matched < length; matched++) {
            char c = file[size - length + matched];
            if ((c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c) != (*endings)[matched])
                break;
        }
        if (matched == length)
            return length;
    }
    return 0;
}

/* The length of the name that `file` gives if it holds a table, or 0 if it never counts as one. */
static size_t table_name_length(const char *file)
{
    if (*file == '.')
        return 0;
    size_t ending = ending_length(file, table_endings);
    if (ending)
        return strlen(file) - ending;
    if (ending_length(file, ignored_endings) || strstr(file, ".tcb.") || strstr(file, ".bytes."))
        return 0;
    const char *dot = strrchr(file, '.');
    return dot ? (size_t)(dot - file) : strlen(file);
}

typedef struct folder_walk {
    tcb_buffer *text;
    const char *prefix; /* the folder's absolute path and a slash; not terminated */
    size_t prefix_size;
    size_t candidates;
    bool has_schemas;
} folder_walk;

static tcb_status note_candidate(void *context, const char *file, tcb_error *error)
{
    folder_walk *walk = context;
    size_t length = table_name_length(file);
    if (!length) {
        static const char *const schema_endings[] = {TCB_SCHEMA_ENDING, NULL};
        walk->has_schemas |= ending_length(file, schema_endings) != 0;
        return TCB_OK;
    }
    walk->candidates++;
    TCB_TRY(tcb_buffer_append(walk->text, file, length, error));
    TCB_TRY(tcb_buffer_append(walk->text, "", 1, error));
    TCB_TRY(tcb_buffer_append(walk->text, walk->prefix, walk->prefix_size, error));
    return tcb_buffer_append(walk->text, file, strlen(file) + 1, error);
}

/* A file that has just changed may well change again, so it is copied and not leased. */
static tcb_status digest_file(const char *path, tcb_heap *heap, uint64_t *digest, tcb_error *error)
{
    tcb_source source;
    TCB_TRY(tcb_source_open(&source, path, TCB_MODE_COPY, NULL, heap, error));
    *digest = tcb_kernels()->checksum(source.data, source.size);
    tcb_source_close(&source, heap);
    return TCB_OK;
}

static tcb_status digest_if_recent(tcb_listed *table, tcb_heap *heap, tcb_error *error)
{
    table->recent = tcb_os_is_recent(&table->identity);
    if (!table->recent || table->identity.size > LARGEST_DIGESTED_FILE)
        return TCB_OK;
    tcb_status status = digest_file(table->path, heap, &table->digest, error);
    table->has_digest = status == TCB_OK;
    /* A file that cannot be read is reported when it is used. */
    return status == TCB_ERR_IO || status == TCB_ERR_STALE ? TCB_OK : status;
}

/* TCB_OK or TCB_ABSENT. A table of an unknown version counts, so that it is not dropped unseen. */
static tcb_status sniff_table(const char *path, tcb_error *error)
{
    uint8_t start[sizeof(uint32_t)];
    TCB_TRY(tcb_os_peek(path, start, sizeof start, error));
    tcb_input in = {.data = start, .size = sizeof start};
    tcb_header header;
    return tcb_header_read_clear(&in, true, &header, NULL) == TCB_ERR_NOT_TCB ? TCB_ABSENT : TCB_OK;
}

/* Keeps the candidate if it is a table. */
static tcb_status examine_candidate(tcb_listing *listing, tcb_listed table, tcb_error *error)
{
    tcb_path_kind kind;
    tcb_status found = tcb_os_identify(table.path, &kind, &table.identity, error);
    if (found < 0 || kind != TCB_PATH_FILE)
        return found;
    if (!ending_length(table.file, table_endings)) {
        found = found == TCB_OK ? sniff_table(table.path, error) : found;
        if (found != TCB_OK)
            return found;
    }
    TCB_TRY(digest_if_recent(&table, listing->text.heap, error));
    listing->tables[listing->count++] = table;
    return TCB_OK;
}

static tcb_status reserve_listing(tcb_listing *listing, size_t count, tcb_error *error)
{
    listing->capacity = count;
    return tcb_allocate(listing->text.heap, tcb_size_mul(count, sizeof *listing->tables),
                        &listing->tables, error);
}

static int compare_listed(const void *left, const void *right)
{
    const tcb_listed *a = left;
    const tcb_listed *b = right;
    int order = strcmp(a->name, b->name);
    return order ? order : strcmp(a->file, b->file);
}

static void sort_and_merge_rivals(tcb_listing *listing)
{
    tcb_listed *tables = listing->tables;
    qsort(tables, listing->count, sizeof *tables, compare_listed);
    size_t kept = 0;
    for (size_t i = 0; i < listing->count; i++) {
        if (kept && !strcmp(tables[kept - 1].name, tables[i].name))
            tables[kept - 1].rival = tables[i].file;
        else
            tables[kept++] = tables[i];
    }
    listing->count = kept;
}

static tcb_status list_under(tcb_listing *listing, const char *folder, tcb_buffer *prefix,
                             tcb_error *error)
{
    TCB_TRY(tcb_os_absolute_path(folder, prefix, error));
    prefix->data[prefix->size - 1] = '/';
    folder_walk walk = {&listing->text, (const char *)prefix->data, prefix->size, 0, false};
    TCB_TRY(tcb_os_list_folder(folder, note_candidate, &walk, error));
    listing->has_schemas = walk.has_schemas;
    TCB_TRY(reserve_listing(listing, walk.candidates, error));

    const char *name = (const char *)listing->text.data;
    for (size_t i = 0; i < walk.candidates; i++) {
        const char *path = name + strlen(name) + 1;
        tcb_listed table = {.name = name, .path = path, .file = path + prefix->size};
        tcb_status status = examine_candidate(listing, table, error);
        if (status < 0) {
            tcb_error_prefix(error, "%s", table.file);
            return status;
        }
        name = path + strlen(path) + 1;
    }
    sort_and_merge_rivals(listing);
    return TCB_OK;
}

tcb_status tcb_list_folder(tcb_listing *listing, const char *folder, tcb_error *error)
{
    tcb_buffer prefix = {.heap = listing->text.heap};
    tcb_status status = list_under(listing, folder, &prefix, error);
    tcb_buffer_release(&prefix);
    return status;
}

tcb_status tcb_list_file(tcb_listing *listing, const char *path, tcb_error *error)
{
    TCB_TRY(reserve_listing(listing, 1, error));
    tcb_listed *table = &listing->tables[listing->count++];
    *table = (tcb_listed){.name = path, .path = path, .file = path};
    tcb_path_kind kind;
    TCB_TRY(tcb_os_identify(path, &kind, &table->identity, error));
    return kind == TCB_PATH_FILE ? digest_if_recent(table, listing->text.heap, error) : TCB_OK;
}

void tcb_listing_release(tcb_listing *listing)
{
    tcb_heap *heap = listing->text.heap;
    tcb_release(heap, listing->tables, listing->capacity * sizeof *listing->tables);
    tcb_buffer_release(&listing->text);
    *listing = (tcb_listing){.text.heap = heap};
}

static bool is_listed_file(const tcb_listed *table, const tcb_file_identity *identity)
{
    return !memcmp(&table->identity, identity, sizeof *identity);
}

static bool listed_agree(const tcb_listed *earlier, const tcb_listed *now, tcb_heap *heap)
{
    if (strcmp(earlier->file, now->file) != 0 || !earlier->rival != !now->rival ||
        !is_listed_file(earlier, &now->identity))
        return false;
    if (!earlier->has_digest)
        return true;
    uint64_t digest = now->digest;
    return (now->has_digest || digest_file(now->path, heap, &digest, NULL) == TCB_OK) &&
           digest == earlier->digest;
}

bool tcb_listings_agree(const tcb_listing *earlier, const tcb_listing *now)
{
    bool agree = earlier->count == now->count;
    for (size_t i = 0; agree && i < now->count; i++)
        agree = listed_agree(&earlier->tables[i], &now->tables[i], now->text.heap);
    return agree;
}

bool tcb_listing_is_reliable(const tcb_listing *listing)
{
    for (size_t i = 0; i < listing->count; i++)
        if (listing->tables[i].recent && !listing->tables[i].has_digest)
            return false;
    return true;
}

tcb_status tcb_listed_check_name(const tcb_listed *table, tcb_error *error)
{
    if (!table->rival)
        return TCB_OK;
    return TCB_FAIL(error, TCB_ERR_DUPLICATE,
                    "%s is also a table named \"%s\"; remove or rename one of the two",
                    table->rival, table->name);
}

static bool is_listed_source(const tcb_listed *table, const tcb_source *source)
{
    return is_listed_file(table, &source->identity) &&
           (!table->has_digest ||
            table->digest == tcb_kernels()->checksum(source->data, source->size));
}

static bool has_changed_since_listed(const tcb_listed *table)
{
    tcb_path_kind kind;
    tcb_file_identity identity;
    return tcb_os_identify(table->path, &kind, &identity, NULL) >= 0 &&
           !is_listed_file(table, &identity);
}

tcb_status tcb_listed_check_opened(const tcb_listed *table, tcb_status status,
                                   const tcb_source *source, tcb_error *error)
{
    if (status < 0 ? !has_changed_since_listed(table) : is_listed_source(table, source))
        return status;
    return TCB_FAIL(error, TCB_ERR_STALE,
                    "stale file: it was replaced, changed or removed after the folder was opened");
}
