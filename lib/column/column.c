/* Opening a column's decoder, on its first use. */
#include "column/column.h"

#include "codec/seek_store.h"

/* Opening the table checked that the extension is there and holds the slice. */
static tcb_status find_slice(const tcb_column *column, tcb_slice_kind kind, tcb_block **home,
                             tcb_input *slice, tcb_error *error)
{
    tcb_slice place = column->root.slices[kind];
    *slice = (tcb_input){.data = (const uint8_t *)""};
    if (!place.size)
        return TCB_OK;
    TCB_TRY(tcb_table_extension(column->table, tcb_slice_tag(kind), home, error));
    *slice = (tcb_input){(*home)->data, (size_t)place.at + place.size, place.at, (*home)->origin};
    return TCB_OK;
}

tcb_status tcb_column_parser(const tcb_column *column, tcb_arena *arena, tcb_parser *parser,
                             tcb_error *error)
{
    const tcb_table *table = column->table;
    tcb_slice outline = column->root.outline;
    tcb_wipe(parser, sizeof *parser); /* GCC would make a slow REP STOSQ of an initialiser */
    parser->version = table->header.version;
    parser->rows = table->header.rows;
    parser->arena = arena;
    tcb_shortcuts *stored = &parser->stored;
    stored->outline =
        (tcb_input){table->root.data, (size_t)outline.at + outline.size, outline.at, 0};
    if (outline.size && table->extension_version > 1)
        TCB_TRY(tcb_directory_read_head(&stored->outline, &stored->head, error));
    TCB_TRY(find_slice(column, TCB_SLICE_DIRECTORY, &stored->directory, &stored->lists, error));
    TCB_TRY(find_slice(column, TCB_SLICE_SEEK, &stored->home, &stored->points, error));
    return stored->home ? tcb_seek_load(stored, error) : TCB_OK;
}

tcb_status tcb_check_shortcuts(const tcb_shortcuts *stored, tcb_error *error)
{
    if (stored->home)
        TCB_TRY(tcb_block_check(stored->home, stored->points.at, stored->points.size, error));
    if (stored->directory)
        TCB_TRY(tcb_block_check(stored->directory, stored->lists.at, stored->lists.size, error));
    return TCB_OK;
}

static tcb_status open_column_bitmaps(tcb_column *column, tcb_parser *parser, tcb_error *error)
{
    struct {
        tcb_decoder decoder;
        tcb_kept_parts kept, elements_kept;
    } * state;
    TCB_TRY(tcb_arena_allocate_zeroed(parser->arena, sizeof *state, &state, error));
    tcb_decoder *decoder = &state->decoder;
    TCB_TRY(tcb_table_block(column->table, column->slot, parser->arena, &decoder->block, error));
    TCB_TRY(tcb_decoder_open_bitmaps(decoder, &column->slot->descriptor, parser, error));
    column->decoder = decoder;
    state->kept.arena.heap = state->elements_kept.arena.heap = parser->arena->heap;
    column->kept = &state->kept;
    if (column->elements) {
        column->elements->kept = &state->elements_kept;
        atomic_store_explicit(&column->elements->presence, &decoder->array->element_bitmap,
                              memory_order_release);
    }
    atomic_store_explicit(&column->presence, &decoder->row_bitmap, memory_order_release);
    return TCB_OK;
}

static tcb_status open_column_values(tcb_column *column, tcb_parser *parser, tcb_error *error)
{
    tcb_decoder *decoder = column->decoder;
    TCB_TRY(tcb_decoder_open_values(decoder, !column->elements && decoder->array, parser, error));
    size_t decoded = tcb_decoder_decoded_size(decoder);
    if (decoded)
        atomic_fetch_add(&column->table->decoded_bytes, decoded);
    atomic_store_explicit(&tcb_value_holder(column)->values, tcb_decoder_values(decoder),
                          memory_order_release);
    return TCB_OK;
}

typedef tcb_status opening_step(tcb_column *column, tcb_parser *parser, tcb_error *error);

static tcb_status take_step(opening_step *step, tcb_column *column, tcb_parser *parser,
                            tcb_error *error)
{
    tcb_arena before = column->arena;
    tcb_status status = step(column, parser, error);
    if (status < 0)
        tcb_arena_rewind(&column->arena, before);
    return status;
}

