/* Writing a table from an Arrow stream, and a pack from a folder. */
#include "native.h"

typedef struct write_request {
    const char *path;
    struct ArrowArrayStream *stream;
    PyObject *indexes; /* a tuple of tuples of names */
    tcb_arrow_import_options import;
} write_request;

static bool find_field(const struct ArrowSchema *schema, PyObject *name, size_t *position)
{
    const char *text;
    if (!PyArg_Parse(name, "s", &text))
        return false;
    for (*position = 0; *position < (size_t)schema->n_children; ++*position) {
        const char *field = schema->children[*position]->name;
        if (field && strcmp(field, text) == 0)
            return true;
    }
    return PyErr_Format(PyExc_KeyError, "the source has no column %R to index", name);
}

static bool add_index(tcb_writer *writer, const struct ArrowSchema *schema, PyObject *names)
{
    size_t positions[TCB_MAX_KEY_COLUMNS];
    Py_ssize_t count = PyTuple_Size(names);
    if (count < 1 || count > TCB_MAX_KEY_COLUMNS)
        return PyErr_Format(PyExc_ValueError, "an index has 1 to %d columns", TCB_MAX_KEY_COLUMNS);
    for (Py_ssize_t i = 0; i < count; i++)
        if (!find_field(schema, PyTuple_GetItem(names, i), &positions[i]))
            return false;
    tcb_error error;
    return tcb_writer_add_index(writer, positions, (size_t)count, &error) == TCB_OK ||
           raise_error(&error);
}

static bool add_indexes(tcb_writer *writer, const write_request *request)
{
    Py_ssize_t count = PyTuple_Size(request->indexes);
    if (!count)
        return true;
    struct ArrowSchema schema;
    if (request->stream->get_schema(request->stream, &schema) != 0)
        return PyErr_Format(PyExc_OSError, "the Arrow source did not give its schema again");
    bool added = true;
    for (Py_ssize_t i = 0; added && i < count; i++)
        added = add_index(writer, &schema, PyTuple_GetItem(request->indexes, i));
    schema.release(&schema);
    return added;
}

static bool import_and_finish(tcb_writer *writer, const write_request *request)
{
    tcb_error error;
    PyThreadState *thread = PyEval_SaveThread();
    tcb_status status = tcb_arrow_import(writer, request->stream, &request->import, &error);
    PyEval_RestoreThread(thread);
    if (status < 0)
        return raise_error(&error);
    /* An interrupt during the import must leave the old file in place. */
    if (!add_indexes(writer, request) || PyErr_CheckSignals() < 0)
        return false;
    thread = PyEval_SaveThread();
    status = tcb_writer_finish(writer, request->path, &error);
    PyEval_RestoreThread(thread);
    return status == TCB_OK || raise_error(&error);
}

static bool write_sealed(const write_request *request, tcb_writer_options options,
                         const seal_keys *keys)
{
    options.crypto = keys->crypto;
    options.encryption_key = keys->encryption_key;
    options.mac_key = keys->mac_key;
    tcb_writer *writer;
    tcb_error error;
    if (tcb_writer_open(&options, &writer, &error) < 0)
        return raise_error(&error);
    bool written = import_and_finish(writer, request);
    tcb_writer_close(writer);
    return written;
}

PyObject *write_table(PyObject *module, PyObject *args)
{
    (void)module;
    write_request request = {0};
    PyObject *capsule;
    PyObject *encryption_key;
    PyObject *mac_key;
    int version;
    int layout;
    int bare;
    int truncate_times;
    if (!PyArg_ParseTuple(args, "yOO!iippOO", &request.path, &capsule, &PyTuple_Type,
                          &request.indexes, &version, &layout, &bare, &truncate_times,
                          &encryption_key, &mac_key))
        return NULL;
    request.import.truncate_times = truncate_times;
    request.stream = PyCapsule_GetPointer(capsule, STREAM_CAPSULE_NAME);
    seal_keys keys;
    if (!request.stream || !parse_keys(encryption_key, mac_key, &keys))
        return NULL;
    tcb_writer_options options = {
        .version = (uint32_t)version, .layout = (tcb_layout)layout, .bare = bare};
    bool written = write_sealed(&request, options, &keys);
    wipe_keys(&keys);
    return written ? Py_NewRef(Py_None) : NULL;
}

PyObject *pack_folder(PyObject *module, PyObject *args)
{
    (void)module;
    const char *folder;
    const char *path;
    if (!PyArg_ParseTuple(args, "yy", &folder, &path))
        return NULL;
    tcb_error error;
    PyThreadState *thread = PyEval_SaveThread();
    tcb_status status = tcb_pack_folder(folder, path, NULL, &error);
    PyEval_RestoreThread(thread);
    return status < 0 ? raise_error(&error) : Py_NewRef(Py_None);
}
