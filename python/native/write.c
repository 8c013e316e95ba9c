/* Writing a table from an Arrow stream, and a pack from a folder. */
#include "native.h"

#include <errno.h>
#include <tcbmap/pages.h>

typedef struct write_request {
    const char *path;
    struct ArrowArrayStream *source;
    tcb_writer *writer;
    tcb_arrow_import_options import;
    /* Each is a tuple of keys, and a key is a tuple of names. */
    PyObject *indexes, *unique, *sort_by;
    table_handle *original; /* whose constraints are kept, or NULL */
    bool has_keys;          /* all those have been given to the writer */
    PyThreadState *thread;  /* while the GIL is released */
} write_request;

typedef tcb_status key_setter(tcb_writer *writer, const size_t *columns, size_t count,
                              tcb_error *error);

static bool add_key(tcb_writer *writer, PyObject *names, key_setter *set)
{
    size_t columns[TCB_MAX_KEY_COLUMNS];
    Py_ssize_t count = PyTuple_Size(names);
    if (count < 1 || count > TCB_MAX_KEY_COLUMNS)
        return PyErr_Format(PyExc_ValueError, "a key has 1 to %d columns", TCB_MAX_KEY_COLUMNS);
    tcb_error error;
    for (Py_ssize_t i = 0; i < count; i++) {
        const char *name;
        if (!PyArg_Parse(PyTuple_GetItem(names, i), "s", &name))
            return false;
        if (tcb_writer_find_column(writer, name, &columns[i], &error) < 0)
            return raise_error(&error);
    }
    return set(writer, columns, (size_t)count, &error) >= 0 || raise_error(&error);
}

static bool add_keys(tcb_writer *writer, PyObject *keys, key_setter *set)
{
    for (Py_ssize_t i = 0; i < PyTuple_Size(keys); i++)
        if (!add_key(writer, PyTuple_GetItem(keys, i), set))
            return false;
    return true;
}

static bool has_columns_of(const tcb_writer *writer, const tcb_table *table,
                           const tcb_constraint *constraint)
{
    size_t number;
    for (size_t i = 0; i < constraint->count; i++) {
        const char *name = tcb_column_name(tcb_column_by_tag(table, constraint->tags[i]));
        if (tcb_writer_find_column(writer, name, &number, NULL) < 0)
            return false;
    }
    return true;
}

/* The columns kept their tags on the way through Arrow. */
static bool keep_constraints(tcb_writer *writer, const tcb_table *table)
{
    const tcb_constraint *constraints;
    size_t count;
    tcb_error error;
    tcb_status status = tcb_table_constraints(table, &constraints, &count, &error);
    for (size_t i = 0; status >= 0 && i < count; i++)
        if (has_columns_of(writer, table, &constraints[i]))
            status = tcb_writer_add_constraint(writer, &constraints[i], &error);
    return status >= 0 || raise_error(&error);
}

/* Done once the columns are declared and before the first batch, so that a wrong name does not
 * cost a source that can be read only once. */
static bool add_keys_once(write_request *request)
{
    if (request->has_keys)
        return true;
    request->has_keys = true;
    return add_keys(request->writer, request->indexes, tcb_writer_add_index) &&
           add_keys(request->writer, request->unique, tcb_writer_add_unique) &&
           add_keys(request->writer, request->sort_by, tcb_writer_sort_by) &&
           (!request->original || keep_constraints(request->writer, request->original->first));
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
    bool raised = PyErr_CheckSignals() < 0 || !add_keys_once(request);
    request->thread = PyEval_SaveThread();
    return raised ? EINTR : request->source->get_next(request->source, out);
}

/* Opens the table that the rows will be appended to, if there is one. */
static tcb_status open_existing(const char *path, const tcb_writer_options *options,
                                tcb_dataset **existing, tcb_error *error)
{
    tcb_options reading = {.crypto = options->crypto,
                           .encryption_key = options->encryption_key,
                           .mac_key = options->mac_key};
    tcb_status status = tcb_dataset_open(path, &reading, existing, error);
    return status == TCB_ERR_IO && error->system_error == ENOENT ? TCB_OK : status;
}

