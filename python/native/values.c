/* Stored values as Python objects, and Python objects as keys and conditions. */
#include "native.h"

static PyObject *make_plain_value(tcb_element element, const tcb_value *value)
{
    switch (element) {
    case TCB_BOOL: return PyBool_FromLong(value->boolean);
    case TCB_ENUM:
    case TCB_INT: return PyLong_FromLong(value->i32);
    case TCB_BIGINT: return PyLong_FromLongLong(value->i64);
    case TCB_FLOAT: return PyFloat_FromDouble(value->f32);
    case TCB_DOUBLE: return PyFloat_FromDouble(value->f64);
    case TCB_STRING:
        return PyUnicode_FromStringAndSize(value->string.data, (Py_ssize_t)value->string.size);
    case TCB_UUID:
        return PyObject_CallMethod(convert_module, "make_uuid", "y#", value->uuid.bytes,
                                   (Py_ssize_t)sizeof value->uuid);
    case TCB_UNKNOWN: break;
    }
    return PyErr_Format(PyExc_SystemError, "a value of an unknown type was read");
}

PyObject *make_value(const tcb_column *column, const tcb_type *type, const tcb_value *value,
                     tcb_arrow_times times)
{
    switch (type->logical) {
    case TCB_PLAIN: break;
    case TCB_UINT64: return PyLong_FromUnsignedLongLong((uint64_t)value->i64);
    case TCB_BYTES:
        return PyBytes_FromStringAndSize(value->string.data, (Py_ssize_t)value->string.size);
    case TCB_DECIMAL:
        return PyObject_CallMethod(convert_module, "make_decimal", "Li", (long long)value->i64,
                                   (int)type->scale);
    case TCB_DATETIME:
    case TCB_DATETIME_UTC:
    case TCB_TIMESPAN:
    case TCB_DATE:
        if (times == TCB_ARROW_TICKS)
            break;
        return PyObject_CallMethod(convert_module, "make_time", "siLzzi", tcb_column_name(column),
                                   (int)type->logical, (long long)value->i64, type->zone,
                                   type->origin, times == TCB_ARROW_TRUNCATE);
    }
    return make_plain_value(type->element, value);
}

/* Takes the common constants, which need no conversion. The key may point into `given`. */
static bool take_as_it_is(const tcb_type *type, PyObject *given, tcb_key *key)
{
    bool plain = type->logical == TCB_PLAIN;
    tcb_ctype as = tcb_element_ctype(type->element);
    Py_ssize_t size = 0;
    int overflow = 0;
    if (plain && (as == TCB_AS_I32 || as == TCB_AS_I64) && PyLong_CheckExact(given)) {
        *key = tcb_key_int(PyLong_AsLongLongAndOverflow(given, &overflow));
    } else if ((as == TCB_AS_F32 || as == TCB_AS_F64) && PyFloat_CheckExact(given)) {
        *key = tcb_key_real(PyFloat_AsDouble(given));
    } else if (plain && as == TCB_AS_STRING && PyUnicode_Check(given)) {
        const char *text = PyUnicode_AsUTF8AndSize(given, &size);
        *key = tcb_key_string((tcb_string){text, (size_t)size});
        return text != NULL;
    } else if (type->logical == TCB_BYTES && PyBytes_Check(given)) {
        *key = tcb_key_string((tcb_string){PyBytes_AsString(given), (size_t)PyBytes_Size(given)});
    } else {
        return false;
    }
    return !overflow;
}

/* `stored` is what tcbmap._convert.make_constant() gave for a column that reads as `as`. */
static void take_converted(tcb_ctype as, PyObject *stored, tcb_key *key)
{
    if (as == TCB_AS_UUID) {
        key->as = TCB_AS_UUID;
        memcpy(&key->value.uuid, PyBytes_AsString(stored), sizeof key->value.uuid);
    } else if (as == TCB_AS_BOOL) {
        *key = tcb_key_bool(stored == Py_True);
    } else if (PyFloat_Check(stored)) {
        *key = tcb_key_real(PyFloat_AsDouble(stored));
    } else {
        *key = tcb_key_int((int64_t)PyLong_AsUnsignedLongLongMask(stored));
    }
}

bool make_constant(const tcb_column *column, const tcb_type *type, PyObject *given, bool is_key,
                   tcb_key *key, int *remainder)
{
    *remainder = 0;
    if (take_as_it_is(type, given, key))
        return true;
    if (PyErr_Occurred())
        return false;
    tcb_type element = {.element = type->element,
                        .logical = type->logical,
                        .precision = type->precision,
                        .scale = type->scale};
    PyObject *pair =
        PyObject_CallMethod(convert_module, "make_constant", "ssiOi", tcb_column_name(column),
                            tcb_type_name(element).text, (int)type->scale, given, (int)is_key);
    PyObject *stored;
    bool made = pair && PyArg_ParseTuple(pair, "Oi", &stored, remainder);
    if (made)
        take_converted(tcb_element_ctype(type->element), stored, key);
    Py_XDECREF(pair);
    return made;
}

/* Leaves out the values that the column cannot hold, since no row equals those. */
static bool make_list(const tcb_column *column, const tcb_type *type, PyObject *values,
                      tcb_condition *condition)
{
    Py_ssize_t count = PyTuple_Size(values);
    if (count < 0)
        return false;
    tcb_key *list = PyMem_Calloc((size_t)count, sizeof *list);
    condition->list = list;
    if (!list)
        return PyErr_NoMemory();
    for (Py_ssize_t i = 0; i < count; i++) {
        int remainder;
        if (!make_constant(column, type, PyTuple_GetItem(values, i), false,
                           &list[condition->list_count], &remainder))
            return false;
        condition->list_count += !remainder;
    }
    return true;
}

static bool parse_condition(const tcb_table *table, PyObject *given, const tcb_column **column,
                            tcb_condition *condition)
{
    PyObject *name;
    PyObject *value;
    int op;
    if (!PyArg_ParseTuple(given, "OiO", &name, &op, &value))
        return false;
    *column = find_column(table, name);
    if (!*column)
        return false;
    tcb_type type = tcb_column_type(*column);
    condition->op = (tcb_operator)op;
    if (op == TCB_IN)
        return make_list(*column, &type, value, condition);
    return make_constant(*column, &type, value, false, &condition->value, &condition->remainder);
}

bool parse_where(const tcb_table *table, PyObject *conditions, parsed_where *where)
{
    size_t count = (size_t)PyTuple_Size(conditions);
    *where = (parsed_where){.columns = PyMem_Calloc(count, sizeof(const tcb_column *)),
                            .conditions = PyMem_Calloc(count, sizeof *where->conditions)};
    if (!where->columns || !where->conditions)
        return PyErr_NoMemory();
    while (where->count < count) {
        size_t i = where->count++;
        if (!parse_condition(table, PyTuple_GetItem(conditions, (Py_ssize_t)i), &where->columns[i],
                             &where->conditions[i]))
            return false;
    }
    return true;
}

void free_where(parsed_where *where)
{
    for (size_t i = 0; i < where->count; i++)
        PyMem_Free((void *)where->conditions[i].list);
    PyMem_Free(where->conditions);
    PyMem_Free((void *)where->columns);
}
