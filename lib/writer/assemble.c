/* Laying out a table's blocks, and computing its checksums. */
#include "writer/assemble.h"

#include "format/sums.h"

enum { ROOT_BLOCK, SUMS_BLOCK, LEADING_BLOCKS };

typedef struct tail_visit {
    size_t width;
    tcb_sink *sink;
    void *context;
} tail_visit;

static tcb_status visit_tail_frame(void *context, const tcb_frame *frame, tcb_error *error)
{
    const tail_visit *visit = context;
    return visit->sink(visit->context, frame->values, frame->count * visit->width, error);
}

tcb_status tcb_visit_block(const tcb_output_block *block, tcb_sink *sink, void *context,
                           tcb_error *error)
{
    if (!block->spool)
        return block->descriptor.size ? sink(context, block->data, block->descriptor.size, error)
                                      : TCB_OK;
    TCB_TRY(tcb_spool_visit(block->spool, sink, context, error));
    if (!block->tail)
        return TCB_OK;
    return tcb_list_visit(block->tail, visit_tail_frame,
                          &(tail_visit){block->tail->width, sink, context}, error);
}

tcb_status tcb_append_to_buffer(void *buffer, const uint8_t *bytes, size_t size, tcb_error *error)
{
    return tcb_buffer_append(buffer, bytes, size, error);
}

static tcb_status write_root(tcb_buffer *out, const tcb_assembly *assembly, tcb_error *error)
{
    const tcb_output_block *end = assembly->blocks + assembly->count;
    TCB_TRY(tcb_root_write_start(out, error));
    for (const tcb_output_block *block = assembly->blocks; block < end; block++)
        if (!tcb_is_extension(&block->descriptor))
            TCB_TRY(tcb_root_write_column(out, &block->field, block->slice_sizes, block->summary,
                                          error));
    for (const tcb_output_block *block = assembly->blocks; block < end; block++)
        if (tcb_is_extension(&block->descriptor) && block->summary.size)
            TCB_TRY(tcb_root_write_key_head(out, block->summary, error));
    return tcb_root_write_end(out, error);
}

/* Padding has a descriptor and a checksum, which move all that follows. So the first aligned byte
 * is always padded, by an amount fixed last, and later ones are measured from that byte. Returns
 * the first padding, or NULL. */
static tcb_output_block *add_padded_blocks(tcb_image *image, const tcb_assembly *assembly)
{
    static const uint8_t zeros[TCB_MAX_ALIGNMENT];
    tcb_output_block *first_padding = NULL;
    int32_t tag = TCB_TAG_FIRST_PADDING;
    uint32_t distance = 0; /* from the first aligned byte; only the low bits matter */
    for (size_t i = 0; i < assembly->count; i++) {
        const tcb_output_block *block = &assembly->blocks[i];
        bool may_pad = !image->options->bare && tag <= TCB_TAG_LAST_PADDING &&
                       image->count + (assembly->count - i) < TCB_MAX_DESCRIPTORS;
        uint32_t mask = block->alignment && may_pad ? block->alignment - 1 : 0;
        uint32_t gap = (0 - distance - block->aligned_at) & mask;
        if (mask && !first_padding) {
            first_padding = &image->blocks[image->count];
            image->blocks[image->count++] = tcb_extension_block(tag++, zeros, 1, 0);
            distance = 0 - block->aligned_at;
        } else if (gap) {
            image->blocks[image->count++] = tcb_extension_block(tag++, zeros, gap, 0);
            distance += gap;
        }
        image->blocks[image->count++] = *block;
        distance += block->descriptor.size;
    }
    return first_padding;
}

/* While `head` holds only the header and the descriptors. */
static uint64_t offset_of_block(const tcb_image *image, size_t index)
{
    uint64_t offset = image->head.size;
    for (size_t i = 0; i < index; i++)
        offset += image->blocks[i].descriptor.size;
    return offset;
}

static void size_first_padding(const tcb_image *image, tcb_output_block *padding)
{
    uint32_t strictest = 1;
    for (size_t i = 0; i < image->count; i++)
        strictest = TCB_MAX(strictest, image->blocks[i].alignment);
    uint64_t unpadded =
        offset_of_block(image, (size_t)(padding - image->blocks)) + padding[1].aligned_at;
    padding->descriptor.size = strictest - (uint32_t)(unpadded % strictest);
}

static tcb_status write_descriptors(tcb_image *image, uint32_t rows, tcb_error *error)
{
    tcb_header header = {
        .version = image->version, .rows = rows, .descriptors = (uint32_t)image->count};
    image->head.size = 0;
    TCB_TRY(tcb_header_write(&image->head, &header, error));
    for (size_t i = 0; i < image->count; i++)
        TCB_TRY(tcb_descriptor_write(&image->head, image->version, &image->blocks[i].descriptor,
                                     error));
    return TCB_OK;
}

/* The checksums of a table's blocks. */
typedef struct table_sums {
    const tcb_output_block *blocks;
    size_t count;
    size_t *starts; /* for each block, and one for the end */
    uint8_t *bytes;
} table_sums;

