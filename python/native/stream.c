/* A table as a capsule of the Arrow PyCapsule interface. */
#include "native.h"

#include <errno.h>
#include <stdlib.h>
#include <tcbmap/pages.h>

/* The library's stream, behind one that lets other Python threads run while it decodes. A consumer
 * may release it on any thread and without the GIL, so it comes from malloc. */
typedef struct python_stream {
    struct ArrowArrayStream inner;
    unsigned long creator;
} python_stream;

static struct ArrowArrayStream *inner_stream(struct ArrowArrayStream *stream)
{
    return &((python_stream *)stream->private_data)->inner;
}

static int forward_get_schema(struct ArrowArrayStream *stream, struct ArrowSchema *out)
{
    return inner_stream(stream)->get_schema(inner_stream(stream), out);
}

static const char *forward_get_last_error(struct ArrowArrayStream *stream)
{
    return inner_stream(stream)->get_last_error(inner_stream(stream));
}

static void forward_release(struct ArrowArrayStream *stream)
{
    inner_stream(stream)->release(inner_stream(stream));
    free(stream->private_data);
    stream->release = NULL;
}

/* Some consumers keep the GIL while they read, and the stable ABI cannot ask whether this one has,
 * so take it in order to release it. A consumer's own threads must not wait for it. */
static int get_next_without_gil(struct ArrowArrayStream *stream, struct ArrowArray *out)
{
    python_stream *self = stream->private_data;
    if (PyThread_get_thread_ident() != self->creator || !Py_IsInitialized())
        return self->inner.get_next(&self->inner, out);
    PyGILState_STATE found = PyGILState_Ensure();
    PyThreadState *thread = PyEval_SaveThread();
    int code = self->inner.get_next(&self->inner, out);
    PyEval_RestoreThread(thread);
    PyGILState_Release(found);
    return code;
}

/* A consumer moves the stream out and leaves it marked as released. */
static void destroy_capsule(PyObject *capsule)
{
    struct ArrowArrayStream *stream = PyCapsule_GetPointer(capsule, STREAM_CAPSULE_NAME);
    if (stream->release)
        stream->release(stream);
    PyMem_Free(stream);
}

static bool start_stream(const tcb_dataset *dataset, const tcb_dataset_rows *rows,
                         const tcb_arrow_options *options, struct ArrowArrayStream *stream)
{
    python_stream *self = malloc(sizeof *self);
    if (!self)
        return PyErr_NoMemory();
    self->creator = PyThread_get_thread_ident();
    tcb_error error;
    PyThreadState *thread = PyEval_SaveThread();
    tcb_status status = tcb_arrow_export_dataset(dataset, rows, options, &self->inner, &error);
    PyEval_RestoreThread(thread);
    if (status < 0) {
        free(self);
        return raise_error(&error);
    }
    *stream = (struct ArrowArrayStream){.get_schema = forward_get_schema,
                                        .get_next = get_next_without_gil,
                                        .get_last_error = forward_get_last_error,
                                        .release = forward_release,
                                        .private_data = self};
    return true;
}

static PyObject *make_capsule(const tcb_dataset *dataset, const tcb_dataset_rows *rows,
                              const tcb_arrow_options *options)
{
    struct ArrowArrayStream *stream = PyMem_Calloc(1, sizeof *stream);
    if (!stream)
        return PyErr_NoMemory();
    PyObject *capsule = PyCapsule_New(stream, STREAM_CAPSULE_NAME, destroy_capsule);
    if (!capsule)
        PyMem_Free(stream);
    else if (!start_stream(dataset, rows, options, stream))
        Py_CLEAR(capsule);
    return capsule;
}

/* A tuple (first, count), or bytes from _pack_rows(). */
static bool parse_rows(PyObject *given, tcb_dataset_rows *rows)
{
    unsigned long long first = 0;
    unsigned long long count = 0;
    if (PyBytes_Check(given)) {
        *rows = (tcb_dataset_rows){.list = (const void *)PyBytes_AsString(given),
                                   .count = (size_t)PyBytes_Size(given) / sizeof *rows->list};
        return true;
    }
    bool parsed = PyArg_ParseTuple(given, "KK", &first, &count);
    *rows = (tcb_dataset_rows){.first = first, .count = count};
    return parsed;
}

/* A converter for "O&": None, or the capsule of a schema. */
static int optional_schema(PyObject *given, void *schema)
{
    const struct ArrowSchema **found = schema;
    if (given != Py_None)
        *found = PyCapsule_GetPointer(given, SCHEMA_CAPSULE_NAME);
    if (*found && !(*found)->release)
        PyErr_SetString(PyExc_ValueError, "the Arrow schema has been released");
    return !PyErr_Occurred();
}

