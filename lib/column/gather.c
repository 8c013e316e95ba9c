/* Values of arbitrary rows. */
#include "codec/convert.h"
#include "column/settle.h"
#include "tcbmap/read.h"

enum {
    GATHER_TILE = 2048,
    /* Rows are asked for this many at a time, and this far ahead of their use. */
    PREFETCH_STEP = 128,
    PREFETCH_DISTANCE = 256,
    /* Rows that follow one another this closely are cheaper to read as one range. */
    CLUSTER_SPAN = 256
};

/* At most GATHER_TILE rows. */
typedef struct gathering {
    const tcb_column *column;
    tcb_values *values;
    tcb_ctype as;
    size_t size;
    const uint32_t *rows;
    size_t count;
    uint8_t *out;
    uint8_t *presence;
} gathering;

static void mark_absent(uint8_t *presence, size_t index)
{
    presence[index / 8] &= (uint8_t) ~(1U << index % 8);
}

/* How many of the rows from `index` lie within CLUSTER_SPAN from it, and the last of them. */
static size_t measure_cluster(const gathering *gather, size_t index, size_t *last)
{
    size_t first = gather->rows[index];
    size_t end = index + 1;
    for (*last = first; end < gather->count; end++) {
        size_t row = gather->rows[end];
        if (row < first || row - first >= CLUSTER_SPAN || row >= gather->values->count)
            break;
        *last = TCB_MAX(*last, row);
    }
    return end - index;
}

static tcb_status gather_cluster(const gathering *gather, size_t index, size_t count, size_t last,
                                 tcb_error *error)
{
    tcb_value range[CLUSTER_SPAN];
    uint8_t bits[CLUSTER_SPAN / 8];
    int32_t places[GATHER_TILE];
    size_t first = gather->rows[index];
    TCB_TRY(tcb_read(gather->column, gather->as, first, last - first + 1, range, bits, error));
    for (size_t i = 0; i < count; i++) {
        size_t place = gather->rows[index + i] - first;
        places[i] = (int32_t)place;
        if (!tcb_bit(bits, place))
            mark_absent(gather->presence, index + i);
        if (gather->as == TCB_AS_BOOL)
            gather->out[index + i] = ((const uint8_t *)range)[place];
    }
    if (gather->as != TCB_AS_BOOL)
        tcb_kernels()->gather(range, gather->size, places, gather->out + index * gather->size,
                              count);
    return TCB_OK;
}

static tcb_status gather_by_walking(const gathering *gather, tcb_error *error)
{
    bool seeks =
        !tcb_settled_rows(gather->column) && !tcb_column_kept(gather->column, TCB_KEPT_OWN);
    tcb_fill_present(gather->presence, gather->count);
    for (size_t i = 0, count; i < gather->count; i += count) {
        size_t last = gather->rows[i];
        count = seeks ? measure_cluster(gather, i, &last) : 1;
        tcb_status status = count > 1 ? gather_cluster(gather, i, count, last, error)
                                      : tcb_get(gather->column, gather->as, last,
                                                gather->out + i * gather->size, error);
        TCB_TRY(status);
        if (status == TCB_ABSENT)
            mark_absent(gather->presence, i);
    }
    return TCB_OK;
}

/* The loops that wait on memory do nothing else, so that many loads are under way at once. */
TCB_INLINE void prefetch_fields(const uint8_t *data, uint64_t width, const uint32_t *rows,
                                size_t count)
{
    TCB_UNROLL_BY(8)
    for (size_t i = 0; i < count; i++)
        TCB_PREFETCH(data + (size_t)(rows[i] * width / 8));
}

TCB_INLINE bool fetch_values(const gathering *gather, tcb_dictionary *unbuilt, tcb_ctype as,
                             size_t size)
{
    const tcb_address address = gather->column->address; /* a copy stays in registers */
    const uint32_t *rows = gather->rows;
    uint8_t *out = gather->out;
    size_t count = gather->count;
    for (size_t asked = 0, done = 0; done < count;) {
        size_t ahead = TCB_MIN(done + PREFETCH_DISTANCE, count);
        prefetch_fields(address.data, address.width, rows + asked, ahead - asked);
        asked = ahead;
        for (size_t end = TCB_MIN(done + PREFETCH_STEP, count); done < end; done++)
            if (TCB_UNLIKELY(
                    !tcb_address_get(&address, unbuilt, as, size, rows[done], out + done * size)))
                return false;
    }
    return true;
}

