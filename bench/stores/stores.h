/* Our own format and the peers that were built. */
#ifndef BENCH_STORES_H
#define BENCH_STORES_H

#include "store.h"

#define IPC "Arrow IPC"
#define IPC_BATCHED "Arrow IPC, 64K batches"
#define PARQUET "Parquet"
#define FLATBUFFERS "FlatBuffers"
#define FLATBUFFERS_VERIFIED "FlatBuffers, verified"
#define SQLITE "SQLite"

extern const store our_store;
extern const store our_pack_store;

/* NULL, after a note, if the peer's adapter was not built. */
const store *find_store(const char *name);

/* A hash of the adapter that writes a peer's files. */
uint64_t store_key(const store *peer);

/* A symbol of bench/MODULE.so in the build folder, or NULL if there is no such file. */
void *module_symbol(const char *module, const char *symbol);

#endif
