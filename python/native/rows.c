/* Row numbers, lists of them, and the parts that hold them. */
#include "native.h"

bool check_row(const table_handle *handle, int64_t given, uint64_t *row)
{
    *row = given < 0 ? handle->row_count + (uint64_t)given : (uint64_t)given;
    if (*row >= handle->row_count)
        PyErr_Format(PyExc_IndexError, "row %lld is outside the table's %llu rows",
                     (long long)given, (unsigned long long)handle->row_count);
    return *row < handle->row_count;
}

bool find_row(const table_handle *handle, PyObject *number, uint64_t *row)
{
    Py_ssize_t given = PyNumber_AsSsize_t(number, PyExc_IndexError);
    return !(given == -1 && PyErr_Occurred()) && check_row(handle, given, row);
}

size_t locate_row(const table_handle *handle, uint64_t row, size_t *part_row)
{
    size_t part = 0;
    *part_row = (size_t)row;
    if (handle->part_count > 1 &&
        tcb_dataset_locate(handle->dataset, row, &part, part_row, NULL) < 0)
        Py_UNREACHABLE();
    return part;
}

static bool parse_listed_row(const table_handle *handle, PyObject *number, uint64_t *row)
{
    *row = UINT64_MAX;
    if (PyBool_Check(number))
        return PyErr_Format(PyExc_TypeError, "rows are numbers, not a mask of booleans");
    return number == Py_None || find_row(handle, number, row);
}

/* A tuple of row numbers as bytes of uint64, where None is a miss. */
static PyObject *pack_rows(table_object *self, table_handle *handle, PyObject *numbers)
{
    (void)self;
    uint64_t row;
    Py_ssize_t count = PyTuple_Size(numbers);
    PyObject *list =
        count < 0 ? NULL : PyBytes_FromStringAndSize(NULL, count * (Py_ssize_t)sizeof row);
    char *out = list ? PyBytes_AsString(list) : NULL;
    for (Py_ssize_t i = 0; list && i < count; i++, out += sizeof row) {
        if (parse_listed_row(handle, PyTuple_GetItem(numbers, i), &row))
            memcpy(out, &row, sizeof row);
        else
            Py_CLEAR(list);
    }
    return list;
}

PyObject *table_pack_rows(PyObject *self, PyObject *numbers)
{
    return while_held(pack_rows, self, numbers);
}

/* Whether bytes of int64 fill a group and hold only rows that exist, none counted from the end. A
 * group has no comparison and a fixed length, so that it is vectorised on any processor. */
static bool are_plain_rows(const char *integers, size_t size, uint64_t row_count)
{
    enum { GROUP_SIZE = 128 };
    uint64_t row, signs = size < GROUP_SIZE ? UINT64_MAX : 0;
    for (size_t at = 0; at < size && signs <= INT64_MAX; at += GROUP_SIZE) {
        const char *group = integers + (size - at < GROUP_SIZE ? size - GROUP_SIZE : at);
        for (size_t i = 0; i < GROUP_SIZE; i += sizeof row) {
            memcpy(&row, group + i, sizeof row);
            signs |= row | (row_count - 1 - row);
        }
    }
    return signs <= INT64_MAX;
}

/* The same for bytes that hold int64. */
static PyObject *pack_integers(table_object *self, table_handle *handle, PyObject *integers)
{
    (void)self;
    char *in;
    Py_ssize_t size;
    if (PyBytes_AsStringAndSize(integers, &in, &size) < 0)
        return NULL;
    if (are_plain_rows(in, (size_t)size, handle->row_count))
        return Py_NewRef(integers);
    PyObject *list = PyBytes_FromStringAndSize(NULL, size);
    char *out = list ? PyBytes_AsString(list) : NULL;
    for (size_t at = 0; list && at + sizeof(int64_t) <= (size_t)size; at += sizeof(int64_t)) {
        int64_t given;
        uint64_t row;
        memcpy(&given, in + at, sizeof given);
        if (check_row(handle, given, &row))
            memcpy(out + at, &row, sizeof row);
        else
            Py_CLEAR(list);
    }
    return list;
}

PyObject *table_pack_integers(PyObject *self, PyObject *integers)
{
    return while_held(pack_integers, self, integers);
}

static bool append_part(const table_handle *handle, size_t part, PyObject *list)
{
    const tcb_table *table = tcb_dataset_part(handle->dataset, part);
    tcb_table_info info = tcb_table_describe(table);
    PyObject *entry =
        Py_BuildValue("yKnKK", tcb_dataset_part_path(handle->dataset, part),
                      (unsigned long long)tcb_dataset_first_row(handle->dataset, part),
                      (Py_ssize_t)tcb_row_count(table), (unsigned long long)info.file_bytes,
                      (unsigned long long)info.content_id);
    bool appended = entry && PyList_Append(list, entry) == 0;
    Py_XDECREF(entry);
    return appended;
}

static PyObject *list_allowed_parts(const table_handle *handle, const parsed_where *where)
{
    size_t *numbers = PyMem_Calloc(where->count, sizeof *numbers);
    if (!numbers)
        return PyErr_NoMemory();
    for (size_t i = 0; i < where->count; i++)
        numbers[i] = column_number(where->columns[i]);
    PyObject *list = PyList_New(0);
    for (size_t part = 0; list && part < handle->part_count; part++) {
        tcb_error error;
        tcb_status status = tcb_dataset_may_match(handle->dataset, part, numbers, where->conditions,
                                                  where->count, &error);
        if (status < 0)
            raise_error(&error);
        if (status < 0 || (status == TCB_OK && !append_part(handle, part, list)))
            Py_CLEAR(list);
    }
    PyMem_Free(numbers);
    return list;
}

/* The path, first row, rows, size and content id of each part whose bounds allow the conditions. */
static PyObject *list_parts(table_object *self, table_handle *handle, PyObject *conditions)
{
    (void)self;
    parsed_where where;
    PyObject *list =
        parse_where(handle->first, conditions, &where) ? list_allowed_parts(handle, &where) : NULL;
    free_where(&where);
    return list;
}

PyObject *table_parts(PyObject *self, PyObject *conditions)
{
    return while_held(list_parts, self, conditions);
}
