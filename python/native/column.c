/* tcbmap.Column, and cells as Python objects. */
#include "native.h"

/* Values are decoded this many at a time. Fewer are not worth releasing the GIL for. */
enum { LIST_STEP = 1024 };

typedef struct column_object {
    member_object member;
    const tcb_column *column; /* of part 0 */
} column_object;

/* Text is copied after the read that checked it, so the file may have changed in between. */
static PyObject *unless_stale(const tcb_column *column, tcb_ctype as, PyObject *result)
{
    tcb_error error;
    if (as != TCB_AS_STRING || tcb_check_current(tcb_column_table(column), &error) >= 0)
        return result;
    Py_XDECREF(result);
    PyErr_Clear();
    return raise_error(&error);
}

/* Fills `list` from position `at` with a range of at most LIST_STEP scalars. */
static bool fill_step(PyObject *list, size_t at, const tcb_column *column, tcb_range range,
                      tcb_arrow_times times)
{
    tcb_type type = tcb_column_type(column);
    tcb_ctype as = tcb_element_ctype(type.element);
    tcb_value values[LIST_STEP];
    uint8_t presence[LIST_STEP / 8];
    tcb_error error;
    PyThreadState *thread = range.count == LIST_STEP ? PyEval_SaveThread() : NULL;
    tcb_status status = tcb_read(column, as, range.first, range.count, values, presence, &error);
    if (thread)
        PyEval_RestoreThread(thread);
    if (status < 0)
        return raise_error(&error);

    size_t size = tcb_ctype_size(as);
    for (size_t i = 0; i < range.count; i++) {
        tcb_value value;
        memcpy(&value, (const char *)values + i * size, sizeof value);
        PyObject *item =
            tcb_bit(presence, i) ? make_value(column, &type, &value, times) : Py_NewRef(Py_None);
        if (!item || PyList_SetItem(list, (Py_ssize_t)(at + i), item) < 0)
            return false;
    }
    return true;
}

/* Takes the reference to `list`, and gives it back unless there is a failure. */
static PyObject *fill_list(PyObject *list, size_t at, const tcb_column *column, tcb_range range,
                           tcb_arrow_times times)
{
    for (size_t done = 0; list && done < range.count; done += LIST_STEP) {
        tcb_range step = {range.first + done, Py_MIN(range.count - done, LIST_STEP)};
        if (!fill_step(list, at + done, column, step, times))
            Py_CLEAR(list);
    }
    return unless_stale(column, tcb_element_ctype(tcb_column_type(column).element), list);
}

PyObject *read_cell(const tcb_column *column, size_t row, tcb_arrow_times times)
{
    tcb_type type = tcb_column_type(column);
    tcb_ctype as = tcb_element_ctype(type.element);
    tcb_range elements;
    tcb_value value;
    tcb_error error;
    tcb_status status = type.array ? tcb_get_array(column, row, &elements, &error)
                                   : tcb_get(column, as, row, &value, &error);
    if (status != TCB_OK)
        return status < 0 ? raise_error(&error) : Py_NewRef(Py_None);
    if (!type.array)
        return unless_stale(column, as, make_value(column, &type, &value, times));
    return fill_list(PyList_New((Py_ssize_t)elements.count), 0, tcb_column_elements(column),
                     elements, times);
}

static PyObject *read_cell_at(const column_object *self, const table_handle *handle, uint64_t row)
{
    size_t part_row;
    size_t part = locate_row(handle, row, &part_row);
    return read_cell(column_in_part(handle, part, self->column), part_row,
                     self->member.owner->times);
}

static PyObject *read_scalars(const column_object *self, const table_handle *handle, uint64_t first,
                              size_t count)
{
    PyObject *list = PyList_New((Py_ssize_t)count);
    tcb_range range;
    for (size_t done = 0; list && done < count; done += range.count) {
        size_t part = locate_row(handle, first + done, &range.first);
        const tcb_column *column = column_in_part(handle, part, self->column);
        range.count = Py_MIN(count - done, tcb_row_count(tcb_column_table(column)) - range.first);
        list = fill_list(list, done, column, range, self->member.owner->times);
    }
    return list;
}

static PyObject *read_slice(const column_object *self, const table_handle *handle, PyObject *slice)
{
    Py_ssize_t start;
    Py_ssize_t stop;
    Py_ssize_t step;
    if (PySlice_Unpack(slice, &start, &stop, &step) < 0)
        return NULL;
    Py_ssize_t count = PySlice_AdjustIndices((Py_ssize_t)handle->row_count, &start, &stop, step);
    if (step == 1 && !tcb_column_type(self->column).array)
        return read_scalars(self, handle, (uint64_t)start, (size_t)count);
    PyObject *list = PyList_New(count);
    for (Py_ssize_t i = 0; list && i < count; i++) {
        PyObject *cell = read_cell_at(self, handle, (uint64_t)(start + i * step));
        if (!cell || PyList_SetItem(list, i, cell) < 0)
            Py_CLEAR(list);
    }
    return list;
}

