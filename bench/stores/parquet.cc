// Parquet as pyarrow writes it: Snappy, dictionaries and row groups of 2^20 rows. It is read from
// a mapping, and only the row group and column that are needed.
#include <parquet/api/reader.h>
#include <parquet/arrow/reader.h>
#include <parquet/arrow/writer.h>

#include <numeric>

#include "arrow_common.hh"

namespace
{

constexpr int64_t group_rows = 1 << 20;

void write_table(const frame *table, const char *path)
{
    auto out = take(arrow::io::FileOutputStream::Open(path));
    auto properties =
        parquet::WriterProperties::Builder().compression(parquet::Compression::SNAPPY)->build();
    check(parquet::arrow::WriteTable(*to_table(table), arrow::default_memory_pool(), out,
                                     group_rows, properties));
    check(out->Close());
}

struct parquet_file {
    std::unique_ptr<parquet::ParquetFileReader> reader;
};

void *open_file(const char *path)
{
    return new parquet_file{parquet::ParquetFileReader::Open(map_file(path))};
}

void close_file(void *file)
{
    delete static_cast<parquet_file *>(file);
}

template <typename Type, typename Digest>
uint64_t read_one(parquet::ColumnReader &column, int64_t row, Digest digest)
{
    auto &typed = static_cast<parquet::TypedColumnReader<Type> &>(column);
    typename Type::c_type value{};
    int16_t level = 0;
    int64_t present = 0;
    typed.Skip(row);
    typed.ReadBatch(1, &level, nullptr, &value, &present);
    return present ? digest(value) : uint64_t{ABSENT_DIGEST};
}

uint64_t digest_bytes(parquet::ByteArray bytes)
{
    return digest_text(reinterpret_cast<const char *>(bytes.ptr), bytes.len);
}

uint64_t cell(void *file, const field *wanted, size_t row)
{
    auto group = static_cast<parquet_file *>(file)->reader->RowGroup(row / group_rows);
    auto column = group->Column(wanted->index);
    row %= group_rows;
    switch (wanted->type) {
    case I32: return read_one<parquet::Int32Type>(*column, row, digest_integer);
    case I64: return read_one<parquet::Int64Type>(*column, row, digest_integer);
    case F64: return read_one<parquet::DoubleType>(*column, row, digest_real);
    default: return read_one<parquet::ByteArrayType>(*column, row, digest_bytes);
    }
}

// In batches, which is faster and smaller than reading the whole column. It uses the file up.
double sum(void *file, const field *column)
{
    auto reader = take(parquet::arrow::FileReader::Make(
        arrow::default_memory_pool(), std::move(static_cast<parquet_file *>(file)->reader)));
    std::vector<int> groups(reader->num_row_groups());
    std::iota(groups.begin(), groups.end(), 0);
    auto batches = take(reader->GetRecordBatchReader(groups, {static_cast<int>(column->index)}));
    double total = 0;
    while (auto batch = take(batches->Next()))
        total += sum_of(batch->column(0));
    return total;
}

} // namespace

extern "C" const store stores[] = {{PARQUET, "parquet", false, write_table, open_file, close_file,
                                    cell, nullptr, nullptr, sum, nullptr, nullptr},
                                   {}};
