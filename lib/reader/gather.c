/* Values of arbitrary rows. */
#include "reader/cell.h"
#include "tcbmap/read.h"

enum {
    /* Far enough ahead to cover a trip to memory. */
    PREFETCH_DISTANCE = 32,
    /* Rows that follow one another this closely are cheaper to read as one range. */
    CLUSTER_SPAN = 256
};

typedef struct gathering {
    const tcb_column *column;
    tcb_values *values;
    tcb_ctype as;
    const uint32_t *rows;
    size_t count;
    uint8_t *out;
    uint8_t *presence; /* starts as all present */
} gathering;

TCB_INLINE void mark_absent(const gathering *gather, size_t index)
{
    if (gather->presence)
        gather->presence[index / 8] &= (uint8_t) ~(1U << index % 8);
}

TCB_INLINE tcb_status gather_addressed(const gathering *shared, size_t size, tcb_error *error)
{
    const gathering gather = *shared; /* a copy stays in registers */
    const tcb_values *values = gather.values;
    tcb_bitmap *bitmap = tcb_column_presence(gather.column);
    const uint8_t *data = values->block->data;
    for (size_t i = 0; i < gather.count; i++) {
        size_t ahead = gather.rows[TCB_MIN(i + PREFETCH_DISTANCE, gather.count - 1)];
        if (ahead < values->count)
            TCB_PREFETCH(data + tcb_values_offset(values, ahead));
        size_t row = gather.rows[i];
        void *value = gather.out + i * size;
        tcb_status status =
            TCB_LIKELY(tcb_is_addressable(values, row))
                ? tcb_addressed_cell(values, bitmap, gather.as, size, row, value, error)
                : tcb_get(gather.column, gather.as, row, value, error);
        TCB_TRY(status);
        if (status == TCB_ABSENT)
            mark_absent(&gather, i);
    }
    return TCB_OK;
}

/* How many of the rows from `index` lie within CLUSTER_SPAN from it, and the last of them. */
static size_t measure_cluster(const gathering *gather, size_t index, size_t *last)
{
    size_t first = gather->rows[index];
    size_t end = index + 1;
    for (*last = first; end < gather->count; end++) {
        size_t row = gather->rows[end];
        if (row - first >= CLUSTER_SPAN || row >= gather->values->count)
            break;
        *last = TCB_MAX(*last, row);
    }
    return end - index;
}

TCB_INLINE tcb_status gather_clusters(const gathering *gather, size_t size, tcb_error *error)
{
    tcb_value range[CLUSTER_SPAN];
    uint8_t bits[CLUSTER_SPAN / 8];
    for (size_t i = 0; i < gather->count;) {
        size_t first = gather->rows[i];
        size_t last;
        size_t end = i + measure_cluster(gather, i, &last);
        TCB_TRY(tcb_read(gather->column, gather->as, first, last - first + 1, range, bits, error));
        for (; i < end; i++) {
            size_t at = gather->rows[i] - first;
            memcpy(gather->out + i * size, (const uint8_t *)range + at * size, size);
            if (!tcb_bit(bits, at))
                mark_absent(gather, i);
        }
    }
    return TCB_OK;
}

TCB_INLINE tcb_status gather_sized(const gathering *gather, size_t size, tcb_error *error)
{
    if (gather->values->addressable && gather->as == gather->column->ctype)
        return gather_addressed(gather, size, error);
    return gather_clusters(gather, size, error);
}

static tcb_status gather_values(gathering *gather, tcb_error *error)
{
    TCB_TRY(tcb_column_values(gather->column, gather->as, &gather->values, error));
    if (gather->presence)
        tcb_fill_present(gather->presence, gather->count);
    switch (tcb_ctype_size(gather->as)) {
    case 1: return gather_sized(gather, 1, error);
    case 4: return gather_sized(gather, 4, error);
    case 8: return gather_sized(gather, 8, error);
    default: return gather_sized(gather, 16, error);
    }
}

tcb_status tcb_gather(const tcb_column *column, tcb_ctype as, const uint32_t *rows, size_t count,
                      void *values, uint8_t *presence, tcb_error *error)
{
    gathering gather = {column, NULL, as, rows, count, values, presence};
    return tcb_blame(column, gather_values(&gather, error), error);
}
