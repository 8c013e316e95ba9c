/* The base of tcbmap.Table: a handle, its rows and its columns. */
#include "native.h"

static table_handle *retain_if_open(table_object *self)
{
    table_handle *handle;
    Py_BEGIN_CRITICAL_SECTION(self);
    handle = self->handle;
    if (handle)
        atomic_fetch_add(&handle->references, 1);
    Py_END_CRITICAL_SECTION();
    return handle;
}

table_handle *hold_table(table_object *self)
{
    table_handle *handle = retain_if_open(self);
    if (!handle)
        PyErr_SetString(PyExc_ValueError, "the table is closed");
    return handle;
}

void release_table(table_handle *handle)
{
    if (!handle || atomic_fetch_sub(&handle->references, 1) > 1)
        return;
    tcb_dataset_close(handle->dataset);
    PyMem_Free(handle);
}

bool is_closed(table_object *self)
{
    table_handle *handle = retain_if_open(self);
    bool closed = !handle;
    release_table(handle);
    return closed;
}

const tcb_column *find_column(const tcb_table *table, PyObject *name)
{
    if (!PyUnicode_Check(name)) {
        PyErr_Format(PyExc_TypeError, "a column's name is a str, not %R", name);
        return NULL;
    }
    Py_ssize_t size;
    const char *text = PyUnicode_AsUTF8AndSize(name, &size);
    if (!text)
        return NULL;
    const tcb_column *column =
        strlen(text) == (size_t)size ? tcb_column_by_name(table, text) : NULL;
    if (!column)
        PyErr_Format(PyExc_KeyError, "the table has no column %R", name);
    return column;
}

bool find_columns(const tcb_table *table, PyObject *names, const tcb_column **columns)
{
    for (Py_ssize_t i = 0; i < PyTuple_Size(names); i++) {
        columns[i] = find_column(table, PyTuple_GetItem(names, i));
        if (!columns[i])
            return false;
    }
    return true;
}

const tcb_column *column_in_part(const table_handle *handle, size_t part, const tcb_column *column)
{
    if (!part)
        return column;
    return tcb_column_by_name(tcb_dataset_part(handle->dataset, part), tcb_column_name(column));
}

size_t column_number(const tcb_column *column)
{
    size_t number = 0;
    while (tcb_column_at(tcb_column_table(column), number) != column)
        number++;
    return number;
}

/* The reference is borrowed. */
static PyObject *column_names(table_object *self, const tcb_table *table)
{
    PyObject *known = self->names;
    if (known)
        return known;
    size_t count = tcb_column_count(table);
    PyObject *names = PyTuple_New((Py_ssize_t)count);
    for (size_t i = 0; names && i < count; i++) {
        PyObject *name = PyUnicode_FromString(tcb_column_name(tcb_column_at(table, i)));
        if (!name || PyTuple_SetItem(names, (Py_ssize_t)i, name) < 0)
            Py_CLEAR(names);
    }
    if (!names || atomic_compare_exchange_strong(&self->names, &known, names))
        return names;
    Py_DECREF(names); /* another thread, or a finalizer, was first */
    return known;
}

static PyObject *read_row(table_object *self, table_handle *handle, PyObject *number)
{
    uint64_t row;
    PyObject *names = find_row(handle, number, &row) ? column_names(self, handle->first) : NULL;
    if (!names)
        return NULL;
    size_t part_row;
    const tcb_table *part = tcb_dataset_part(handle->dataset, locate_row(handle, row, &part_row));
    PyObject *cells = PyDict_New();
    for (size_t i = 0, count = tcb_column_count(part); cells && i < count; i++) {
        PyObject *cell = read_cell(tcb_column_at(part, i), part_row, self->times);
        if (!cell || PyDict_SetItem(cells, PyTuple_GetItem(names, (Py_ssize_t)i), cell) < 0)
            Py_CLEAR(cells);
        Py_XDECREF(cell);
    }
    return cells;
}

static PyObject *list_names(table_object *self, table_handle *handle, PyObject *unused)
{
    (void)unused;
    PyObject *names = column_names(self, handle->first);
    return names ? PySequence_List(names) : NULL;
}

static PyObject *measure_files(table_object *self, table_handle *handle, PyObject *unused)
{
    (void)self, (void)unused;
    uint64_t bytes = 0;
    for (size_t part = 0; part < handle->part_count; part++)
        bytes += tcb_table_describe(tcb_dataset_part(handle->dataset, part)).file_bytes;
    return PyLong_FromUnsignedLongLong(bytes);
}

static PyObject *get_content_id(table_object *self, table_handle *handle, PyObject *unused)
{
    (void)self, (void)unused;
    uint64_t id = tcb_dataset_content_id(handle->dataset);
    return id ? PyLong_FromUnsignedLongLong(id) : Py_NewRef(Py_None);
}

