// What the Arrow IPC and Parquet adapters share.
#ifndef BENCH_ARROW_COMMON_HH
#define BENCH_ARROW_COMMON_HH

#include <arrow/api.h>
#include <arrow/compute/api.h>
#include <arrow/compute/initialize.h>
#include <arrow/io/file.h>

#include <span>

#include "stores.h"

inline void check(const arrow::Status &status)
{
    if (!status.ok())
        die("Arrow: %s", status.ToString().c_str());
}

template <typename T> T take(arrow::Result<T> result)
{
    check(result.status());
    return std::move(result).ValueUnsafe();
}

inline std::shared_ptr<arrow::Array> to_strings(const frame_column &column, size_t rows)
{
    arrow::StringBuilder builder;
    for (size_t row = 0; row < rows; row++) {
        tcb_string string = static_cast<const tcb_string *>(column.values)[row];
        check(tcb_bit(column.presence, row)
                  ? builder.Append(std::string_view(string.data, string.size))
                  : builder.AppendNull());
    }
    return take(builder.Finish());
}

inline std::shared_ptr<arrow::Array> to_array(const frame_column &column, size_t rows)
{
    kind of = column.of.type;
    if (of == STRING)
        return to_strings(column, rows);
    auto type = of == I32 ? arrow::int32() : of == I64 ? arrow::int64() : arrow::float64();
    auto values =
        arrow::Buffer::Wrap(static_cast<const uint8_t *>(column.values), rows * type->byte_width());
    auto presence =
        column.presence ? arrow::Buffer::Wrap(column.presence, (rows + 7) / 8) : nullptr;
    return arrow::MakeArray(arrow::ArrayData::Make(type, rows, {presence, values}));
}

inline std::shared_ptr<arrow::Table> to_table(const frame *table)
{
    arrow::FieldVector fields;
    arrow::ArrayVector arrays;
    for (const frame_column &column : std::span(table->columns, table->column_count)) {
        arrays.push_back(to_array(column, table->rows));
        fields.push_back(arrow::field(column.of.name, arrays.back()->type(), column.presence));
    }
    return arrow::Table::Make(arrow::schema(fields), arrays, table->rows);
}

inline std::shared_ptr<arrow::io::MemoryMappedFile> map_file(const char *path)
{
    return take(arrow::io::MemoryMappedFile::Open(path, arrow::io::FileMode::READ));
}

// Registering the kernels is done on loading, off the clock.
inline const arrow::Status kernels_registered = arrow::compute::Initialize();

inline double sum_of(const arrow::Datum &values)
{
    check(kernels_registered);
    arrow::Datum sum = take(arrow::compute::Sum(values));
    if (sum.type()->id() == arrow::Type::DOUBLE)
        return sum.scalar_as<arrow::DoubleScalar>().value;
    return static_cast<double>(sum.scalar_as<arrow::Int64Scalar>().value);
}

#endif
