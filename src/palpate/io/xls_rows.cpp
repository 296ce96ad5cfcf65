#include <freexl.h>

#include "palpate/core/error.h"
#include "palpate/core/text.h"
#include "palpate/io/files.h"
#include "palpate/io/foreign_reader.h"
#include "palpate/io/rows.h"
#include "palpate/io/temporary_file.h"

namespace palpate::io {
namespace {

void check(int status) {
  if (status == FREEXL_OK) return;
  throw InputError(
      "this is not a readable xls workbook: it is cut short, damaged, protected by a password or in another "
      "format (FreeXL error {}); save or export it again as xlsx or CSV",
      status);
}

class XlsRows final : public RowSource {
 public:
  explicit XlsRows(std::string_view bytes) {
    const TemporaryFile file;
    write_bytes(file.name, bytes, false);
    const void* handle = nullptr;
    const int status = freexl_open(file.name.c_str(), &handle);
    book_.reset(handle);
    check(status);
    unsigned protection = 0;
    check(freexl_get_info(handle, FREEXL_BIFF_PASSWORD, &protection));
    if (protection == FREEXL_BIFF_OBFUSCATED)
      throw InputError("the workbook has a password; save it without");
  }

  std::vector<std::string> sheet_names() const override {
    unsigned count = 0;
    check(freexl_get_info(book_.get(), FREEXL_BIFF_SHEET_COUNT, &count));
    std::vector<std::string> names;
    for (unsigned i = 0; i < count; ++i) {
      const char* name = nullptr;
      check(freexl_get_worksheet_name(book_.get(), i, &name));
      names.emplace_back(name != nullptr ? name : std::to_string(i + 1));
    }
    return names;
  }

  void visit(std::size_t sheet, const RowVisitor& visitor) override {
    unsigned rows = 0;
    unsigned short columns = 0;
    check(freexl_select_active_worksheet(book_.get(), sheet));
    check(freexl_worksheet_dimensions(book_.get(), &rows, &columns));
    std::vector<std::string> numbers(columns);
    std::vector<Field> fields(columns);
    for (unsigned row = 0; row < rows && columns > 0; ++row) {
      for (unsigned short column = 0; column < columns; ++column) {
        FreeXL_CellValue cell{};
        check(freexl_get_cell_value(book_.get(), row, column, &cell));
        fields[column] = field_of(cell, numbers[column]);
      }
      visitor({row + 1, fields});
    }
  }

 private:
  static Field field_of(const FreeXL_CellValue& cell, std::string& storage) {
    if (cell.type == FREEXL_CELL_NULL) return {};
    if (cell.type != FREEXL_CELL_INT && cell.type != FREEXL_CELL_DOUBLE) {
      return {cell.value.text_value != nullptr ? trimmed(cell.value.text_value) : ""};
    }
    storage =
        fmt::format("{}", cell.type == FREEXL_CELL_INT ? cell.value.int_value : cell.value.double_value);
    return {storage, Field::Kind::stored_or_percentage};
  }

  ForeignReader foreign_;
  std::unique_ptr<const void, decltype(&freexl_close)> book_{nullptr, freexl_close};
};

}  // namespace

std::unique_ptr<RowSource> open_xls(std::string_view bytes) { return std::make_unique<XlsRows>(bytes); }

}  // namespace palpate::io
