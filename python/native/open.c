/* Keys, and opening a table from a file, a folder or a pack. */
#include "native.h"

#ifdef HAVE_OPENSSL
/* None, the key's own bytes, or its text. */
static bool parse_key(PyObject *given, uint8_t *bytes, const uint8_t **key)
{
    if (given == Py_None)
        return true;
    const char *data;
    Py_ssize_t size;
    if (!PyArg_Parse(given, "s#", &data, &size))
        return false;
    *key = bytes;
    if (PyBytes_Check(given) && size == TCB_KEY_SIZE) {
        memcpy(bytes, data, TCB_KEY_SIZE);
        return true;
    }
    tcb_error error;
    return tcb_crypto_parse_key(data, (size_t)size, bytes, &error) == TCB_OK || raise_error(&error);
}

bool parse_keys(PyObject *encryption_key, PyObject *mac_key, seal_keys *keys)
{
    *keys = (seal_keys){.crypto = tcb_crypto_openssl()};
    if (parse_key(encryption_key, keys->bytes[0], &keys->encryption_key) &&
        parse_key(mac_key, keys->bytes[1], &keys->mac_key))
        return true;
    wipe_keys(keys);
    return false;
}

void wipe_keys(seal_keys *keys)
{
    tcb_crypto_wipe(keys->bytes, sizeof keys->bytes);
}
#else
bool parse_keys(PyObject *encryption_key, PyObject *mac_key, seal_keys *keys)
{
    static const tcb_error refusal = {
        .status = TCB_ERR_UNSUPPORTED,
        .message = "sealed files need OpenSSL 3, which was not found when tcbmap was built"};
    *keys = (seal_keys){0};
    return (encryption_key == Py_None && mac_key == Py_None) || raise_error(&refusal);
}

void wipe_keys(seal_keys *keys)
{
    (void)keys;
}
#endif

typedef struct open_request {
    const char *path;
    const char *table_name; /* within a folder or a pack */
    const char *schema_text;
    Py_ssize_t schema_size;
    tcb_options options;
} open_request;

static tcb_status open_with_schema(const open_request *request, const tcb_schema *schema,
                                   tcb_dataset **dataset, tcb_error *error)
{
    tcb_options options = request->options;
    if (!request->table_name) {
        options.schema = schema;
        return tcb_dataset_open(request->path, &options, dataset, error);
    }
    tcb_catalog *catalog;
    tcb_table *table = NULL;
    tcb_status status = tcb_catalog_open(request->path, &options, &catalog, error);
    if (status == TCB_OK)
        status = tcb_catalog_open_table(catalog, request->table_name, schema, &table, error);
    if (status == TCB_OK)
        status = tcb_dataset_of_table(table, dataset, error);
    tcb_close(table);
    tcb_catalog_close(catalog);
    return status;
}

static tcb_status open_requested(const open_request *request, tcb_dataset **dataset,
                                 tcb_error *error)
{
    tcb_schema *schema = NULL;
    tcb_status status = TCB_OK;
    if (request->schema_text)
        status = tcb_schema_parse(request->schema_text, (size_t)request->schema_size, NULL, &schema,
                                  error);
    if (status == TCB_OK)
        status = open_with_schema(request, schema, dataset, error);
    tcb_schema_free(schema);
    return status;
}

static bool open_into(table_object *self, open_request request, PyObject *encryption_key,
                      PyObject *mac_key)
{
    seal_keys keys;
    if (!parse_keys(encryption_key, mac_key, &keys))
        return false;
    request.options.crypto = keys.crypto;
    request.options.encryption_key = keys.encryption_key;
    request.options.mac_key = keys.mac_key;

    tcb_error error;
    tcb_dataset *dataset = NULL;
    PyThreadState *thread = PyEval_SaveThread();
    tcb_status status = open_requested(&request, &dataset, &error);
    PyEval_RestoreThread(thread);
    wipe_keys(&keys);
    if (status == TCB_ERR_TYPE && !request.table_name)
        return PyErr_Format(PyExc_ValueError,
                            "this is a pack: name one of its tcbmap.tables() with table=");
    if (status < 0)
        return raise_file_error(&error, request.path);
    self->handle = PyMem_Malloc(sizeof *self->handle);
    if (!self->handle) {
        tcb_dataset_close(dataset);
        return PyErr_NoMemory();
    }
    *self->handle = (table_handle){.references = 1,
                                   .dataset = dataset,
                                   .first = tcb_dataset_part(dataset, 0),
                                   .part_count = tcb_dataset_part_count(dataset),
                                   .row_count = tcb_dataset_row_count(dataset)};
    return true;
}

/* A converter for "O&": None, or bytes without NUL. */
static int optional_bytes(PyObject *given, void *text)
{
    return given == Py_None || PyArg_Parse(given, "y", text);
}

PyObject *open_table(PyTypeObject *type, PyObject *args, PyObject *kwargs)
{
    (void)kwargs;
    open_request request = {0};
    PyObject *encryption_key;
    PyObject *mac_key;
    int mode;
    int accept_102;
    int checksums;
    int times;
    unsigned threads;
    long long memory_limit;
    if (!PyArg_ParseTuple(args, "yO&z#OOippLiI", &request.path, optional_bytes, &request.table_name,
                          &request.schema_text, &request.schema_size, &encryption_key, &mac_key,
                          &mode, &accept_102, &checksums, &memory_limit, &times, &threads))
        return NULL;
    request.options = (tcb_options){.mode = (tcb_mode)mode,
                                    .accept_102 = accept_102,
                                    .skip_checksums = !checksums,
                                    .memory_limit = (uint64_t)memory_limit,
                                    .threads = threads};
    table_object *self = (table_object *)new_object(type);
    if (!self)
        return NULL;
    self->times = (tcb_arrow_times)times;
    self->threads = threads;
    if (!open_into(self, request, encryption_key, mac_key))
        Py_CLEAR(self);
    return (PyObject *)self;
}

PyObject *list_tables(PyObject *module, PyObject *args)
{
    (void)module;
    const char *path;
    if (!PyArg_ParseTuple(args, "y", &path))
        return NULL;
    tcb_catalog *catalog;
    tcb_error error;
    if (tcb_catalog_open(path, NULL, &catalog, &error) < 0)
        return raise_file_error(&error, path);
    size_t count = tcb_catalog_count(catalog);
    PyObject *names = PyList_New((Py_ssize_t)count);
    for (size_t i = 0; names && i < count; i++) {
        PyObject *name = PyUnicode_DecodeFSDefault(tcb_catalog_name(catalog, i));
        if (!name || PyList_SetItem(names, (Py_ssize_t)i, name) < 0)
            Py_CLEAR(names);
    }
    tcb_catalog_close(catalog);
    return names;
}