static tcb_status hash_block(void *context, size_t index, uint32_t worker, tcb_error *error)
{
    (void)worker;
    const table_sums *sums = context;
    tcb_sums_writer writer;
    tcb_sums_start(&writer, sums->bytes + sums->starts[index]);
    TCB_TRY(tcb_visit_block(&sums->blocks[index], tcb_sums_add, &writer, error));
    tcb_sums_end(&writer);
    return TCB_OK;
}

/* Padding is at most one chunk, so its size need not be final yet. */
static tcb_status allocate_sums(table_sums *sums, tcb_arena *arena, tcb_error *error)
{
    TCB_TRY(tcb_arena_allocate(arena, (sums->count + 1) * sizeof(size_t), &sums->starts, error));
    size_t size = 0;
    for (size_t i = 0; i < sums->count; i++) {
        sums->starts[i] = size;
        size += TCB_CHECKSUM_SIZE *
                (size_t)tcb_chunk_count(sums->blocks[i].descriptor.size, TCB_DEFAULT_CHUNK_SHIFT);
        if (size > TCB_MAX_ROWS)
            return TCB_FAIL(error, TCB_ERR_LIMIT,
                            "the table is over the limit of 1 TiB for checksums");
    }
    sums->starts[sums->count] = size;
    return tcb_arena_allocate(arena, size, &sums->bytes, error);
}

/* `root` is empty for a bare table. */
static tcb_status lay_out_blocks(tcb_image *image, const tcb_assembly *assembly,
                                 const tcb_buffer *root, table_sums *sums, tcb_error *error)
{
    size_t leading = root->size ? LEADING_BLOCKS : 0;
    if (root->size > TCB_MAX_ROWS)
        return TCB_FAIL(error, TCB_ERR_LIMIT, "the names are over the limit of 2 GiB for a block");
    uint64_t most = leading + 2 * (uint64_t)assembly->count;
    TCB_TRY(tcb_arena_allocate(&image->arena, most * sizeof *image->blocks, &image->blocks, error));
    image->count = leading;
    tcb_output_block *first_padding = add_padded_blocks(image, assembly);
    if (image->count > TCB_MAX_DESCRIPTORS)
        return TCB_FAIL(error, TCB_ERR_LIMIT,
                        "%zu columns, extensions included, are over the limit of %d descriptors",
                        image->count, TCB_MAX_DESCRIPTORS);
    *sums = (table_sums){.blocks = image->blocks + leading, .count = image->count - leading};
    TCB_TRY(allocate_sums(sums, &image->arena, error));
    if (leading) {
        image->blocks[ROOT_BLOCK] = tcb_extension_block(TCB_TAG_ROOT, NULL, root->size, 0);
        image->blocks[SUMS_BLOCK] =
            tcb_extension_block(TCB_TAG_SUMS, sums->bytes, sums->starts[sums->count], 0);
        image->first_body = SUMS_BLOCK;
    }
    TCB_TRY(write_descriptors(image, assembly->rows, error));
    if (!first_padding)
        return TCB_OK;
    size_first_padding(image, first_padding);
    return write_descriptors(image, assembly->rows, error);
}

static tcb_status fill_image(tcb_image *image, const tcb_assembly *assembly, tcb_buffer *root,
                             tcb_error *error)
{
    /* Starting threads would cost more than hashing this much. */
    enum { SMALLEST_SHARED_SIZE = 4 << 20 };
    const tcb_writer_options *options = image->options;
    table_sums sums;
    TCB_TRY(tcb_check_writer_options(options, &image->version, error));
    if (!options->bare)
        TCB_TRY(write_root(root, assembly, error));
    TCB_TRY(lay_out_blocks(image, assembly, root, &sums, error));
    image->size = offset_of_block(image, image->count);
    TCB_TRY(tcb_parallel_for(sums.count, image->size < SMALLEST_SHARED_SIZE ? 1 : options->threads,
                             hash_block, &sums, error));

    uint64_t hash = tcb_kernels()->checksum(sums.bytes, sums.starts[sums.count]);
    tcb_buffer *head = &image->head;
    size_t root_at = head->size;
    TCB_TRY(tcb_buffer_append(head, root->data, root->size, error));
    image->content_id = options->bare
                            ? hash ^ tcb_root_checksum(head->data, head->size, image->version)
                            : tcb_root_stamp(head->data, root_at, head->size, image->version, hash);
    return TCB_OK;
}

tcb_status tcb_image_build(tcb_image *image, const tcb_assembly *assembly, tcb_heap *heap,
                           tcb_error *error)
{
    *image = (tcb_image){.options = assembly->options, .head.heap = heap, .arena.heap = heap};
    tcb_buffer root = {.heap = heap};
    tcb_status status = fill_image(image, assembly, &root, error);
    tcb_buffer_release(&root);
    return status;
}

void tcb_image_release(tcb_image *image)
{
    tcb_buffer_release(&image->head);
    tcb_arena_release(&image->arena);
}
