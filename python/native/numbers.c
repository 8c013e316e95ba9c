/* A column of numbers as one block of memory, for numpy. */
#include "native.h"

/* numpy's name for a C type, or NULL if numpy should get the cells as objects. */
static const char *numpy_type(tcb_type type)
{
    static const char *const names[] = {
        [TCB_AS_BOOL] = "|b1", [TCB_AS_I32] = "<i4",   [TCB_AS_I64] = "<i8", [TCB_AS_F32] = "<f4",
        [TCB_AS_F64] = "<f8",  [TCB_AS_STRING] = NULL, [TCB_AS_UUID] = NULL};
    if (type.element == TCB_UNKNOWN || (type.array && !type.fixed_length))
        return NULL;
    if (type.logical != TCB_PLAIN)
        return type.logical == TCB_UINT64 ? "<u8" : NULL;
    return names[tcb_element_ctype(type.element)];
}

/* The numbers of one part: a scalar column, or the elements of fixed arrays. */
typedef struct part_numbers {
    const tcb_column *values;
    size_t count;
} part_numbers;

static part_numbers numbers_of(const tcb_column *column)
{
    tcb_type type = tcb_column_type(column);
    size_t rows = tcb_row_count(tcb_column_table(column));
    return type.array ? (part_numbers){tcb_column_elements(column), rows * type.fixed_length}
                      : (part_numbers){column, rows};
}

/* TCB_ABSENT if any item is. */
static tcb_status require_present(const tcb_column *column, size_t count, tcb_error *error)
{
    size_t present;
    tcb_status status = tcb_count_present(column, 0, count, &present, error);
    return status == TCB_OK && present < count ? TCB_ABSENT : status;
}

static tcb_status count_numbers(const table_handle *handle, const tcb_column *first,
                                uint64_t *total, tcb_error *error)
{
    tcb_status status = TCB_OK;
    for (size_t part = 0; status == TCB_OK && part < handle->part_count; part++) {
        const tcb_column *column = column_in_part(handle, part, first);
        part_numbers numbers = numbers_of(column);
        *total += numbers.count;
        status = require_present(column, tcb_row_count(tcb_column_table(column)), error);
        if (status == TCB_OK && numbers.values != column)
            status = require_present(numbers.values, numbers.count, error);
    }
    return status;
}

static PyObject *copy_numbers(const table_handle *handle, const tcb_column *first, tcb_ctype as,
                              uint64_t total)
{
    size_t size = tcb_ctype_size(as);
    if (total > PY_SSIZE_T_MAX / size)
        return PyErr_NoMemory();
    PyObject *copy = PyByteArray_FromStringAndSize(NULL, (Py_ssize_t)(total * size));
    if (!copy)
        return NULL;
    char *out = PyByteArray_AsString(copy);
    tcb_status status = TCB_OK;
    tcb_error error;
    PyThreadState *thread = PyEval_SaveThread();
    for (size_t part = 0; status == TCB_OK && part < handle->part_count; part++) {
        part_numbers numbers = numbers_of(column_in_part(handle, part, first));
        status = tcb_read(numbers.values, as, 0, numbers.count, out, NULL, &error);
        out += numbers.count * size;
    }
    PyEval_RestoreThread(thread);
    if (status == TCB_OK)
        return copy;
    Py_DECREF(copy);
    return raise_error(&error);
}

/* A stored bool may be any byte, so those are never lent. */
static tcb_status lend_numbers(const table_handle *handle, const tcb_column *column, tcb_ctype as,
                               const uint8_t **bytes, tcb_error *error)
{
    part_numbers numbers = numbers_of(column);
    if (handle->part_count > 1 || !numbers.count || as == TCB_AS_BOOL ||
        !tcb_is_protected(handle->first))
        return TCB_ABSENT;
    tcb_status status = tcb_borrow_values(numbers.values, 0, numbers.count, bytes, error);
    return status == TCB_OK && (uintptr_t)*bytes % tcb_ctype_size(as) ? TCB_ABSENT : status;
}

PyObject *read_numbers(table_object *owner, table_handle *handle, const tcb_column *column)
{
    tcb_type type = tcb_column_type(column);
    const char *name = numpy_type(type);
    if (!name)
        return Py_NewRef(Py_None);
    tcb_ctype as = tcb_element_ctype(type.element);
    uint64_t total = 0;
    const uint8_t *bytes = NULL;
    tcb_error error;
    PyThreadState *thread = PyEval_SaveThread();
    tcb_status present = count_numbers(handle, column, &total, &error);
    tcb_status lent =
        present == TCB_OK ? lend_numbers(handle, column, as, &bytes, &error) : present;
    PyEval_RestoreThread(thread);
    if (lent < 0)
        return raise_error(&error);
    if (present == TCB_ABSENT)
        return Py_NewRef(Py_None);
    if (lent == TCB_ABSENT)
        return Py_BuildValue("sINO", name, type.fixed_length,
                             copy_numbers(handle, column, as, total), Py_None);
    return Py_BuildValue("sINN", name, type.fixed_length, PyLong_FromVoidPtr((void *)bytes),
                         share_table(owner, handle, NULL));
}
