/* The exporter's list of a folder's files, with their sizes and MD5 hashes. */
#ifndef TOOLS_EXPORTER_MANIFEST_H
#define TOOLS_EXPORTER_MANIFEST_H

#include <tcbmap.h>

/* The path of the folder's manifest, which the caller frees; or NULL if there is none. */
char *find_manifest(const char *folder);

/* Reports each listed file that is missing or differs, and notes tables that are not listed. */
bool check_manifest(const char *path, const char *folder, const tcb_catalog *tables);

#endif