static PyObject *column_subscript(PyObject *object, PyObject *key)
{
    const column_object *self = (column_object *)object;
    table_handle *handle = hold_table(self->member.owner);
    if (!handle)
        return NULL;
    PyObject *result = NULL;
    uint64_t row;
    if (PySlice_Check(key))
        result = read_slice(self, handle, key);
    else if (find_row(handle, key, &row))
        result = read_cell_at(self, handle, row);
    release_table(handle);
    return result;
}

PyObject *make_column(table_object *self, table_handle *handle, PyObject *name)
{
    const tcb_column *column = find_column(handle->first, name);
    column_object *object = column ? (column_object *)new_member(column_type, self) : NULL;
    if (object)
        object->column = column;
    return (PyObject *)object;
}

static PyObject *column_to_numpy(PyObject *object, PyObject *args, PyObject *kwargs)
{
    static const char *const names[] = {"dtype", "copy", NULL};
    const column_object *self = (column_object *)object;
    PyObject *dtype = Py_None;
    PyObject *copy = Py_None;
    if (!PyArg_ParseTupleAndKeywords(args, kwargs, "|OO", (void *)names, &dtype, &copy))
        return NULL;
    table_handle *handle = hold_table(self->member.owner);
    PyObject *numbers = handle ? read_numbers(self->member.owner, handle, self->column) : NULL;
    release_table(handle);
    return PyObject_CallMethod(convert_module, "make_numpy", "ONOO", object, numbers, dtype, copy);
}

/* This slot makes a column iterable. */
static PyObject *column_item(PyObject *self, Py_ssize_t row)
{
    PyObject *number = PyLong_FromSsize_t(row);
    PyObject *cell = number ? column_subscript(self, number) : NULL;
    Py_XDECREF(number);
    return cell;
}

static Py_ssize_t column_length(PyObject *self)
{
    return PyObject_Length((PyObject *)((member_object *)self)->owner);
}

static PyObject *get_name(const tcb_column *column)
{
    return PyUnicode_FromString(tcb_column_name(column));
}

static PyObject *get_tag(const tcb_column *column)
{
    return PyLong_FromLong(tcb_column_tag(column));
}

static PyObject *get_type(const tcb_column *column)
{
    return PyUnicode_FromString(tcb_type_name(tcb_column_type(column)).text);
}

static PyObject *get_description(const tcb_column *column)
{
    PyObject *name = get_name(column);
    PyObject *text = name ? PyUnicode_FromFormat("<tcbmap.Column %R: %s>", name,
                                                 tcb_type_name(tcb_column_type(column)).text)
                          : NULL;
    Py_XDECREF(name);
    return text;
}

static PyObject *column_property(PyObject *object, void *get)
{
    const column_object *self = (column_object *)object;
    table_handle *handle = hold_table(self->member.owner);
    PyObject *result = handle ? ((PyObject * (*)(const tcb_column *)) get)(self->column) : NULL;
    release_table(handle);
    return result;
}

static PyObject *column_repr(PyObject *self)
{
    if (is_closed(((member_object *)self)->owner))
        return PyUnicode_FromString("<tcbmap.Column of a closed table>");
    return column_property(self, get_description);
}

static PyGetSetDef column_properties[] = {
    {"name", column_property, NULL, "Its name, or c<tag> if it has none.", get_name},
    {"tag", column_property, NULL, "The number that identifies it in the file.", get_tag},
    {"type", column_property, NULL, "Its type as a schema file has it, such as 'int?'.", get_type},
    {0},
};

static PyMethodDef column_methods[] = {
    {"to_numpy", AS_METHOD(column_to_numpy), METH_VARARGS | METH_KEYWORDS,
     "to_numpy($self, /, dtype=None, copy=None)\n--\n\nThe cells as a numpy array, which is a "
     "read-only view of the file where the bytes allow."},
    {"__array__", AS_METHOD(column_to_numpy), METH_VARARGS | METH_KEYWORDS, NULL},
    {0},
};

static PyType_Slot column_slots[] = {
    {Py_tp_doc, "The cells of one column: column[row] is a value or None, and a slice is a list."},
    {Py_tp_dealloc, dealloc_member},
    {Py_tp_repr, column_repr},
    {Py_tp_methods, column_methods},
    {Py_tp_getset, column_properties},
    {Py_mp_subscript, column_subscript},
    {Py_sq_item, column_item},
    {Py_sq_length, column_length},
    {0},
};

PyType_Spec column_spec = {.name = "tcbmap.Column",
                           .basicsize = sizeof(column_object),
                           .flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_DISALLOW_INSTANTIATION,
                           .slots = column_slots};
