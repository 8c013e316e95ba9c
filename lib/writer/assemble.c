#include "writer/assemble.h"

#include <inttypes.h>

#include "kernels/kernels.h"
#include "os/replace.h"
#include "writer/seal.h"

enum { DEFAULT_WRITTEN_VERSION = 106 };

/* The extensions that lead every file that is not bare. */
enum { ROOT_PART, SUMS_PART, SEEK_PART };

/* Every block of the table in file order, and what comes before them. */
typedef struct file_plan {
    uint32_t version;
    bool bare;
    tcb_file_part *parts;
    size_t count;
    tcb_file_part *first_padding; /* or NULL */
    tcb_buffer head;              /* header and descriptors */
    tcb_buffer root;
    tcb_buffer seek;
    tcb_arena arena;
} file_plan;

tcb_status tcb_check_writer_options(const tcb_writer_options *options, uint32_t *version,
                                    tcb_error *error)
{
    *version = options->version ? options->version : DEFAULT_WRITTEN_VERSION;
    if (*version != 103 && *version != 106 && *version != 107)
        return TCB_FAIL(error, TCB_ERR_UNSUPPORTED,
                        "table format version %" PRIu32 " cannot be written; use 103, 106 or 107",
                        *version);
    if (tcb_options_seal(options) && *version < TCB_SINCE_SIGNED_HEADER)
        return TCB_FAIL(error, TCB_ERR_UNSUPPORTED,
                        "version 103 cannot be encrypted or signed; use 106 or 107");
    if (tcb_options_seal(options) && !options->crypto)
        return TCB_FAIL(error, TCB_ERR_UNSUPPORTED,
                        "encrypting or signing needs the crypto library (the crypto option)");
    return TCB_OK;
}

static tcb_status add_extension(file_plan *plan, int32_t tag, const uint8_t *data, uint64_t size,
                                tcb_error *error)
{
    if (size > TCB_MAX_ROWS)
        return TCB_FAIL(error, TCB_ERR_LIMIT,
                        "names, checksums or seek points are over the limit of 2 GiB for a block");
    plan->parts[plan->count++] = tcb_extension_part(tag, data, (size_t)size, 0);
    return TCB_OK;
}

static tcb_status describe_in_root(file_plan *plan, const tcb_file_part *part, tcb_error *error)
{
    static const uint8_t zeros[TCB_SLICE_ALIGNMENT];
    uint32_t sizes[TCB_SLICE_KINDS] = {(uint32_t)part->seek.size};
    tcb_string outline = {(const char *)part->outline.data, part->outline.size};
    TCB_TRY(tcb_root_write_column(&plan->root, &part->field, sizes, outline, error));
    size_t gap = part->seek.size ? (size_t)tcb_slice_start(plan->seek.size) - plan->seek.size : 0;
    TCB_TRY(tcb_buffer_append(&plan->seek, zeros, gap, error));
    return tcb_buffer_append(&plan->seek, part->seek.data, part->seek.size, error);
}

/* ROOT's content id and checksum and all of SUMS are filled in later. */
static tcb_status add_leading_extensions(file_plan *plan, const tcb_assembly *assembly,
                                         tcb_error *error)
{
    TCB_TRY(tcb_root_write_start(&plan->root, error));
    for (size_t i = 0; i < assembly->count; i++)
        if (!tcb_is_extension(&assembly->parts[i].descriptor))
            TCB_TRY(describe_in_root(plan, &assembly->parts[i], error));
    for (size_t i = 0; i < assembly->count; i++) {
        tcb_bytes head = assembly->parts[i].key_head;
        if (head.size)
            TCB_TRY(tcb_root_write_key_head(
                &plan->root, (tcb_string){(const char *)head.data, head.size}, error));
    }
    TCB_TRY(tcb_root_write_end(&plan->root, error));
    TCB_TRY(add_extension(plan, TCB_TAG_ROOT, plan->root.data, plan->root.size, error));
    TCB_TRY(add_extension(plan, TCB_TAG_SUMS, NULL, 0, error));
    if (plan->seek.size)
        TCB_TRY(add_extension(plan, TCB_TAG_SEEK, plan->seek.data, plan->seek.size, error));
    return TCB_OK;
}

/* Padding has a descriptor and a checksum, which move all that follows. So the first aligned
 * byte is always padded, by an amount settled last, and later ones are measured from it. */
