#include "table/options.h"

#include <string.h>

#include "os/path.h"
#include "tcbmap/constraints.h"
#include "tcbmap/schema.h"

tcb_status tcb_check_reserved(const uint64_t *reserved, size_t count, tcb_error *error)
{
    uint64_t set = 0;
    for (size_t i = 0; i < count; i++)
        set |= reserved[i];
    return set ? TCB_FAIL(error, TCB_ERR_ARGUMENT,
                          "a reserved option is not zero: the options were not cleared, or need a "
                          "later version of the library")
               : TCB_OK;
}

tcb_status tcb_options_check(const tcb_options **options, tcb_error *error)
{
    static const tcb_options defaults;
    if (!*options)
        *options = &defaults;
    const tcb_options *given = *options;
    if ((unsigned)given->mode > TCB_MODE_COPY)
        return TCB_FAIL(error, TCB_ERR_ARGUMENT, "%d is not a mode", (int)given->mode);
    TCB_TRY(tcb_check_reserved(&(uint64_t){given->reserved_word}, 1, error));
    return tcb_check_reserved(given->reserved, TCB_COUNT_OF(given->reserved), error);
}

tcb_status tcb_schema_copy(const tcb_schema *schema, const tcb_allocator *allocator,
                           tcb_schema **copy, tcb_error *error)
{
    size_t count;
    const tcb_constraint *constraints = tcb_schema_constraints(schema, &count);
    return tcb_schema_create_constrained(tcb_schema_fields(schema), tcb_schema_count(schema),
                                         constraints, count, allocator, copy, error);
}

tcb_status tcb_options_keep(tcb_options_copy *copy, const tcb_options *options, tcb_error *error)
{
    *copy = (tcb_options_copy){0};
    TCB_TRY(tcb_options_check(&options, error));
    tcb_options *kept = &copy->options;
    *kept = *options;
    if (options->allocator) {
        copy->allocator = *options->allocator;
        kept->allocator = &copy->allocator;
    }
    if (options->encryption_key)
        kept->encryption_key = memcpy(copy->encryption_key, options->encryption_key, TCB_KEY_SIZE);
    if (options->mac_key)
        kept->mac_key = memcpy(copy->mac_key, options->mac_key, TCB_KEY_SIZE);
    if (options->schema_file) {
        tcb_heap_init(&copy->heap, options->allocator, TCB_NO_LIMIT);
        copy->schema_file.heap = &copy->heap;
        TCB_TRY(tcb_os_absolute_path(options->schema_file, &copy->schema_file, error));
        kept->schema_file = (const char *)copy->schema_file.data;
    }
    if (options->schema)
        TCB_TRY(tcb_schema_copy(options->schema, options->allocator, &copy->schema, error));
    kept->schema = copy->schema;
    return TCB_OK;
}

void tcb_options_release(tcb_options_copy *copy)
{
    tcb_schema_free(copy->schema);
    tcb_buffer_release(&copy->schema_file);
    tcb_wipe(copy, sizeof *copy);
}