static bool fetch_values_of_type(const gathering *gather)
{
    tcb_dictionary *dictionary = gather->values->dictionary;
    if (dictionary && tcb_dictionary_is_built(dictionary))
        dictionary = NULL;
    switch (gather->as) {
    case TCB_AS_BOOL: return fetch_values(gather, NULL, TCB_AS_BOOL, sizeof(bool));
    case TCB_AS_I32: return fetch_values(gather, NULL, TCB_AS_I32, sizeof(int32_t));
    case TCB_AS_F32: return fetch_values(gather, dictionary, TCB_AS_F32, sizeof(float));
    case TCB_AS_UUID: return fetch_values(gather, NULL, TCB_AS_UUID, sizeof(tcb_uuid));
    case TCB_AS_STRING: return fetch_values(gather, dictionary, TCB_AS_STRING, sizeof(tcb_string));
    default: return fetch_values(gather, dictionary, TCB_AS_I64, sizeof(int64_t));
    }
}

static void fetch_raw_presence(const uint8_t *bitmap, const uint32_t *rows, size_t count,
                               uint8_t *presence)
{
    prefetch_fields(bitmap, 1, rows, count);
    for (size_t first = 0; first < count; first += 64) {
        size_t step = TCB_MIN(count - first, 64);
        uint64_t word = 0;
        TCB_UNROLL_BY(4)
        for (size_t i = first + step; i-- > first;)
            word = word << 1 | (bitmap[rows[i] / 8] >> rows[i] % 8 & 1);
        memcpy(presence + first / 8, &word, tcb_bitmap_size(step));
    }
}

/* Makes the checks that these rows owe, and finds their presence on the way. */
static tcb_status check_rows(const gathering *gather, tcb_error *error)
{
    const tcb_column *column = gather->column;
    tcb_bitmap *bitmap = tcb_column_presence(column);
    for (size_t i = 0; i < gather->count; i++) {
        TCB_TRY(tcb_address_check(&column->address, gather->values->block, gather->rows[i], error));
        tcb_status status = tcb_bitmap_test(bitmap, gather->rows[i], error);
        TCB_TRY(status);
        if (status == TCB_ABSENT)
            mark_absent(gather->presence, i);
    }
    tcb_settle(column, gather->values);
    return TCB_OK;
}

static tcb_status gather_tile(const gathering *gather, tcb_error *error)
{
    const tcb_column *column = gather->column;
    const tcb_kernel_table *kernels = tcb_kernels();
    if (!kernels->all_below((const int32_t *)gather->rows, gather->count, column->address.rows))
        return gather_by_walking(gather, error);

    tcb_fill_present(gather->presence, gather->count);
    if (!tcb_settled_rows(column))
        TCB_TRY(check_rows(gather, error));
    else if (column->raw_presence)
        fetch_raw_presence(column->raw_presence, gather->rows, gather->count, gather->presence);
    /* A walk comes to the same fault, and names it. */
    if (!fetch_values_of_type(gather))
        return gather_by_walking(gather, error);
    if (column->type.nullable)
        kernels->clear_absent(gather->out, gather->size, gather->presence, gather->count,
                              tcb_empty_value(gather->as));
    return TCB_OK;
}

static TCB_NOINLINE tcb_status gather_promoted_tile(const gathering *gather, tcb_error *error)
{
    union {
        int32_t i32[GATHER_TILE];
        float f32[GATHER_TILE];
    } narrow;
    gathering own = *gather;
    own.as = gather->column->ctype;
    own.size = sizeof *narrow.i32;
    own.out = (uint8_t *)&narrow;
    TCB_TRY(gather_tile(&own, error));
    tcb_promote(&narrow, own.as, own.count, gather->as, gather->out);
    return TCB_OK;
}

static tcb_status gather_tiles(const tcb_column *column, tcb_ctype as, const uint32_t *rows,
                               size_t count, uint8_t *out, uint8_t *presence, tcb_error *error)
{
    uint8_t own_presence[GATHER_TILE / 8];
    gathering gather = {.column = column, .as = as, .size = tcb_ctype_size(as)};
    TCB_TRY(tcb_column_values(column, as, &gather.values, error));
    for (size_t done = 0; done < count; done += gather.count) {
        gather.rows = rows + done;
        gather.count = TCB_MIN(count - done, GATHER_TILE);
        gather.out = out + done * gather.size;
        gather.presence = presence ? presence + done / 8 : own_presence;
        TCB_TRY(as == column->ctype ? gather_tile(&gather, error)
                                    : gather_promoted_tile(&gather, error));
    }
    return TCB_OK;
}

tcb_status tcb_gather(const tcb_column *column, tcb_ctype as, const uint32_t *rows, size_t count,
                      void *values, uint8_t *presence, tcb_error *error)
{
    return tcb_blame(column, gather_tiles(column, as, rows, count, values, presence, error), error);
}
