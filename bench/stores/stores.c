#include "stores.h"

#include <dlfcn.h>

#include "harness/report.h"
#include "harness/settings.h"

static struct adapter {
    const char *store;
    const char *module;
    bool missed;
} adapters[] = {{IPC, "arrow", false},
                {IPC_BATCHED, "arrow", false},
                {PARQUET, "parquet", false},
                {FLATBUFFERS, "flatbuffers", false},
                {FLATBUFFERS_VERIFIED, "flatbuffers", false},
                {SQLITE, "sqlite", false}};

static const char *module_path(const char *module)
{
    return text("%s/bench/%s.so", settings.build, module);
}

void *module_symbol(const char *module, const char *symbol)
{
    const char *path = module_path(module);
    if (!file_exists(path))
        return NULL;
    void *library = dlopen(path, RTLD_NOW);
    void *address = library ? dlsym(library, symbol) : NULL;
    if (!address)
        die("%s", dlerror());
    return address;
}

static struct adapter *adapter_of(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(adapters); i++)
        if (strcmp(adapters[i].store, name) == 0)
            return &adapters[i];
    die("there is no peer called %s", name);
}

const store *find_store(const char *name)
{
    if (settings.ours_only)
        return NULL;
    struct adapter *adapter = adapter_of(name);
    for (const store *next = module_symbol(adapter->module, "stores"); next && next->name; next++)
        if (strcmp(next->name, name) == 0)
            return next;
    if (!adapter->missed)
        report_note("%s is missing, so its lines are left out", name);
    adapter->missed = true;
    return NULL;
}

uint64_t store_key(const store *peer)
{
    return hash_of_files(module_path(adapter_of(peer->name)->module));
}
