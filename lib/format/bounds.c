#include "format/bounds.h"

#include "base/hash.h"
#include "kernels/numbers.h"

enum { LARGEST_ZONE_RECORD = sizeof(tcb_bounds) + sizeof(uint64_t) };

tcb_bound tcb_text_bound(tcb_string text)
{
    tcb_bound bound = {{0}};
    for (size_t i = 0; i < TCB_BOUND_WORDS && i * 8 < text.size; i++)
        bound.words[i] = tcb_bytes_ordinal(text.data + i * 8, text.size - i * 8);
    return bound;
}

int tcb_compare_bounds(const tcb_bound *a, const tcb_bound *b)
{
    for (size_t i = 0; i < TCB_BOUND_WORDS; i++)
        if (a->words[i] != b->words[i])
            return a->words[i] < b->words[i] ? -1 : 1;
    return 0;
}

tcb_bounds tcb_bounds_as(tcb_type type, bool stored_unsigned, tcb_bounds stored)
{
    uint64_t *least = stored.least.words, *most = stored.most.words;
    if ((type.logical == TCB_UINT64) == stored_unsigned || *least > *most)
        return stored;
    /* The two orders swap the halves of the ordinals. */
    if ((*least ^ *most) & TCB_ORDINAL_OF_ZERO)
        return TCB_ANY_BOUNDS;
    *least ^= TCB_ORDINAL_OF_ZERO;
    *most ^= TCB_ORDINAL_OF_ZERO;
    return stored;
}

static size_t stored_bound_size(tcb_ctype ctype)
{
    return ctype == TCB_AS_STRING ? sizeof(tcb_bound)
           : ctype == TCB_AS_UUID ? sizeof(tcb_uuid)
                                  : sizeof(uint64_t);
}

size_t tcb_zone_record_size(tcb_ctype ctype)
{
    return 2 * stored_bound_size(ctype) + sizeof(uint64_t);
}

/* The seed ties a record to its place. */
static uint64_t zone_checksum(const uint8_t *record, size_t size, int32_t tag, uint64_t zone)
{
    return tcb_hash(record, size, (uint64_t)tag << 32 | zone);
}

bool tcb_zone_read(const uint8_t *slice, tcb_ctype ctype, int32_t tag, size_t zone,
                   tcb_bounds *bounds)
{
    size_t size = stored_bound_size(ctype);
    const uint8_t *record = slice + zone * tcb_zone_record_size(ctype);
    *bounds = (tcb_bounds){{{0}}, {{0}}};
    for (size_t i = 0; i < size / 8; i++) {
        bounds->least.words[i] = tcb_load_u64(record + i * 8);
        bounds->most.words[i] = tcb_load_u64(record + size + i * 8);
    }
    return tcb_load_u64(record + 2 * size) == zone_checksum(record, 2 * size, tag, zone);
}

static void widen_bounds(tcb_bounds *bounds, const tcb_bounds *part)
{
    if (tcb_compare_bounds(&part->least, &bounds->least) < 0)
        bounds->least = part->least;
    if (tcb_compare_bounds(&part->most, &bounds->most) > 0)
        bounds->most = part->most;
}

static tcb_bounds text_bounds(const tcb_batch *batch, const uint8_t *presence)
{
    tcb_value min, max;
    if (!tcb_text_extremes(batch, presence, &min, &max))
        return TCB_NO_BOUNDS;
    tcb_uuid swapped[2];
    return (tcb_bounds){tcb_text_bound(tcb_text_of(batch->ctype, &min, &swapped[0])),
                        tcb_text_bound(tcb_text_of(batch->ctype, &max, &swapped[1]))};
}

static tcb_bounds real_bounds(const tcb_batch *batch, const uint8_t *presence)
{
    tcb_real_summary summary;
    bool nans = tcb_summarize_without_nans(&batch->numbers, presence, &summary);
    bool others = summary.min <= summary.max;
    if (!nans && !others)
        return TCB_NO_BOUNDS;
    return (tcb_bounds){{{others ? tcb_real_ordinal(summary.min) : TCB_ORDINAL_OF_NAN}},
                        {{nans ? TCB_ORDINAL_OF_NAN : tcb_real_ordinal(summary.max)}}};
}

static tcb_bounds batch_bounds(const tcb_batch *batch, const uint8_t *presence)
{
    if (tcb_is_text(batch->ctype))
        return text_bounds(batch, presence);
    if (tcb_is_real(batch->ctype))
        return real_bounds(batch, presence);
    tcb_summary summary = tcb_kernels()->summarize(&batch->numbers, presence);
    if (summary.min > summary.max)
        return TCB_NO_BOUNDS;
    return (tcb_bounds){{{batch->base + summary.min}}, {{batch->base + summary.max}}};
}

tcb_bounds_builder tcb_bounds_start(tcb_element element, bool is_unsigned, int32_t tag)
{
    return (tcb_bounds_builder){.ctype = tcb_element_ctype(element),
                                .is_unsigned = is_unsigned,
                                .tag = tag,
                                .zone = TCB_NO_BOUNDS,
                                .total = TCB_NO_BOUNDS};
}

/* Writes the zone that holds the last row so far. */
static tcb_status write_zone(tcb_bounds_builder *builder, tcb_buffer *slice, tcb_error *error)
{
    uint8_t record[LARGEST_ZONE_RECORD];
    size_t size = stored_bound_size(builder->ctype);
    memcpy(record, &builder->zone.least, size);
    memcpy(record + size, &builder->zone.most, size);
    uint64_t zone = (builder->rows - 1) / TCB_ZONE_ROWS;
    tcb_store_u64(record + 2 * size, zone_checksum(record, 2 * size, builder->tag, zone));
    builder->zone = TCB_NO_BOUNDS;
    return tcb_buffer_append(slice, record, tcb_zone_record_size(builder->ctype), error);
}

tcb_status tcb_bounds_add(tcb_bounds_builder *builder, const void *values, const uint8_t *presence,
                          size_t count, tcb_buffer *slice, tcb_error *error)
{
    size_t size = tcb_ctype_size(builder->ctype);
    for (size_t done = 0, step; done < count; done += step) {
        if (builder->rows && builder->rows % TCB_ZONE_ROWS == 0)
            TCB_TRY(write_zone(builder, slice, error));
        step = TCB_MIN(count - done, TCB_ZONE_ROWS - (size_t)(builder->rows % TCB_ZONE_ROWS));
        /* The kernels take bitmaps from bit 0, so a byte that a zone's end has cut goes alone. */
        const uint8_t *bits = presence ? presence + done / 8 : NULL;
        uint8_t rest = bits ? (uint8_t)(*bits >> done % 8) : 0;
        if (bits && done % 8) {
            step = TCB_MIN(step, 8 - done % 8);
            bits = &rest;
        }
        tcb_batch batch = tcb_batch_of(builder->ctype, builder->is_unsigned,
                                       (const uint8_t *)values + done * size, step);
        tcb_bounds part = batch_bounds(&batch, bits);
        widen_bounds(&builder->zone, &part);
        widen_bounds(&builder->total, &part);
        builder->rows += step;
    }
    return TCB_OK;
}

tcb_status tcb_bounds_end(tcb_bounds_builder *builder, tcb_buffer *slice, tcb_error *error)
{
    return builder->rows > TCB_ZONE_ROWS ? write_zone(builder, slice, error) : TCB_OK;
}
