/* Sending a table's image to a file or a sink, sealed as the options ask. */
#include "format/seal.h"
#include "os/path.h"
#include "os/replace.h"
#include "writer/assemble.h"

/* Linux caches a file in pieces as large and as aligned as its writes were. Large pieces are twice
 * as quick to write, and five times as quick for readers to map. Twice this size would take huge
 * pages, which can be slow to get. */
enum { WRITE_SIZE = 1 << 20, WRITEBACK_STEP = 2 * WRITE_SIZE };

/* For a small table, fresh memory for so large a buffer would cost more than it saves. */
enum { SMALL_TABLE_SIZE = 4 * WRITE_SIZE, SMALL_WRITE_SIZE = WRITE_SIZE / 8 };

static tcb_status emit_from(const tcb_image *image, size_t start, tcb_sink *sink, void *context,
                            tcb_error *error)
{
    TCB_TRY(sink(context, image->head.data + start, image->head.size - start, error));
    for (size_t i = image->first_body; i < image->count; i++)
        TCB_TRY(tcb_visit_block(&image->blocks[i], sink, context, error));
    return TCB_OK;
}

static tcb_status read_image_body(const void *image, tcb_sink *sink, void *context,
                                  tcb_error *error)
{
    return emit_from(image, TCB_KEY_CHECK_AT, sink, context, error);
}

tcb_status tcb_image_emit(const tcb_image *image, tcb_sink *sink, void *context, tcb_error *error)
{
    const tcb_writer_options *options = image->options;
    if (!options->encryption_key && !options->mac_key)
        return emit_from(image, 0, sink, context, error);
    tcb_unsealed table = {image->head.data, image->size - TCB_KEY_CHECK_AT, read_image_body, image};
    tcb_seal_keys keys = {options->crypto, options->encryption_key, options->mac_key,
                          .unkeyed_nonce = options->bare};
    return tcb_seal(&table, &keys, image->head.heap, sink, context, error);
}

typedef struct file_sink {
    tcb_file file;
    tcb_buffer joined;
    uint64_t written;
} file_sink;

/* The disk works while the rest is being written, which shortens the sync at the end. */
static tcb_status flush_file_sink(file_sink *out, tcb_error *error)
{
    TCB_TRY(tcb_file_write(out->file, out->joined.data, out->joined.size, error));
    out->written += out->joined.size;
    out->joined.size = 0;
    if (out->written % WRITEBACK_STEP == 0)
        tcb_file_start_writeback(out->file);
    return TCB_OK;
}

static tcb_status write_piece(void *context, const uint8_t *bytes, size_t size, tcb_error *error)
{
    file_sink *out = context;
    for (size_t step; size; bytes += step, size -= step) {
        if (out->joined.size == out->joined.capacity)
            TCB_TRY(flush_file_sink(out, error));
        step = TCB_MIN(size, out->joined.capacity - out->joined.size);
        TCB_TRY(tcb_buffer_append(&out->joined, bytes, step, error));
    }
    return TCB_OK;
}

tcb_status tcb_image_write(const tcb_image *image, tcb_file file, tcb_error *error)
{
    file_sink out = {file, {.heap = image->head.heap}, 0};
    size_t step = image->size < SMALL_TABLE_SIZE ? SMALL_WRITE_SIZE : WRITE_SIZE;
    tcb_status status = tcb_buffer_reserve(&out.joined, step, error);
    if (status == TCB_OK)
        status = tcb_image_emit(image, write_piece, &out, error);
    if (status == TCB_OK)
        status = flush_file_sink(&out, error);
    tcb_buffer_release(&out.joined);
    return status;
}

static tcb_status fill_with_image(void *context, tcb_file file, tcb_error *error)
{
    return tcb_image_write(*(const tcb_image **)context, file, error);
}

tcb_status tcb_image_replace(const tcb_image *image, const char *path, const char *model,
                             tcb_error *error)
{
    return tcb_replace_file_like(path, model, fill_with_image, (void *)&image, error);
}

tcb_status tcb_assemble_file(const tcb_assembly *assembly, const char *path, tcb_heap *heap,
                             tcb_error *error)
{
    TCB_TRY(tcb_writer_check_path(assembly->options, path, error));
    tcb_image image;
    tcb_status status = tcb_image_build(&image, assembly, heap, error);
    if (status == TCB_OK)
        status = tcb_image_replace(&image, path, path, error);
    tcb_image_release(&image);
    return status;
}

/* A path that cannot be examined is left for the writing to report. Only a regular file is read,
 * since reading a pipe would take its data. */
static bool read_old_header(const char *path, tcb_header *header)
{
    tcb_path_kind kind;
    tcb_file_identity identity;
    uint8_t bytes[TCB_SIGNED_HEADER_SIZE + 2 * TCB_COUNTER32_MAX_SIZE];
    tcb_input in = {.data = bytes, .size = sizeof bytes};
    if (tcb_os_identify(path, &kind, &identity, NULL) != TCB_OK || kind != TCB_PATH_FILE ||
        tcb_os_peek(path, bytes, sizeof bytes, NULL) != TCB_OK ||
        tcb_header_read_clear(&in, true, header, NULL) < 0)
        return false;
    /* The rows stay 0 where they cannot be read. */
    tcb_header whole = *header;
    if (!header->encrypted && tcb_header_read_rest(&in, &whole, NULL) == TCB_OK)
        *header = whole;
    return true;
}

bool tcb_may_be_part_list(const char *path)
{
    tcb_header old;
    return read_old_header(path, &old) && !old.rows;
}

tcb_status tcb_check_seals_kept(const tcb_writer_options *options, bool encrypted, bool has_mac,
                                tcb_error *error)
{
    if (encrypted && !options->encryption_key && !options->may_drop_encryption)
        return TCB_FAIL(error, TCB_ERR_KEY,
                        "the table there is encrypted, and the new one would not be; give a key, "
                        "or --no-encrypt (the may_drop_encryption option)");
    if (has_mac && !options->mac_key && !options->may_drop_mac)
        return TCB_FAIL(error, TCB_ERR_KEY,
                        "the table there is signed, and the new one would not be; give a MAC key, "
                        "or --no-sign (the may_drop_mac option)");
    return TCB_OK;
}

tcb_status tcb_writer_check_path(const tcb_writer_options *options, const char *path,
                                 tcb_error *error)
{
    static const tcb_writer_options defaults;
    tcb_header old;
    if (!read_old_header(path, &old))
        return TCB_OK;
    return tcb_check_seals_kept(options ? options : &defaults, old.encrypted, old.has_mac, error);
}
