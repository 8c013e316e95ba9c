/* tcbmap.Column, and cells as Python objects. */
#include "native.h"

/* Values are decoded this many at a time. Fewer are not worth releasing the GIL for. */
enum { LIST_STEP = 1024 };

static PyObject *make_time(const tcb_column *column, int64_t ticks, tcb_arrow_times times)
{
    tcb_logical logical = tcb_column_type(column).logical;
    if (logical == TCB_PLAIN || times == TCB_ARROW_TICKS)
        return PyLong_FromLongLong(ticks);
    int64_t microseconds;
    if (!tcb_ticks_to_microseconds(logical, ticks, &microseconds) && times == TCB_ARROW_EXACT)
        return PyErr_Format(PyExc_ValueError,
                            "column %s: %lld ticks are not a whole number of microseconds; open "
                            "the table with times='truncate' or times='ticks'",
                            tcb_column_name(column), (long long)ticks);
    return PyObject_CallMethod(convert_module, "make_time", "siL", tcb_column_name(column),
                               (int)logical, (long long)microseconds);
}

static PyObject *make_value(const tcb_column *column, tcb_ctype as, const tcb_value *value,
                            tcb_arrow_times times)
{
    switch (as) {
    case TCB_AS_BOOL: return PyBool_FromLong(value->boolean);
    case TCB_AS_I32: return PyLong_FromLong(value->i32);
    case TCB_AS_I64: return make_time(column, value->i64, times);
    case TCB_AS_F32: return PyFloat_FromDouble(value->f32);
    case TCB_AS_F64: return PyFloat_FromDouble(value->f64);
    case TCB_AS_STRING:
        return PyUnicode_FromStringAndSize(value->string.data, (Py_ssize_t)value->string.size);
    default:
        return PyObject_CallMethod(convert_module, "make_uuid", "y#", value->uuid.bytes,
                                   (Py_ssize_t)sizeof value->uuid);
    }
}

/* Fills `list` from position `at` with a range of at most LIST_STEP scalars. */
static bool fill_list(PyObject *list, size_t at, const tcb_column *column, tcb_range range,
                      tcb_arrow_times times)
{
    tcb_ctype as = tcb_element_ctype(tcb_column_type(column).element);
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
            tcb_bit(presence, i) ? make_value(column, as, &value, times) : Py_NewRef(Py_None);
        if (!item || PyList_SetItem(list, (Py_ssize_t)(at + i), item) < 0)
            return false;
    }
    return true;
}

static PyObject *read_scalars(const tcb_column *column, tcb_range range, tcb_arrow_times times)
{
    PyObject *list = PyList_New((Py_ssize_t)range.count);
    for (size_t done = 0; list && done < range.count; done += LIST_STEP) {
        tcb_range step = {range.first + done, Py_MIN(range.count - done, LIST_STEP)};
        if (!fill_list(list, done, column, step, times))
            Py_CLEAR(list);
    }
    return list;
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
    return type.array ? read_scalars(tcb_column_elements(column), elements, times)
                      : make_value(column, as, &value, times);
}

static PyObject *read_slice(const tcb_column *column, PyObject *slice, tcb_arrow_times times)
{
    Py_ssize_t start;
    Py_ssize_t stop;
    Py_ssize_t step;
    if (PySlice_Unpack(slice, &start, &stop, &step) < 0)
        return NULL;
    Py_ssize_t rows = (Py_ssize_t)tcb_row_count(tcb_column_table(column));
    Py_ssize_t count = PySlice_AdjustIndices(rows, &start, &stop, step);
    if (step == 1 && !tcb_column_type(column).array)
        return read_scalars(column, (tcb_range){(size_t)start, (size_t)count}, times);
    PyObject *list = PyList_New(count);
    for (Py_ssize_t i = 0; list && i < count; i++) {
        PyObject *cell = read_cell(column, (size_t)(start + i * step), times);
        if (!cell || PyList_SetItem(list, i, cell) < 0)
            Py_CLEAR(list);
    }
    return list;
}

static PyObject *column_subscript(PyObject *object, PyObject *key)
{
    const part_object *self = (part_object *)object;
    tcb_table *table = hold_table(self->owner);
    if (!table)
        return NULL;
    PyObject *result = NULL;
    size_t row;
    if (PySlice_Check(key))
        result = read_slice(self->handle, key, self->owner->times);
    else if (find_row(table, key, &row))
        result = read_cell(self->handle, row, self->owner->times);
    tcb_close(table);
    return result;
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
    return PyObject_Length((PyObject *)((part_object *)self)->owner);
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
    const part_object *self = (part_object *)object;
    tcb_table *table = hold_table(self->owner);
    PyObject *result = table ? ((PyObject * (*)(const tcb_column *)) get)(self->handle) : NULL;
    tcb_close(table);
    return result;
}

static PyObject *column_repr(PyObject *self)
{
    if (is_closed(((part_object *)self)->owner))
        return PyUnicode_FromString("<tcbmap.Column of a closed table>");
    return column_property(self, get_description);
}

static PyGetSetDef column_properties[] = {
    {"name", column_property, NULL, "Its name, or c<tag> if it has none.", get_name},
    {"tag", column_property, NULL, "The number that identifies it in the file.", get_tag},
    {"type", column_property, NULL, "Its type as a schema file has it, such as 'int?'.", get_type},
    {0},
};

static PyType_Slot column_slots[] = {
    {Py_tp_doc, "The cells of one column: column[row] is a value or None, and a slice is a list."},
    {Py_tp_dealloc, dealloc_part},
    {Py_tp_repr, column_repr},
    {Py_tp_getset, column_properties},
    {Py_mp_subscript, column_subscript},
    {Py_sq_item, column_item},
    {Py_sq_length, column_length},
    {0},
};

PyType_Spec column_spec = {.name = "tcbmap.Column",
                           .basicsize = sizeof(part_object),
                           .flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_DISALLOW_INSTANTIATION,
                           .slots = column_slots};
