/* What the command line asked for. */
#ifndef BENCH_SETTINGS_H
#define BENCH_SETTINGS_H

#include <stdbool.h>

typedef struct bench_settings {
    const char *build;  /* the build folder, which holds the tool and the peers' adapters */
    const char *work;   /* where prepared files are kept */
    const char *shared; /* the shared material, which need not exist */
    const char *data;   /* a table in place of flights, or NULL */
    const char *match;  /* only the cases whose name holds this, or NULL */
    bool json;
    bool untimed;   /* run each side once, to prepare the files and check the answers */
    bool quick;     /* small tables */
    bool wide;      /* the matrix and the tool at full size */
    bool ours_only; /* for a profiler: our side alone, for longer */
} bench_settings;

extern bench_settings settings;

#endif
