/* The exporter's record of each table's columns: their tags, names and elements. */
#ifndef TOOLS_EXPORTER_BASELINE_H
#define TOOLS_EXPORTER_BASELINE_H

#include <tcbmap.h>

/* Makes a schema of the table `name`, or reports why it cannot. `*format_version` is the version
 * that the baseline's readers need, or 0 if the baseline does not tell. */
bool read_baseline(const char *path, tcb_string text, const char *name, tcb_schema **schema,
                   uint32_t *format_version);

#endif
