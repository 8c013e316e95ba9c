/* A table as a capsule of the Arrow PyCapsule interface. */
#include "native.h"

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

static bool start_stream(const tcb_table *table, const tcb_arrow_options *options,
                         struct ArrowArrayStream *stream)
{
    python_stream *self = malloc(sizeof *self);
    if (!self)
        return PyErr_NoMemory();
    self->creator = PyThread_get_thread_ident();
    tcb_error error;
    PyThreadState *thread = PyEval_SaveThread();
    tcb_status status = tcb_arrow_export(table, options, &self->inner, &error);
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

static PyObject *make_capsule(const tcb_table *table, const tcb_arrow_options *options)
{
    struct ArrowArrayStream *stream = PyMem_Calloc(1, sizeof *stream);
    if (!stream)
        return PyErr_NoMemory();
    PyObject *capsule = PyCapsule_New(stream, STREAM_CAPSULE_NAME, destroy_capsule);
    if (!capsule)
        PyMem_Free(stream);
    else if (!start_stream(table, options, stream))
        Py_CLEAR(capsule);
    return capsule;
}

static bool append_row(const tcb_table *table, PyObject *number, PyObject *list)
{
    if (PyBool_Check(number))
        return PyErr_Format(PyExc_TypeError, "rows are numbers, not a mask of booleans");
    size_t found;
    Py_ssize_t size = PyByteArray_Size(list);
    if (!find_row(table, number, &found) ||
        PyByteArray_Resize(list, size + (Py_ssize_t)sizeof(uint32_t)) < 0)
        return false;
    uint32_t row = (uint32_t)found;
    memcpy(PyByteArray_AsString(list) + size, &row, sizeof row);
    return true;
}

/* Row numbers as a bytearray of uint32. */
static PyObject *pack_rows(table_object *self, const tcb_table *table, PyObject *numbers)
{
    (void)self;
    PyObject *iterator = PyObject_GetIter(numbers);
    PyObject *list = iterator ? PyByteArray_FromStringAndSize(NULL, 0) : NULL;
    for (PyObject *number; list && (number = PyIter_Next(iterator)); Py_DECREF(number))
        if (!append_row(table, number, list))
            Py_CLEAR(list);
    Py_XDECREF(iterator);
    if (PyErr_Occurred())
        Py_CLEAR(list);
    return list;
}

PyObject *table_pack_rows(PyObject *self, PyObject *numbers)
{
    return while_held(pack_rows, self, numbers);
}

/* A tuple (first, count), or bytes that hold uint32 row numbers. */
static bool parse_rows(PyObject *rows, tcb_range *range, tcb_arrow_options *options)
{
    Py_ssize_t first = 0;
    Py_ssize_t count = 0;
    if (PyBytes_Check(rows)) {
        options->row_list = (const void *)PyBytes_AsString(rows);
        options->row_list_count = (size_t)PyBytes_Size(rows) / sizeof *options->row_list;
        return true;
    }
    if (!PyArg_ParseTuple(rows, "nn", &first, &count))
        return false;
    *range = (tcb_range){(size_t)first, (size_t)count};
    options->rows = range;
    return true;
}

static PyObject *make_stream(table_object *self, const tcb_table *table, PyObject *args)
{
    PyObject *names;
    PyObject *rows;
    int strings;
    int times;
    Py_ssize_t batch_rows;
    Py_ssize_t batch_bytes;
    if (!PyArg_ParseTuple(args, "O!Oiinn", &PyTuple_Type, &names, &rows, &strings, &times,
                          &batch_rows, &batch_bytes))
        return NULL;
    size_t count = (size_t)PyTuple_Size(names);
    const tcb_column **columns = PyMem_Calloc(count, sizeof(const tcb_column *));
    if (!columns)
        return PyErr_NoMemory();
    tcb_arrow_options options = {.columns = columns,
                                 .column_count = count,
                                 .strings = (tcb_arrow_strings)strings,
                                 .times = times < 0 ? self->times : (tcb_arrow_times)times,
                                 .batch_rows = (size_t)batch_rows,
                                 .batch_bytes = (size_t)batch_bytes,
                                 .allocator = tcb_huge_page_allocator()};
    tcb_range range;
    PyObject *capsule = parse_rows(rows, &range, &options) && find_columns(table, names, columns)
                            ? make_capsule(table, &options)
                            : NULL;
    PyMem_Free(columns);
    return capsule;
}

PyObject *table_stream(PyObject *self, PyObject *args)
{
    return while_held(make_stream, self, args);
}