static PyObject *verify_bytes(table_object *self, table_handle *handle, PyObject *unused)
{
    (void)self, (void)unused;
    tcb_error error;
    tcb_status status = TCB_OK;
    PyThreadState *thread = PyEval_SaveThread();
    for (size_t part = 0; status >= 0 && part < handle->part_count; part++)
        status = tcb_verify(tcb_dataset_part(handle->dataset, part), &error);
    PyEval_RestoreThread(thread);
    return status < 0 ? raise_error(&error) : Py_NewRef(Py_None);
}

/* `times` is NULL, or a tuple that may hold a tcb_arrow_times to use in place of this table's. */
PyObject *share_table(table_object *self, table_handle *handle, PyObject *times)
{
    int chosen = (int)self->times;
    if (times && !PyArg_ParseTuple(times, "|i", &chosen))
        return NULL;
    table_object *twin = (table_object *)new_object(Py_TYPE((PyObject *)self));
    if (!twin)
        return NULL;
    atomic_fetch_add(&handle->references, 1);
    twin->handle = handle;
    twin->times = (tcb_arrow_times)chosen;
    twin->threads = self->threads;
    return (PyObject *)twin;
}

PyObject *while_held(table_action *action, PyObject *self, PyObject *argument)
{
    table_handle *handle = hold_table((table_object *)self);
    PyObject *result = handle ? action((table_object *)self, handle, argument) : NULL;
    release_table(handle);
    return result;
}

static PyObject *table_row(PyObject *self, PyObject *number)
{
    return while_held(read_row, self, number);
}

static PyObject *table_column(PyObject *self, PyObject *name)
{
    return while_held(make_column, self, name);
}

static PyObject *table_subscript(PyObject *self, PyObject *key)
{
    if (PyUnicode_Check(key))
        return while_held(make_column, self, key);
    if (PyIndex_Check(key))
        return while_held(read_row, self, key);
    return PyErr_Format(PyExc_TypeError,
                        "a table takes one row's number or one column's name; for several, use "
                        "select(columns, rows)");
}

static PyObject *table_verify(PyObject *self, PyObject *unused)
{
    return while_held(verify_bytes, self, unused);
}

static PyObject *table_share(PyObject *self, PyObject *times)
{
    return while_held(share_table, self, times);
}

static PyObject *table_property(PyObject *self, void *action)
{
    return while_held((table_action *)action, self, NULL);
}

static PyObject *table_closed(PyObject *self, void *unused)
{
    (void)unused;
    return PyBool_FromLong(is_closed((table_object *)self));
}

static Py_ssize_t table_length(PyObject *self)
{
    table_handle *handle = hold_table((table_object *)self);
    Py_ssize_t length = handle ? (Py_ssize_t)handle->row_count : -1;
    release_table(handle);
    return length;
}

static PyObject *table_close(PyObject *self, PyObject *unused)
{
    (void)unused;
    table_handle *handle;
    Py_BEGIN_CRITICAL_SECTION(self);
    handle = ((table_object *)self)->handle;
    ((table_object *)self)->handle = NULL;
    Py_END_CRITICAL_SECTION();
    release_table(handle);
    return Py_NewRef(Py_None);
}

static void table_dealloc(PyObject *self)
{
    release_table(((table_object *)self)->handle);
    Py_XDECREF(((table_object *)self)->names);
    free_object(self);
}

static PyMethodDef table_methods[] = {
    {"row", table_row, METH_O, "row($self, number, /)\n--\n\nA row as a dict by column name."},
    {"column", table_column, METH_O, "column($self, name, /)\n--\n\nThe Column with this name."},
    {"index", table_index, METH_VARARGS,
     "index($self, /, *columns)\n--\n\nThe Index on these columns: the file's own, or one that "
     "is built now and kept."},
    {"verify", table_verify, METH_NOARGS, "Checks every byte, and raises at the first fault."},
    {"close", table_close, METH_NOARGS,
     "Closes the table. Selections, streams and arrays that were made from it stay valid."},
    {"_pack_integers", table_pack_integers, METH_O, NULL},
    {"_parts", table_parts, METH_O, NULL},
    {"_pack_rows", table_pack_rows, METH_O, NULL},
    {"_share", table_share, METH_VARARGS, NULL},
    {"_stream", table_stream, METH_VARARGS, NULL},
    {0},
};

static PyGetSetDef table_properties[] = {
    {"columns", table_property, NULL, "The names of the columns, in file order.", list_names},
    {"file_bytes", table_property, NULL, "The size of the table as stored.", measure_files},
    {"content_id", table_property, NULL,
     "A hash of the stored bytes, or None if the file has none.", get_content_id},
    {"closed", table_closed, NULL, "Whether close() has been called.", NULL},
    {0},
};

static PyType_Slot table_slots[] = {
    {Py_tp_new, open_table},
    {Py_tp_dealloc, table_dealloc},
    {Py_tp_methods, table_methods},
    {Py_tp_getset, table_properties},
    {Py_mp_length, table_length},
    {Py_mp_subscript, table_subscript},
    {0},
};

PyType_Spec table_spec = {.name = "tcbmap._native.Table",
                          .basicsize = sizeof(table_object),
                          .flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE,
                          .slots = table_slots};
