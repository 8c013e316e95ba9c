/* Opening a table's parts as one whole, and finding a row among them. */
#include "catalog/dataset.h"

#include <inttypes.h>

#include "os/path.h"
#include "table/list.h"
#include "table/open.h"
#include "table/options.h"
#include "tcbmap/catalog.h"
#include "tcbmap/column.h"

static tcb_status create_dataset(const tcb_allocator *allocator, tcb_dataset **dataset,
                                 tcb_error *error)
{
    tcb_heap heap;
    tcb_heap_init(&heap, allocator, TCB_NO_LIMIT);
    tcb_dataset *made;
    TCB_TRY(tcb_allocate(&heap, sizeof *made, &made, error));
    *made = (tcb_dataset){.heap = heap, .arena.heap = &made->heap};
    *dataset = made;
    return TCB_OK;
}

void tcb_dataset_close(tcb_dataset *dataset)
{
    if (!dataset)
        return;
    for (size_t i = 0; i < dataset->count; i++)
        tcb_close(dataset->parts[i].table);
    tcb_arena_release(&dataset->arena);
    tcb_release(&dataset->heap, dataset, sizeof *dataset);
}

/* Takes over the reference to `part.table`. */
static void add_part(tcb_dataset *dataset, tcb_dataset_entry part)
{
    part.first_row = dataset->rows;
    dataset->rows += tcb_row_count(part.table);
    dataset->parts[dataset->count++] = part;
}

/* A schema may have changed the names and meanings of all parts alike, so it hides no difference.
 */
static bool have_same_columns(const tcb_table *a, const tcb_table *b)
{
    bool same = tcb_column_count(a) == tcb_column_count(b);
    for (size_t i = 0; same && i < tcb_column_count(a); i++) {
        const tcb_column *left = tcb_column_at(a, i), *right = tcb_column_at(b, i);
        tcb_type one = tcb_column_type(left), other = tcb_column_type(right);
        same = tcb_column_tag(left) == tcb_column_tag(right) && one.element == other.element &&
               one.array == other.array && one.logical == other.logical && one.scale == other.scale;
    }
    return same;
}

static tcb_status open_part(tcb_dataset *dataset, const char *path, const tcb_part_list *list,
                            const tcb_options *options, tcb_error *error)
{
    const tcb_listed_part *listed = &list->parts[dataset->count];
    tcb_dataset_entry part = {.bounds = listed->bounds, .path = path};
    TCB_TRY(tcb_open(path, options, &part.table, error));
    add_part(dataset, part);
    if (part.table->content_id != listed->content_id || tcb_row_count(part.table) != listed->rows)
        return TCB_FAIL(error, TCB_ERR_STALE, "this is not the part that the list names");
    if (tcb_column_count(part.table) != list->column_count ||
        !have_same_columns(part.table, dataset->parts[0].table))
        return TCB_FAIL(error, TCB_ERR_CORRUPT, "this part's columns differ from the others'");
    return TCB_OK;
}

/* `folder` holds the list's folder, as the start of a path. */
static tcb_status open_parts(tcb_dataset *dataset, const tcb_buffer *folder,
                             const tcb_part_list *list, const tcb_options *options,
                             tcb_error *error)
{
    for (size_t i = 0; i < list->count; i++) {
        const char *file = list->parts[i].file;
        size_t size = strlen(file) + 1, lead = folder->size - 1;
        char *path;
        TCB_TRY(tcb_arena_allocate(&dataset->arena, lead + size, &path, error));
        memcpy(path, folder->data, lead);
        memcpy(path + lead, file, size);
        tcb_status status = tcb_os_is_file_name(file)
                                ? open_part(dataset, path, list, options, error)
                                : TCB_FAIL(error, TCB_ERR_CORRUPT, "this is no name for a file");
        if (status < 0) {
            tcb_error_prefix(error, "part %s", file);
            return status;
        }
    }
    return TCB_OK;
}