static void add_parts(file_plan *plan, const tcb_assembly *assembly)
{
    static const uint8_t zeros[TCB_MAX_ALIGNMENT];
    int32_t tag = TCB_TAG_FIRST_PADDING;
    uint32_t distance = 0; /* from the first aligned byte; only the low bits matter */
    for (size_t i = 0; i < assembly->count; i++) {
        const tcb_file_part *part = &assembly->parts[i];
        bool room = tag <= TCB_TAG_LAST_PADDING &&
                    plan->count + (assembly->count - i) < TCB_MAX_DESCRIPTORS;
        uint32_t mask = part->alignment && room && !plan->bare ? part->alignment - 1 : 0;
        uint32_t gap = (0 - distance - part->aligned_at) & mask;
        if (mask && !plan->first_padding) {
            plan->first_padding = &plan->parts[plan->count];
            plan->parts[plan->count++] = tcb_extension_part(tag++, zeros, 1, 0);
            distance = 0 - part->aligned_at;
        } else if (gap) {
            plan->parts[plan->count++] = tcb_extension_part(tag++, zeros, gap, 0);
            distance += gap;
        }
        plan->parts[plan->count++] = *part;
        distance += part->descriptor.size;
    }
}

static tcb_status settle_sums_size(file_plan *plan, tcb_error *error)
{
    uint64_t chunks = 0;
    for (size_t i = SUMS_PART + 1; i < plan->count; i++)
        chunks += tcb_chunk_count(plan->parts[i].descriptor.size, TCB_DEFAULT_CHUNK_SHIFT);
    if (chunks > TCB_MAX_ROWS / TCB_CHECKSUM_SIZE)
        return TCB_FAIL(error, TCB_ERR_LIMIT, "the table is over the limit of 1 TiB for checksums");
    plan->parts[SUMS_PART].descriptor.size = (uint32_t)chunks * TCB_CHECKSUM_SIZE;
    return TCB_OK;
}

static uint64_t offset_of_part(const file_plan *plan, size_t index)
{
    uint64_t offset = plan->head.size;
    for (size_t i = 0; i < index; i++)
        offset += plan->parts[i].descriptor.size;
    return offset;
}

static void settle_first_padding(file_plan *plan)
{
    uint32_t strictest = 1;
    for (size_t i = 0; i < plan->count; i++)
        strictest = TCB_MAX(strictest, plan->parts[i].alignment);
    tcb_file_part *padding = plan->first_padding;
    uint64_t unpadded =
        offset_of_part(plan, (size_t)(padding - plan->parts)) + padding[1].aligned_at;
    padding->descriptor.size = strictest - (uint32_t)(unpadded % strictest);
}

static tcb_status write_head(file_plan *plan, uint32_t rows, tcb_error *error)
{
    plan->head.size = 0;
    tcb_header header = {
        .version = plan->version, .rows = rows, .descriptors = (uint32_t)plan->count};
    TCB_TRY(tcb_header_write(&plan->head, &header, error));
    for (size_t i = 0; i < plan->count; i++)
        TCB_TRY(
            tcb_descriptor_write(&plan->head, plan->version, &plan->parts[i].descriptor, error));
    return TCB_OK;
}

static tcb_status plan_file(file_plan *plan, const tcb_assembly *assembly, tcb_error *error)
{
    TCB_TRY(tcb_check_writer_options(assembly->options, &plan->version, error));
    plan->bare = assembly->options->bare;
    uint64_t most_parts = SEEK_PART + 1 + 2 * (uint64_t)assembly->count;
    TCB_TRY(
        tcb_arena_allocate(&plan->arena, most_parts * sizeof(tcb_file_part), &plan->parts, error));
    if (!plan->bare)
        TCB_TRY(add_leading_extensions(plan, assembly, error));
    add_parts(plan, assembly);
    if (plan->count > TCB_MAX_DESCRIPTORS)
        return TCB_FAIL(error, TCB_ERR_LIMIT,
                        "%zu columns, extensions included, are over the limit of %d descriptors",
                        plan->count, TCB_MAX_DESCRIPTORS);
    if (!plan->bare)
        TCB_TRY(settle_sums_size(plan, error));
    TCB_TRY(write_head(plan, assembly->rows, error));
    if (!plan->first_padding)
        return TCB_OK;
    settle_first_padding(plan);
    return write_head(plan, assembly->rows, error);
}

static tcb_status fill_sums(file_plan *plan, tcb_error *error)
{
    const size_t chunk = (size_t)1 << TCB_DEFAULT_CHUNK_SHIFT;
    uint8_t *out;
    TCB_TRY(tcb_arena_allocate(&plan->arena, plan->parts[SUMS_PART].descriptor.size, &out, error));
    plan->parts[SUMS_PART].data = out;
    for (size_t i = SUMS_PART + 1; i < plan->count; i++) {
        const tcb_file_part *part = &plan->parts[i];
        size_t size = part->descriptor.size;
        for (size_t at = 0; at < size; at += chunk, out += TCB_CHECKSUM_SIZE)
            tcb_store_u64(out, tcb_kernels()->checksum(part->data + at, TCB_MIN(size - at, chunk)));
    }
    return TCB_OK;
}

