/* Turning a list of blocks into a finished table: header, descriptors, ROOT, SUMS and seal. */
#ifndef TCB_WRITER_ASSEMBLE_H
#define TCB_WRITER_ASSEMBLE_H

#include "codec/encoder/list.h"
#include "format/root.h"
#include "tcbmap/writer.h"

enum { TCB_MAX_ALIGNMENT = 64 };

/* A block of data, or of an extension other than ROOT, SUMS and padding. */
typedef struct tcb_output_block {
    tcb_descriptor descriptor;
    const uint8_t *data; /* descriptor.size bytes, unless they are in `spool` and `tail` */
    const tcb_spool *spool;
    const tcb_list *tail; /* of fixed-width values; may be NULL */
    /* Byte `aligned_at` of the block lands on a multiple of `alignment`: 0, or a power of two up
     * to TCB_MAX_ALIGNMENT. It is a wish, dropped in a bare file or once padding tags run out. */
    uint32_t alignment;
    uint32_t aligned_at;

    /* What ROOT says of the block. */
    tcb_string summary; /* a column's outline, or a key index's head */
    tcb_field field;
    uint32_t slice_sizes[TCB_SLICE_KINDS];
} tcb_output_block;

/* `size` is at most TCB_MAX_ROWS. */
static inline tcb_output_block tcb_extension_block(int32_t tag, const uint8_t *data, size_t size,
                                                   uint32_t alignment)
{
    tcb_descriptor descriptor = {tag, TCB_EXTENSION_WIRE, TCB_EXTENSION_ENCODING, 1,
                                 (uint32_t)size};
    return (tcb_output_block){.descriptor = descriptor, .data = data, .alignment = alignment};
}

/* A tcb_sink for a tcb_buffer. */
TCB_MUST_CHECK tcb_status tcb_append_to_buffer(void *buffer, const uint8_t *bytes, size_t size,
                                               tcb_error *error);

/* The blocks go into the file in this order, after ROOT and SUMS. */
typedef struct tcb_assembly {
    const tcb_writer_options *options; /* all but its layout and what concerns parts counts */
    uint32_t rows;
    const tcb_output_block *blocks;
    size_t count;
} tcb_assembly;

/* A table that is ready to be written. It refers to the assembly's options and bytes. */
typedef struct tcb_image {
    const tcb_writer_options *options;
    uint32_t version;
    uint64_t size;
    uint64_t content_id; /* a bare table has one too, though it does not store it */
    tcb_buffer head;     /* the header, the descriptors and ROOT */
    tcb_output_block *blocks;
    size_t count;
    size_t first_body; /* the first block that is not in `head` */
    tcb_arena arena;
} tcb_image;

/* Release the image even on failure. */
TCB_MUST_CHECK tcb_status tcb_image_build(tcb_image *image, const tcb_assembly *assembly,
                                          tcb_heap *heap, tcb_error *error);
void tcb_image_release(tcb_image *image);

/* Each seals the table on its way. Replacing is atomic, gives the file the permissions of `model`,
 * and does not name the path in messages. */
TCB_MUST_CHECK tcb_status tcb_image_emit(const tcb_image *image, tcb_sink *sink, void *context,
                                         tcb_error *error);
TCB_MUST_CHECK tcb_status tcb_image_write(const tcb_image *image, tcb_file file, tcb_error *error);
TCB_MUST_CHECK tcb_status tcb_image_replace(const tcb_image *image, const char *path,
                                            const char *model, tcb_error *error);

/* Builds the image and replaces `path` with it, if tcb_writer_check_path() allows that. */
TCB_MUST_CHECK tcb_status tcb_assemble_file(const tcb_assembly *assembly, const char *path,
                                            tcb_heap *heap, tcb_error *error);

/* TCB_ERR_KEY unless `options` keep these seals of a table that is replaced, or may drop them. */
TCB_MUST_CHECK tcb_status tcb_check_seals_kept(const tcb_writer_options *options, bool encrypted,
                                               bool has_mac, tcb_error *error);

/* False only if what is at `path` is sure to be no list of parts. */
bool tcb_may_be_part_list(const char *path);

/* The version that `options` ask for, once they are known to be valid. */
TCB_MUST_CHECK tcb_status tcb_check_writer_options(const tcb_writer_options *options,
                                                   uint32_t *version, tcb_error *error);

/* Hands a block's bytes to `sink`. */
TCB_MUST_CHECK tcb_status tcb_visit_block(const tcb_output_block *block, tcb_sink *sink,
                                          void *context, tcb_error *error);

#endif
