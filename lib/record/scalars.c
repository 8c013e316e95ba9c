/* Filling the members that are scalars. Several columns are decoded before any is spread, and then
 * spread a few rows at a time, so that a struct is fetched into the first cache once for them all.
 */
#include "record/fill.h"

enum { STAGED_SIZE = 32 * TCB_FILL_BATCH, MOST_STAGED = 12, SPREAD_ROWS = 64, CACHE_LINE = 64 };

typedef struct staged_member {
    const uint8_t *values;
    uint8_t presence[TCB_FILL_BATCH / 8];
} staged_member;

/* The texts of scattered rows lie far apart, and here their cache misses overlap. Prefetches would
 * not do: the processor drops them once a few dozen are under way. */
static void touch_texts(const tcb_string *strings, size_t count)
{
    TCB_UNROLL_BY(4)
    for (size_t i = 0; i < count; i++) {
        /* An empty string may point just past the table, so `strings` is read in its place. That is
         * chosen in arithmetic, since a branch would be hard to predict. */
        uintptr_t distance = (uintptr_t)strings[i].data - (uintptr_t)strings;
        uintptr_t address = (uintptr_t)strings + (distance & (0 - (uintptr_t) !!strings[i].size));
        (void)*(const volatile char *)address; /* NOLINT(*-no-int-to-ptr) */
    }
}

/* Asks for a share of the structs that the next batch has in place of these. Each member takes one
 * share, which spaces the prefetches out. */
static void prefetch_structs(const uint8_t *structs, size_t size, size_t share, size_t member)
{
    for (size_t at = member * share; at < TCB_MIN(size, (member + 1) * share); at += CACHE_LINE)
        TCB_PREFETCH(structs + at);
}

static void spread_staged(const tcb_binding *binding, size_t first, const staged_member *staged,
                          size_t members, const tcb_fill_job *job)
{
    size_t stride = job->stride;
    size_t share =
        job->ahead ? (SPREAD_ROWS * stride / CACHE_LINE / binding->count + 1) * CACHE_LINE : 0;
    for (size_t done = 0; done < job->rows.count; done += SPREAD_ROWS) {
        size_t count = TCB_MIN(job->rows.count - done, SPREAD_ROWS);
        uint8_t *records = job->records + done * stride;
        for (size_t i = 0; i < members; i++) {
            const tcb_bound_member *bound = &binding->members[first + i];
            const tcb_member *member = &bound->member;
            prefetch_structs(records + job->ahead, count * stride, share, first + i);
            tcb_spread_values(records + member->value.offset, stride,
                              staged[i].values + done * bound->width, count, bound->width);
            if (member->presence.size)
                tcb_spread_flags(records + member->presence.offset, stride, staged[i].presence,
                                 done, count);
        }
    }
}

TCB_NOINLINE tcb_status tcb_fill_scalars(const tcb_binding *binding, size_t *next,
                                         const tcb_fill_job *job, tcb_error *error)
{
    TCB_LINE_ALIGNED tcb_value room[STAGED_SIZE / sizeof(tcb_value)];
    staged_member staged[MOST_STAGED];
    size_t first = *next, members = 0, used = 0;
    for (; first + members < binding->count && members < MOST_STAGED; members++) {
        const tcb_bound_member *bound = &binding->members[first + members];
        const tcb_member *member = &bound->member;
        size_t size =
            (size_t)tcb_divide_up(job->rows.count * bound->width, CACHE_LINE) * CACHE_LINE;
        if (!bound->column || member->shape != TCB_SHAPE_SCALAR || used + size > sizeof room)
            break;
        void *values = (uint8_t *)room + used;
        staged[members].values = values;
        used += size;
        TCB_TRY(tcb_read_selection(bound->column, member->as, job->rows, values,
                                   member->presence.size ? staged[members].presence : NULL, error));
        if (job->rows.rows && member->as == TCB_AS_STRING)
            touch_texts(values, job->rows.count);
    }
    spread_staged(binding, first, staged, members, job);
    *next = first + members;
    return TCB_OK;
}