/* `first` is the one table, or the list at `path`. */
static tcb_status fill_dataset(tcb_dataset *dataset, const tcb_table *first, const char *path,
                               const tcb_options *options, tcb_error *error)
{
    if (tcb_is_pack(first))
        return TCB_FAIL(error, TCB_ERR_TYPE, "this is a pack, not a single table");
    tcb_part_list list = {.count = 1};
    tcb_status listed = tcb_table_part_list(first, &dataset->arena, &list, error);
    TCB_TRY(listed);
    TCB_TRY(tcb_arena_allocate(&dataset->arena, tcb_size_mul(list.count, sizeof(tcb_dataset_entry)),
                               &dataset->parts, error));
    dataset->content_id = first->content_id;
    if (listed == TCB_ABSENT) {
        add_part(dataset, (tcb_dataset_entry){.table = tcb_retain(first)});
        return TCB_OK;
    }
    tcb_buffer folder = {.heap = &dataset->heap};
    tcb_status status = tcb_os_path_beside(path, "", &folder, error);
    if (status == TCB_OK)
        status = open_parts(dataset, &folder, &list, options, error);
    tcb_buffer_release(&folder);
    return status;
}

static tcb_status make_dataset(const tcb_table *first, const char *path, const tcb_options *options,
                               tcb_dataset **dataset, tcb_error *error)
{
    *dataset = NULL;
    tcb_dataset *made;
    TCB_TRY(create_dataset(&first->heap.allocator, &made, error));
    tcb_status status = fill_dataset(made, first, path, options, error);
    if (status < 0)
        tcb_dataset_close(made);
    else
        *dataset = made;
    return status;
}

tcb_status tcb_dataset_of_table(const tcb_table *table, tcb_dataset **dataset, tcb_error *error)
{
    return make_dataset(table, NULL, NULL, dataset, error);
}

static bool was_replaced(const char *path, const tcb_table *list)
{
    tcb_path_kind kind;
    tcb_file_identity now;
    return tcb_os_identify(path, &kind, &now, NULL) == TCB_OK && kind == TCB_PATH_FILE &&
           memcmp(&now, &list->source.identity, sizeof now) != 0;
}

/* A writer replaces the list and then removes the old parts, so a part may go between the two
 * opens. The new list then names a whole set again. */
tcb_status tcb_dataset_open(const char *path, const tcb_options *options, tcb_dataset **dataset,
                            tcb_error *error)
{
    enum { MOST_ATTEMPTS = 100 };
    *dataset = NULL;
    const tcb_location where = {.kind = TCB_AT_PATH, .path = path};
    for (int attempts = 1;; attempts++) {
        tcb_table *first;
        TCB_TRY(tcb_open_at(&where, options, TCB_OPEN_LISTS, &first, error));
        tcb_status status = make_dataset(first, path, options, dataset, error);
        bool again = status < 0 && attempts < MOST_ATTEMPTS && was_replaced(path, first);
        tcb_close(first);
        if (!again)
            return status;
    }
}

uint64_t tcb_dataset_row_count(const tcb_dataset *dataset)
{
    return dataset->rows;
}

uint64_t tcb_dataset_content_id(const tcb_dataset *dataset)
{
    return dataset->content_id;
}

size_t tcb_dataset_part_count(const tcb_dataset *dataset)
{
    return dataset->count;
}

const tcb_table *tcb_dataset_part(const tcb_dataset *dataset, size_t part)
{
    return part < dataset->count ? dataset->parts[part].table : NULL;
}

const char *tcb_dataset_part_path(const tcb_dataset *dataset, size_t part)
{
    return part < dataset->count ? dataset->parts[part].path : NULL;
}

uint64_t tcb_dataset_first_row(const tcb_dataset *dataset, size_t part)
{
    return part < dataset->count ? dataset->parts[part].first_row : dataset->rows;
}

/* The last part that starts at or before the row, since empty parts start where the next does. */
tcb_status tcb_dataset_locate(const tcb_dataset *dataset, uint64_t row, size_t *part,
                              size_t *part_row, tcb_error *error)
{
    if (row >= dataset->rows)
        return TCB_FAIL(error, TCB_ERR_RANGE,
                        "row %" PRIu64 " is past the table's %" PRIu64 " rows", row, dataset->rows);
    size_t low = 0;
    for (size_t count = dataset->count; count > 1; count -= count / 2)
        low += dataset->parts[low + count / 2].first_row <= row ? count / 2 : 0;
    *part = low;
    *part_row = (size_t)(row - dataset->parts[low].first_row);
    return TCB_OK;
}
