/* tcbmap.Index: rows by key. */
#include "native.h"

/* How a Python object came out as a key. */
typedef enum key_outcome { KEY_FAILED, KEY_READY, KEY_MATCHES_NOTHING } key_outcome;

static key_outcome refuse_key(const tcb_column *column, PyObject *given)
{
    PyErr_Format(PyExc_TypeError, "column %s is %s, so %R is not a key for it",
                 tcb_column_name(column), tcb_type_name(tcb_column_type(column)).text, given);
    return KEY_FAILED;
}

static key_outcome integer_key(PyObject *given, tcb_key *key)
{
    int overflow;
    *key = tcb_key_int(PyLong_AsLongLongAndOverflow(given, &overflow));
    if (overflow)
        return KEY_MATCHES_NOTHING;
    return key->value.i64 == -1 && PyErr_Occurred() ? KEY_FAILED : KEY_READY;
}

static key_outcome time_key(const tcb_column *column, PyObject *given, tcb_key *key)
{
    PyObject *ticks =
        PyObject_CallMethod(convert_module, "ticks_of", "siO", tcb_column_name(column),
                            (int)tcb_column_type(column).logical, given);
    key_outcome outcome = !ticks             ? KEY_FAILED
                          : ticks == Py_None ? KEY_MATCHES_NOTHING
                                             : integer_key(ticks, key);
    Py_XDECREF(ticks);
    return outcome;
}

static key_outcome uuid_key(const tcb_column *column, PyObject *given, tcb_key *key)
{
    PyObject *stored =
        PyObject_CallMethod(convert_module, "bytes_of_uuid", "sO", tcb_column_name(column), given);
    const char *bytes = stored ? PyBytes_AsString(stored) : NULL;
    key->as = TCB_AS_UUID;
    if (bytes)
        memcpy(&key->value.uuid, bytes, sizeof key->value.uuid);
    Py_XDECREF(stored);
    return bytes ? KEY_READY : KEY_FAILED;
}

static key_outcome string_key(PyObject *given, tcb_key *key)
{
    Py_ssize_t size = 0;
    const char *text = PyUnicode_AsUTF8AndSize(given, &size);
    *key = tcb_key_string((tcb_string){text, (size_t)size});
    return text ? KEY_READY : KEY_FAILED;
}

static key_outcome make_key(const tcb_column *column, PyObject *given, tcb_key *key)
{
    if (given == Py_None)
        return KEY_MATCHES_NOTHING;
    tcb_type type = tcb_column_type(column);
    switch (type.element) {
    case TCB_UUID: return uuid_key(column, given, key);
    case TCB_STRING:
        return PyUnicode_Check(given) ? string_key(given, key) : refuse_key(column, given);
    case TCB_BOOL:
        *key = tcb_key_bool(given == Py_True);
        return PyBool_Check(given) ? KEY_READY : refuse_key(column, given);
    case TCB_FLOAT:
    case TCB_DOUBLE:
        if (!PyNumber_Check(given))
            return refuse_key(column, given);
        *key = tcb_key_real(PyFloat_AsDouble(given));
        return PyErr_Occurred() ? KEY_FAILED : KEY_READY;
    default:
        if (PyIndex_Check(given))
            return integer_key(given, key);
        return type.logical == TCB_PLAIN ? refuse_key(column, given) : time_key(column, given, key);
    }
}

static bool look_up(const tcb_index *index, PyObject *const *given, size_t parts,
                    tcb_matches *matches)
{
    *matches = (tcb_matches){0};
    tcb_index_info info = tcb_index_describe(index);
    if (parts < 1 || parts > info.column_count)
        return PyErr_Format(PyExc_TypeError, "the index has %zu column(s), and got %zu value(s)",
                            info.column_count, parts);
    tcb_key key[TCB_MAX_KEY_COLUMNS];
    for (size_t i = 0; i < parts; i++) {
        key_outcome outcome = make_key(info.columns[i], given[i], &key[i]);
        if (outcome != KEY_READY)
            return outcome == KEY_MATCHES_NOTHING;
    }
    tcb_error error;
    return tcb_index_find(index, key, parts, matches, &error) >= 0 || raise_error(&error);
}

static PyObject *first_match(const tcb_matches *matches)
{
    return matches->count ? PyLong_FromSize_t(matches->row) : Py_NewRef(Py_None);
}

static PyObject *all_matches(const tcb_matches *matches)
{
    uint32_t *rows = PyMem_Calloc(matches->count, sizeof *rows);
    if (!rows)
        return PyErr_NoMemory();
    tcb_error error;
    PyObject *list =
        matches->count && tcb_matches_read(matches, 0, matches->count, rows, &error) < 0
            ? raise_error(&error)
            : PyList_New((Py_ssize_t)matches->count);
    for (size_t i = 0; list && i < matches->count; i++) {
        PyObject *row = PyLong_FromUnsignedLong(rows[i]);
        if (!row || PyList_SetItem(list, (Py_ssize_t)i, row) < 0)
            Py_CLEAR(list);
    }
    PyMem_Free(rows);
    return list;
}

static PyObject *answer_lookup(PyObject *object, PyObject *const *key, Py_ssize_t parts,
                               PyObject *(*answer)(const tcb_matches *))
{
    const part_object *self = (part_object *)object;
    tcb_table *table = hold_table(self->owner);
    tcb_matches matches;
    PyObject *result =
        table && look_up(self->handle, key, (size_t)parts, &matches) ? answer(&matches) : NULL;
    tcb_close(table);
    return result;
}

static PyObject *index_find(PyObject *self, PyObject *const *key, Py_ssize_t parts)
{
    return answer_lookup(self, key, parts, first_match);
}

static PyObject *index_find_all(PyObject *self, PyObject *const *key, Py_ssize_t parts)
{
    return answer_lookup(self, key, parts, all_matches);
}

static PyObject *make_index(table_object *self, const tcb_table *table, PyObject *names)
{
    Py_ssize_t count = PyTuple_Size(names);
    if (count < 1 || count > TCB_MAX_KEY_COLUMNS)
        return PyErr_Format(PyExc_TypeError, "a key has 1 to %d columns", TCB_MAX_KEY_COLUMNS);
    const tcb_column *columns[TCB_MAX_KEY_COLUMNS];
    if (!find_columns(table, names, columns))
        return NULL;
    const tcb_index *index;
    tcb_error error;
    PyThreadState *thread = PyEval_SaveThread();
    tcb_status status = tcb_index_on(columns, (size_t)count, &index, &error);
    PyEval_RestoreThread(thread);
    return status < 0 ? raise_error(&error) : new_part(index_type, self, index);
}

PyObject *table_index(PyObject *self, PyObject *names)
{
    return while_held(make_index, self, names);
}

static PyMethodDef index_methods[] = {
    {"find", AS_METHOD(index_find), METH_FASTCALL,
     "find($self, /, *key)\n--\n\nThe number of the first row with this key, or None."},
    {"find_all", AS_METHOD(index_find_all), METH_FASTCALL,
     "find_all($self, /, *key)\n--\n\nThe numbers of all rows with this key."},
    {0},
};

static PyType_Slot index_slots[] = {
    {Py_tp_doc, "Finds rows by key: a value for each of its columns, or for the first few."},
    {Py_tp_dealloc, dealloc_part},
    {Py_tp_methods, index_methods},
    {0},
};

PyType_Spec index_spec = {.name = "tcbmap.Index",
                          .basicsize = sizeof(part_object),
                          .flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_DISALLOW_INSTANTIATION,
                          .slots = index_slots};