static bool has_values(tcb_column *owner)
{
    return atomic_load_explicit(&tcb_value_holder(owner)->values, memory_order_acquire);
}

static TCB_NOINLINE tcb_status open_decoder(tcb_column *owner, bool with_values, tcb_error *error)
{
    tcb_parser parser;
    TCB_TRY(tcb_column_parser(owner, &owner->arena, &parser, error));
    tcb_status status = TCB_OK;
    tcb_lock_acquire(&owner->lock);
    if (!owner->decoder)
        status = take_step(open_column_bitmaps, owner, &parser, error);
    if (status == TCB_OK && with_values && !has_values(owner))
        status = take_step(open_column_values, owner, &parser, error);
    tcb_lock_release(&owner->lock);
    return status;
}

tcb_status tcb_column_decoder(const tcb_column *column, tcb_decoder **decoder, tcb_error *error)
{
    TCB_TRY(tcb_column_require(column, error));
    if (!has_values(column->owner))
        TCB_TRY(open_decoder(column->owner, true, error));
    *decoder = column->owner->decoder;
    return TCB_OK;
}

tcb_status tcb_column_bitmap(const tcb_column *column, tcb_bitmap **bitmap, size_t *length,
                             tcb_error *error)
{
    TCB_TRY(tcb_column_require(column, error));
    *length = column->table->header.rows;
    if (column->owner != column) {
        tcb_decoder *decoder;
        TCB_TRY(tcb_column_decoder(column, &decoder, error));
        *length = decoder->values.count;
    } else if (!tcb_column_presence(column)) {
        TCB_TRY(open_decoder(column->owner, false, error));
    }
    *bitmap = tcb_column_presence(column);
    return TCB_OK;
}

static tcb_status check_read_type(const tcb_column *column, tcb_ctype as, tcb_error *error)
{
    /* For an unknown element, opening the decoder has the better message. */
    const tcb_type *type = &column->type;
    if (type->element == TCB_UNKNOWN ||
        (!type->array && (as == column->ctype || tcb_reads_as(type->element, as))))
        return TCB_OK;
    return TCB_FAIL(error, TCB_ERR_TYPE, "%s cannot be read as %s%s", tcb_type_name(*type).text,
                    tcb_ctype_name(as), type->array ? "; read its elements instead" : "");
}

tcb_status tcb_column_values(const tcb_column *column, tcb_ctype as, tcb_values **values,
                             tcb_error *error)
{
    TCB_TRY(tcb_column_require(column, error));
    *values = atomic_load_explicit(&column->values, memory_order_acquire);
    if (TCB_LIKELY(*values && as == column->ctype))
        return TCB_OK;
    tcb_decoder *decoder;
    TCB_TRY(check_read_type(column, as, error));
    TCB_TRY(tcb_column_decoder(column, &decoder, error));
    *values = tcb_decoder_values(decoder);
    return TCB_OK;
}

tcb_status tcb_refuse_range(const tcb_column *column, size_t first, size_t count, size_t length,
                            tcb_error *error)
{
    const char *item = column->owner == column ? "row" : "element";
    if (count == 1)
        return TCB_FAIL(error, TCB_ERR_RANGE, "%s %zu is out of range; there are %zu", item, first,
                        length);
    return TCB_FAIL(error, TCB_ERR_RANGE, "%zu %ss from %zu are out of range; there are %zu", count,
                    item, first, length);
}

tcb_status tcb_column_length(const tcb_column *column, size_t *length, tcb_error *error)
{
    TCB_TRY(tcb_column_require(column, error));
    *length = column->table->header.rows;
    if (column->owner == column)
        return TCB_OK;
    tcb_bitmap *bitmap;
    return tcb_column_finish(column, tcb_column_bitmap(column, &bitmap, length, error), error);
}

tcb_status tcb_column_encodings(const tcb_column *column, tcb_encodings *encodings,
                                tcb_error *error)
{
    TCB_TRY(tcb_column_require(column, error));
    unsigned declared = column->slot->descriptor.encoding;
    *encodings = (tcb_encodings){
        .block = declared < TCB_ENCODING_COUNT ? tcb_encoding_name(declared) : "unknown"};
    tcb_decoder *decoder;
    tcb_status status = tcb_column_decoder(column, &decoder, error);
    if (status == TCB_OK)
        tcb_decoder_name_encodings(decoder, encodings);
    return tcb_column_finish(column, status, error);
}