/* The checksum covers one run of bytes, so ROOT is put after the head for as long as that takes. */
static tcb_status fill_root_checksum(file_plan *plan, tcb_error *error)
{
    size_t root_at = plan->head.size;
    const tcb_file_part *sums = &plan->parts[SUMS_PART];
    TCB_TRY(tcb_buffer_append(&plan->head, plan->root.data, plan->root.size, error));
    tcb_root_stamp(plan->head.data, root_at, plan->head.size, plan->version,
                   tcb_kernels()->checksum(sums->data, sums->descriptor.size));
    memcpy(plan->root.data, plan->head.data + root_at, plan->root.size);
    plan->head.size = root_at;
    return TCB_OK;
}

/* The unsealed table as plan->count + 1 pieces. */
static tcb_status list_pieces(file_plan *plan, const tcb_assembly *assembly, tcb_bytes **pieces,
                              tcb_error *error)
{
    TCB_TRY(plan_file(plan, assembly, error));
    if (!plan->bare) {
        TCB_TRY(fill_sums(plan, error));
        TCB_TRY(fill_root_checksum(plan, error));
    }
    TCB_TRY(tcb_arena_allocate(&plan->arena, (plan->count + 1) * sizeof **pieces, pieces, error));
    (*pieces)[0] = (tcb_bytes){plan->head.data, plan->head.size};
    for (size_t i = 0; i < plan->count; i++)
        (*pieces)[i + 1] = (tcb_bytes){plan->parts[i].data, plan->parts[i].descriptor.size};
    return TCB_OK;
}

static tcb_status join_and_seal(file_plan *plan, const tcb_assembly *assembly, tcb_buffer *out,
                                tcb_error *error)
{
    tcb_bytes *pieces;
    TCB_TRY(list_pieces(plan, assembly, &pieces, error));
    TCB_TRY(tcb_buffer_reserve(out, offset_of_part(plan, plan->count), error));
    for (size_t i = 0; i <= plan->count; i++)
        TCB_TRY(tcb_buffer_append(out, pieces[i].data, pieces[i].size, error));
    return tcb_seal_table(assembly->options, out->data, out->size, error);
}

static file_plan start_file_plan(tcb_heap *heap)
{
    tcb_buffer empty = {.heap = heap};
    return (file_plan){.head = empty, .root = empty, .seek = empty, .arena = {.heap = heap}};
}

static tcb_status end_file_plan(file_plan *plan, tcb_status status)
{
    tcb_buffer_release(&plan->head);
    tcb_buffer_release(&plan->root);
    tcb_buffer_release(&plan->seek);
    tcb_arena_release(&plan->arena);
    return status;
}

tcb_status tcb_assembly_size(const tcb_assembly *assembly, tcb_heap *heap, uint64_t *size,
                             tcb_error *error)
{
    file_plan plan = start_file_plan(heap);
    tcb_status status = plan_file(&plan, assembly, error);
    *size = offset_of_part(&plan, plan.count);
    return end_file_plan(&plan, status);
}

tcb_status tcb_assemble_memory(const tcb_assembly *assembly, tcb_buffer *out, tcb_error *error)
{
    file_plan plan = start_file_plan(out->heap);
    return end_file_plan(&plan, join_and_seal(&plan, assembly, out, error));
}

static tcb_status write_sealed_file(const tcb_assembly *assembly, const char *path, tcb_heap *heap,
                                    tcb_error *error)
{
    tcb_buffer table = {.heap = heap};
    tcb_status status = tcb_assemble_memory(assembly, &table, error);
    if (status == TCB_OK)
        status = tcb_replace_file(path, &(tcb_bytes){table.data, table.size}, 1, error);
    tcb_buffer_release(&table);
    return status;
}

tcb_status tcb_assemble_file(const tcb_assembly *assembly, const char *path, tcb_heap *heap,
                             tcb_error *error)
{
    if (tcb_options_seal(assembly->options))
        return write_sealed_file(assembly, path, heap, error);
    file_plan plan = start_file_plan(heap);
    tcb_bytes *pieces;
    tcb_status status = list_pieces(&plan, assembly, &pieces, error);
    if (status == TCB_OK)
        status = tcb_replace_file(path, pieces, plan.count + 1, error);
    return end_file_plan(&plan, status);
}