static PyObject *make_stream(table_object *self, table_handle *handle, PyObject *args)
{
    PyObject *names;
    PyObject *chosen;
    PyObject *conditions;
    int strings;
    Py_ssize_t batch_rows;
    Py_ssize_t batch_bytes;
    const struct ArrowSchema *requested = NULL;
    tcb_dataset_rows rows;
    if (!PyArg_ParseTuple(args, "OOO!innO&", &names, &chosen, &PyTuple_Type, &conditions, &strings,
                          &batch_rows, &batch_bytes, optional_schema, &requested) ||
        !parse_rows(chosen, &rows))
        return NULL;
    Py_ssize_t count = names == Py_None ? 0 : PyTuple_Size(names);
    if (count < 0)
        return NULL;
    const tcb_column **columns = PyMem_Calloc((size_t)count, sizeof(const tcb_column *));
    if (!columns)
        return PyErr_NoMemory();
    PyObject *capsule = NULL;
    parsed_where where;
    if (parse_where(handle->first, conditions, &where) &&
        (!count || find_columns(handle->first, names, columns))) {
        tcb_arrow_options options = {
            .columns = names == Py_None ? NULL : columns,
            .column_count = (size_t)count,
            .strings = (tcb_arrow_strings)strings,
            .times = self->times,
            .batch_rows = (size_t)batch_rows,
            .batch_bytes = (size_t)batch_bytes,
            .allocator = tcb_huge_page_allocator(),
            .where = &(tcb_arrow_where){where.columns, where.conditions, where.count},
            .requested_schema = requested,
            .threads = self->threads};
        capsule = make_capsule(handle->dataset, &rows, &options);
    }
    free_where(&where);
    PyMem_Free((void *)columns);
    return capsule;
}

PyObject *table_stream(PyObject *self, PyObject *args)
{
    return while_held(make_stream, self, args);
}

/* Consumes a stream, and gives the number of its rows. */
PyObject *count_stream(PyObject *module, PyObject *capsule)
{
    (void)module;
    struct ArrowArrayStream *stream = PyCapsule_GetPointer(capsule, STREAM_CAPSULE_NAME);
    if (!stream)
        return NULL;
    long long rows = 0;
    for (struct ArrowArray batch;; batch.release(&batch)) {
        int code = stream->get_next(stream, &batch);
        if (code) {
            tcb_error error = {.status = code == EIO ? TCB_ERR_CORRUPT : TCB_ERR_MEMORY};
            (void)snprintf(error.message, sizeof error.message, "%s",
                           stream->get_last_error(stream));
            return raise_error(&error);
        }
        if (!batch.release)
            return PyLong_FromLongLong(rows);
        rows += batch.length;
    }
}

static void destroy_schema_capsule(PyObject *capsule)
{
    struct ArrowSchema *schema = PyCapsule_GetPointer(capsule, SCHEMA_CAPSULE_NAME);
    if (schema->release)
        schema->release(schema);
    PyMem_Free(schema);
}

/* Returns the set of the fields' formats. A uuid keeps its metadata, which names its type. */
static PyObject *drop_metadata(struct ArrowSchema *schema)
{
    PyObject *formats = PySet_New(NULL);
    schema->metadata = NULL;
    for (int64_t i = 0; formats && i < schema->n_children; i++) {
        struct ArrowSchema *field = schema->children[i];
        if (strcmp(field->format, "w:16") != 0)
            field->metadata = NULL;
        PyObject *format = PyUnicode_FromString(field->format);
        if (!format || PySet_Add(formats, format) < 0)
            Py_CLEAR(formats);
        Py_XDECREF(format);
    }
    return formats;
}

/* The capsule of a stream's schema without metadata, and the formats in it. */
PyObject *make_bare_schema(PyObject *module, PyObject *stream_capsule)
{
    (void)module;
    struct ArrowArrayStream *stream = PyCapsule_GetPointer(stream_capsule, STREAM_CAPSULE_NAME);
    if (!stream)
        return NULL;
    struct ArrowSchema *schema = PyMem_Calloc(1, sizeof *schema);
    if (!schema || stream->get_schema(stream, schema) != 0) {
        PyMem_Free(schema);
        return PyErr_NoMemory();
    }
    PyObject *capsule = PyCapsule_New(schema, SCHEMA_CAPSULE_NAME, destroy_schema_capsule);
    if (capsule)
        return Py_BuildValue("NN", capsule, drop_metadata(schema));
    schema->release(schema);
    PyMem_Free(schema);
    return NULL;
}

/* The keys and values of a schema's metadata in turn. pyarrow's own view drops repeated keys. */
PyObject *list_metadata(PyObject *module, PyObject *capsule)
{
    (void)module;
    const struct ArrowSchema *schema = PyCapsule_GetPointer(capsule, SCHEMA_CAPSULE_NAME);
    if (!schema)
        return NULL;
    const char *at = schema->metadata;
    int32_t pairs = 0;
    if (at)
        memcpy(&pairs, at, sizeof pairs);
    PyObject *texts = PyList_New(2 * (Py_ssize_t)pairs);
    for (int32_t i = 0, size = 0; texts && i / 2 < pairs; i++) {
        at += sizeof size + (size_t)size;
        memcpy(&size, at, sizeof size);
        PyObject *text = PyUnicode_FromStringAndSize(at + sizeof size, size);
        if (!text || PyList_SetItem(texts, i, text) < 0)
            Py_CLEAR(texts);
    }
    return texts;
}
