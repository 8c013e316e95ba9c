#include "catalog/succession.h"

#include <string.h>

#include "base/escape.h"
#include "base/utf8.h"
#include "os/path.h"

#define MANIFEST_FILE "/manifest-binary.json"

/* The manifest is JSON. All that matters here is which strings it holds, so they are gathered, each
 * followed by a NUL. One that ends before its last bracket closes is still being written. */
static tcb_status gather_strings(const tcb_source *manifest, tcb_buffer *strings, tcb_error *error)
{
    const char *at = (const char *)manifest->data, *end = at + manifest->size;
    bool in_string = false;
    ptrdiff_t depth = 0;
    while (at < end) {
        char text[4] = {*at++};
        size_t size = in_string;
        if (*text == '"') {
            *text = '\0';
            in_string = !in_string;
        } else if (!in_string) {
            depth += (*text == '{') - (*text == '}');
        } else if (*text == '\\') {
            uint32_t code = 0;
            size_t length = tcb_unescape(at - 1, (size_t)(end - at) + 1, &code);
            at += length ? length - 1 : 0;
            size = tcb_utf8_encode(text, length ? code : '?');
        }
        TCB_TRY(tcb_buffer_append(strings, text, size, error));
    }
    if (depth || in_string)
        strings->size = 0;
    return TCB_OK;
}

/* Leaves `strings` empty if there is no manifest to go by. */
static tcb_status read_manifest(const char *folder, tcb_buffer *strings, tcb_error *error)
{
    TCB_TRY(tcb_buffer_append(strings, folder, strlen(folder), error));
    TCB_TRY(tcb_buffer_append(strings, MANIFEST_FILE, sizeof MANIFEST_FILE, error));
    const char *path = (const char *)strings->data;
    strings->size = 0;
    tcb_path_kind kind;
    tcb_file_identity identity;
    if (tcb_os_identify(path, &kind, &identity, NULL) != TCB_OK || kind != TCB_PATH_FILE)
        return TCB_OK;
    tcb_source manifest;
    TCB_TRY(tcb_source_open(&manifest, path, TCB_MODE_COPY, NULL, strings->heap, error));
    tcb_status status = gather_strings(&manifest, strings, error);
    tcb_source_close(&manifest, strings->heap);
    return status;
}

static bool manifest_lists(const tcb_buffer *strings, const char *file)
{
    const char *text = (const char *)strings->data;
    for (size_t at = 0; file && at < strings->size; at += strlen(text + at) + 1)
        if (!strcmp(text + at, file))
            return true;
    return false;
}

/* The number of the first table of `last` that `next` lacks and `listed` has, or their count. With
 * no `listed`, any that it lacks. Both catalogs are in order of name. */
static size_t first_missing(const tcb_catalog *last, const tcb_catalog *next,
                            const tcb_buffer *listed)
{
    size_t i = 0;
    for (size_t j = 0; i < tcb_catalog_count(last); i++) {
        const char *name = tcb_catalog_name(last, i), *other;
        while ((other = tcb_catalog_name(next, j)) && strcmp(other, name) < 0)
            j++;
        if ((!other || strcmp(other, name) != 0) &&
            (!listed || manifest_lists(listed, tcb_catalog_file(last, i))))
            break;
    }
    return i;
}

tcb_status tcb_check_succession(const tcb_catalog *last, const tcb_catalog *next, const char *path,
                                tcb_heap *heap, tcb_error *error)
{
    size_t missing = first_missing(last, next, NULL);
    if (missing == tcb_catalog_count(last))
        return TCB_OK;
    tcb_buffer listed = {.heap = heap};
    tcb_status status = read_manifest(path, &listed, error);
    bool describes_next = status == TCB_OK;
    for (size_t i = 0; describes_next && i < tcb_catalog_count(next); i++)
        describes_next = manifest_lists(&listed, tcb_catalog_file(next, i));
    if (describes_next)
        missing = first_missing(last, next, &listed);
    tcb_buffer_release(&listed);
    if (status < 0 || missing == tcb_catalog_count(last))
        return status;
    return TCB_FAIL(error, TCB_ERR_NOT_FOUND,
                    "the table \"%s\" is gone; to drop it, list the others in manifest-binary.json "
                    "or set may_drop_tables",
                    tcb_catalog_name(last, missing));
}
