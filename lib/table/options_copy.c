#include "table/options_copy.h"

#include <string.h>

#include "tcbmap/schema.h"

tcb_status tcb_options_keep(tcb_options_copy *copy, const tcb_options *options, tcb_error *error)
{
    *copy = (tcb_options_copy){0};
    if (!options)
        return TCB_OK;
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
    if (options->schema)
        TCB_TRY(tcb_schema_create(tcb_schema_fields(options->schema),
                                  tcb_schema_count(options->schema), options->allocator,
                                  &copy->schema, error));
    kept->schema = copy->schema;
    return TCB_OK;
}

void tcb_options_release(tcb_options_copy *copy)
{
    tcb_schema_free(copy->schema);
    tcb_wipe(copy, sizeof *copy);
}
