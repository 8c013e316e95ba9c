/* The base of tcbmap.Table: a handle, its rows and its columns. */
#include "native.h"

#include <stdatomic.h>

static tcb_table *retain_if_open(table_object *self)
{
    tcb_table *table;
    Py_BEGIN_CRITICAL_SECTION(self);
    table = self->table ? tcb_retain(self->table) : NULL;
    Py_END_CRITICAL_SECTION();
    return table;
}

tcb_table *hold_table(table_object *self)
{
    tcb_table *table = retain_if_open(self);
    if (!table)
        PyErr_SetString(PyExc_ValueError, "the table is closed");
    return table;
}

bool is_closed(table_object *self)
{
    tcb_table *table = retain_if_open(self);
    tcb_close(table);
    return !table;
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

bool find_row(const tcb_table *table, PyObject *number, size_t *row)
{
    Py_ssize_t given = PyNumber_AsSsize_t(number, PyExc_IndexError);
    if (given == -1 && PyErr_Occurred())
        return false;
    size_t count = tcb_row_count(table);
    *row = given < 0 ? count + (size_t)given : (size_t)given;
    if (*row >= count)
        PyErr_Format(PyExc_IndexError, "row %zd is outside the table's %zu rows", given, count);
    return *row < count;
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

static PyObject *read_row(table_object *self, const tcb_table *table, PyObject *number)
{
    size_t row;
    PyObject *names = find_row(table, number, &row) ? column_names(self, table) : NULL;
    PyObject *cells = names ? PyDict_New() : NULL;
    for (size_t i = 0, count = tcb_column_count(table); cells && i < count; i++) {
        PyObject *cell = read_cell(tcb_column_at(table, i), row, self->times);
        if (!cell || PyDict_SetItem(cells, PyTuple_GetItem(names, (Py_ssize_t)i), cell) < 0)
            Py_CLEAR(cells);
        Py_XDECREF(cell);
    }
    return cells;
}

static PyObject *make_column(table_object *self, const tcb_table *table, PyObject *name)
{
    const tcb_column *column = find_column(table, name);
    return column ? new_part(column_type, self, column) : NULL;
}

static PyObject *list_names(table_object *self, const tcb_table *table, PyObject *unused)
{
    (void)unused;
    PyObject *names = column_names(self, table);
    return names ? PySequence_List(names) : NULL;
}

static PyObject *measure_file(table_object *self, const tcb_table *table, PyObject *unused)
{
    (void)self, (void)unused;
    return PyLong_FromUnsignedLongLong(tcb_table_describe(table).file_bytes);
}

static PyObject *verify_bytes(table_object *self, const tcb_table *table, PyObject *unused)
{
    (void)self, (void)unused;
    tcb_error error;
    PyThreadState *thread = PyEval_SaveThread();
    tcb_status status = tcb_verify(table, &error);
    PyEval_RestoreThread(thread);
    return status < 0 ? raise_error(&error) : Py_NewRef(Py_None);
}

static PyObject *share_handle(table_object *self, const tcb_table *table, PyObject *unused)
{
    (void)unused;
    table_object *twin = (table_object *)new_object(Py_TYPE((PyObject *)self));
    if (!twin)
        return NULL;
    twin->table = tcb_retain(table);
    twin->times = self->times;
    return (PyObject *)twin;
}

PyObject *while_held(table_action *action, PyObject *self, PyObject *argument)
{
    tcb_table *table = hold_table((table_object *)self);
    PyObject *result = table ? action((table_object *)self, table, argument) : NULL;
    tcb_close(table);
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

static PyObject *table_share(PyObject *self, PyObject *unused)
{
    return while_held(share_handle, self, unused);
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
    tcb_table *table = hold_table((table_object *)self);
    Py_ssize_t length = table ? (Py_ssize_t)tcb_row_count(table) : -1;
    tcb_close(table);
    return length;
}

static PyObject *table_close(PyObject *self, PyObject *unused)
{
    (void)unused;
    tcb_table *table;
    Py_BEGIN_CRITICAL_SECTION(self);
    table = ((table_object *)self)->table;
    ((table_object *)self)->table = NULL;
    Py_END_CRITICAL_SECTION();
    tcb_close(table);
    return Py_NewRef(Py_None);
}

static void table_dealloc(PyObject *self)
{
    tcb_close(((table_object *)self)->table);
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
    {"_pack_rows", table_pack_rows, METH_O, NULL},
    {"_share", table_share, METH_NOARGS, NULL},
    {"_stream", table_stream, METH_VARARGS, NULL},
    {0},
};

static PyGetSetDef table_properties[] = {
    {"columns", table_property, NULL, "The names of the columns, in file order.", list_names},
    {"file_bytes", table_property, NULL, "The size of the table as stored.", measure_file},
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