static tcb_status import_and_finish(write_request *request, const tcb_writer_options *options,
                                    tcb_error *error)
{
    /* The capsule releases the source, so this stream is never released. */
    struct ArrowArrayStream stream = {.get_schema = get_source_schema,
                                      .get_next = get_next_unless_interrupted,
                                      .get_last_error = get_source_error,
                                      .release = request->source->release,
                                      .private_data = request};
    tcb_dataset *existing = NULL;
    tcb_status status = tcb_writer_check_path(options, request->path, error);
    if (status == TCB_OK && options->append)
        status = open_existing(request->path, options, &existing, error);
    if (status == TCB_OK)
        status = tcb_writer_open(options, &request->writer, error);
    request->import.like = existing ? tcb_dataset_part(existing, 0) : NULL;
    if (status == TCB_OK)
        status = tcb_arrow_import(request->writer, &stream, &request->import, error);
    tcb_dataset_close(existing);
    if (status == TCB_OK)
        status = tcb_writer_finish(request->writer, request->path, error);
    tcb_writer_close(request->writer);
    return status;
}

static bool write_sealed(write_request *request, tcb_writer_options options,
                         PyObject *encryption_key, PyObject *mac_key)
{
    seal_keys keys;
    if (!parse_keys(encryption_key, mac_key, &keys))
        return false;
    /* That allocator keeps what is released, which a tight limit cannot afford. */
    options.allocator = options.memory_limit ? NULL : tcb_huge_page_allocator();
    options.crypto = keys.crypto;
    options.encryption_key = keys.encryption_key;
    options.mac_key = keys.mac_key;
    tcb_error error;
    request->thread = PyEval_SaveThread();
    tcb_status status = import_and_finish(request, &options, &error);
    PyEval_RestoreThread(request->thread);
    wipe_keys(&keys);
    if (status < 0 && !PyErr_Occurred())
        raise_file_error(&error, request->path);
    return status == TCB_OK;
}

/* Converters for "O&". */
static int parse_flag(PyObject *given, void *flag)
{
    int truth = PyObject_IsTrue(given);
    *(bool *)flag = truth > 0;
    return truth >= 0;
}

static int parse_source(PyObject *capsule, void *stream)
{
    struct ArrowArrayStream **source = stream;
    *source = PyCapsule_GetPointer(capsule, STREAM_CAPSULE_NAME);
    if (*source && !(*source)->release)
        PyErr_SetString(PyExc_ValueError, "the Arrow source has been read already");
    return !PyErr_Occurred();
}

PyObject *write_table(PyObject *module, PyObject *args)
{
    (void)module;
    write_request request = {0};
    tcb_writer_options options = {0};
    PyObject *original;
    PyObject *encryption_key;
    PyObject *mac_key;
    int version;
    int layout;
    unsigned long long memory_limit;
    unsigned long long part_rows;
    /* The groups are the source, the keys, the file, the seal and the means. */
    if (!PyArg_ParseTuple(args, "y(O&O&)(O!O!O!O&O)(iiO&O&K)(OOO&O&)(KI)", &request.path,
                          parse_source, &request.source, parse_flag, &request.import.truncate_times,
                          &PyTuple_Type, &request.indexes, &PyTuple_Type, &request.unique,
                          &PyTuple_Type, &request.sort_by, parse_flag, &request.import.keep_indexes,
                          &original, &version, &layout, parse_flag, &options.bare, parse_flag,
                          &options.append, &part_rows, &encryption_key, &mac_key, parse_flag,
                          &options.may_drop_encryption, parse_flag, &options.may_drop_mac,
                          &memory_limit, &options.threads))
        return NULL;
    options.version = (uint32_t)version;
    options.layout = (tcb_layout)layout;
    options.memory_limit = memory_limit;
    options.part_rows = part_rows;
    request.import.threads = options.threads;
    if (PyObject_TypeCheck(original, (PyTypeObject *)table_type))
        request.original = hold_table((table_object *)original);
    bool written = !PyErr_Occurred() && write_sealed(&request, options, encryption_key, mac_key);
    release_table(request.original);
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
