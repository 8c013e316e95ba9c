/* Writing a table from an Arrow stream, and a pack from a folder. */
#include "native.h"

#include <errno.h>

typedef struct index_request {
    size_t count;
    size_t columns[TCB_MAX_KEY_COLUMNS];
} index_request;

typedef struct write_request {
    const char *path;
    struct ArrowArrayStream *source;
    index_request *indexes;
    size_t index_count;
    tcb_arrow_import_options import;
    PyThreadState *thread; /* while the GIL is released */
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

static bool find_index(const struct ArrowSchema *schema, PyObject *names, index_request *index)
{
    index->count = (size_t)PyTuple_Size(names);
    if (index->count < 1 || index->count > TCB_MAX_KEY_COLUMNS)
        return PyErr_Format(PyExc_ValueError, "an index has 1 to %d columns", TCB_MAX_KEY_COLUMNS);
    for (size_t i = 0; i < index->count; i++)
        if (!find_field(schema, PyTuple_GetItem(names, (Py_ssize_t)i), &index->columns[i]))
            return false;
    return true;
}

/* Done first, so that a wrong name does not cost a source that can be read only once. The caller
 * frees `request->indexes` in any case. */
static bool find_indexes(write_request *request, PyObject *indexes)
{
    struct ArrowArrayStream *source = request->source;
    struct ArrowSchema schema;
    request->index_count = (size_t)PyTuple_Size(indexes);
    if (!request->index_count)
        return true;
    request->indexes = PyMem_Calloc(request->index_count, sizeof *request->indexes);
    if (!request->indexes)
        return PyErr_NoMemory();
    if (source->get_schema(source, &schema) != 0) {
        const char *reason = source->get_last_error(source);
        return PyErr_Format(PyExc_OSError, "the Arrow source has no schema: %s",
                            reason ? reason : "no reason given");
    }
    bool found = true;
    for (size_t i = 0; found && i < request->index_count; i++)
        found = find_index(&schema, PyTuple_GetItem(indexes, (Py_ssize_t)i), &request->indexes[i]);
    schema.release(&schema);
    return found;
}

static struct ArrowArrayStream *source_of(struct ArrowArrayStream *stream)
{
    return ((write_request *)stream->private_data)->source;
}

static int get_source_schema(struct ArrowArrayStream *stream, struct ArrowSchema *out)
{
    return source_of(stream)->get_schema(source_of(stream), out);
}

static const char *get_source_error(struct ArrowArrayStream *stream)
{
    return source_of(stream)->get_last_error(source_of(stream));
}

/* Runs Python's signal handlers, so that Ctrl-C ends a long write and leaves the old file. */
static int get_next_unless_interrupted(struct ArrowArrayStream *stream, struct ArrowArray *out)
{
    write_request *request = stream->private_data;
    PyEval_RestoreThread(request->thread);
    bool interrupted = PyErr_CheckSignals() < 0;
    request->thread = PyEval_SaveThread();
    return interrupted ? EINTR : request->source->get_next(request->source, out);
}

static tcb_status import_and_finish(tcb_writer *writer, write_request *request, tcb_error *error)
{
    /* The capsule releases the source, so this stream is never released. */
    struct ArrowArrayStream stream = {.get_schema = get_source_schema,
                                      .get_next = get_next_unless_interrupted,
                                      .get_last_error = get_source_error,
                                      .release = request->source->release,
                                      .private_data = request};
    tcb_status status = tcb_arrow_import(writer, &stream, &request->import, error);
    for (size_t i = 0; status == TCB_OK && i < request->index_count; i++)
        status = tcb_writer_add_index(writer, request->indexes[i].columns,
                                      request->indexes[i].count, error);
    return status == TCB_OK ? tcb_writer_finish(writer, request->path, error) : status;
}

static bool write_sealed(write_request *request, tcb_writer_options options, const seal_keys *keys)
{
    options.crypto = keys->crypto;
    options.encryption_key = keys->encryption_key;
    options.mac_key = keys->mac_key;
    tcb_writer *writer;
    tcb_error error;
    if (tcb_writer_open(&options, &writer, &error) < 0)
        return raise_error(&error);
    request->thread = PyEval_SaveThread();
    tcb_status status = import_and_finish(writer, request, &error);
    tcb_writer_close(writer);
    PyEval_RestoreThread(request->thread);
    if (status < 0 && !PyErr_Occurred())
        raise_file_error(&error, request->path);
    return status == TCB_OK;
}

PyObject *write_table(PyObject *module, PyObject *args)
{
    (void)module;
    write_request request = {0};
    PyObject *capsule;
    PyObject *indexes;
    PyObject *encryption_key;
    PyObject *mac_key;
    int version;
    int layout;
    int bare;
    int truncate_times;
    if (!PyArg_ParseTuple(args, "yOO!iippOO", &request.path, &capsule, &PyTuple_Type, &indexes,
                          &version, &layout, &bare, &truncate_times, &encryption_key, &mac_key))
        return NULL;
    request.import.truncate_times = truncate_times;
    request.source = PyCapsule_GetPointer(capsule, STREAM_CAPSULE_NAME);
    if (request.source && !request.source->release)
        return PyErr_Format(PyExc_ValueError, "the Arrow source has been read already");
    seal_keys keys;
    if (!request.source || !parse_keys(encryption_key, mac_key, &keys))
        return NULL;
    tcb_writer_options options = {
        .version = (uint32_t)version, .layout = (tcb_layout)layout, .bare = bare};
    bool written = find_indexes(&request, indexes) && write_sealed(&request, options, &keys);
    PyMem_Free(request.indexes);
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
