#include <xlsxwriter.h>

#include <algorithm>
#include <cmath>
#include <pugixml.hpp>

#include "palpate/core/error.h"
#include "palpate/io/files.h"
#include "palpate/io/table_writer.h"
#include "palpate/io/temporary_file.h"
#include "palpate/io/text_decoding.h"
#include "palpate/io/zip_archive.h"

namespace palpate::io {
namespace {

/// Valid UTF-8 of at most `bytes` bytes.
std::string fitted(const std::string& text, std::size_t bytes) {
  std::string result = decode_text(text, "UTF-8");
  if (result.size() <= bytes) return result;
  while ((result[bytes] & 0xC0) == 0x80) --bytes;
  return result.substr(0, bytes);
}

/// Excel refuses long names, some characters and repeats; such a sheet is numbered instead.
lxw_worksheet* add_sheet(lxw_workbook* book, const std::string& wanted) {
  const std::string name = fitted(wanted, LXW_SHEETNAME_MAX);
  const bool valid = !name.empty() && workbook_validate_sheet_name(book, name.c_str()) == LXW_NO_ERROR;
  return workbook_add_worksheet(book, valid ? name.c_str() : nullptr);
}

lxw_error write_cell(lxw_worksheet* sheet, std::size_t row, std::size_t column, const Cell& cell,
                     lxw_format* format) {
  if (const double* number = std::get_if<double>(&cell)) {
    return std::isfinite(*number) ? worksheet_write_number(sheet, row, column, *number, format)
                                  : LXW_NO_ERROR;
  }
  const auto& text = std::get<std::string>(cell);
  if (text.empty()) return LXW_NO_ERROR;
  return worksheet_write_string(sheet, row, column, fitted(text, 32767).c_str(), format);
}

lxw_error write_sheet(lxw_worksheet* sheet, const Table& table, lxw_format* bold) {
  if (sheet == nullptr) return LXW_ERROR_PARAMETER_VALIDATION;
  std::vector<std::size_t> widths;
  for (std::size_t column = 0; column < table.headings.size(); ++column) {
    if (const lxw_error error = write_cell(sheet, 0, column, table.headings[column], bold)) return error;
    widths.push_back(table.headings[column].size());
  }
  for (std::size_t row = 0; row < table.rows.size(); ++row) {
    for (std::size_t column = 0; column < table.rows[row].size(); ++column) {
      const Cell& cell = table.rows[row][column];
      if (const lxw_error error = write_cell(sheet, row + 1, column, cell, nullptr)) return error;
      const auto* text = std::get_if<std::string>(&cell);
      if (text != nullptr && column < widths.size()) widths[column] = std::max(widths[column], text->size());
    }
  }
  for (std::size_t column = 0; column < widths.size(); ++column) {
    worksheet_set_column(sheet, column, column, std::clamp<std::size_t>(widths[column] + 2, 11, 50), nullptr);
  }
  worksheet_freeze_panes(sheet, 1, 0);
  return LXW_NO_ERROR;
}

/// libxlsxwriter packs temporary files without asking whether they were written to the end.
bool is_whole(std::string_view workbook) try {
  ZipArchive archive(workbook, SIZE_MAX);
  return std::ranges::all_of(archive.names(), [&](const std::string& name) {
    std::string part = archive.read(name);
    return static_cast<bool>(
        pugi::xml_document().load_buffer_inplace(part.data(), part.size(), pugi::parse_minimal));
  });
} catch (const InputError&) {
  return false;
}

}  // namespace

std::string xlsx_bytes(std::span<const Table> tables) {
  const TemporaryFile file;
  std::string scratch = Path(file.name).parent_path();
  lxw_workbook_options options{.tmpdir = scratch.data()};
  lxw_workbook* book = workbook_new_opt(file.name.c_str(), &options);
  if (book == nullptr) throw std::bad_alloc();
  // A fixed date, the start of 2000, so that the same results give the same bytes.
  lxw_doc_properties properties{.created = 946684800};
  workbook_set_properties(book, &properties);
  lxw_format* bold = workbook_add_format(book);
  format_set_bold(bold);
  lxw_error error = LXW_NO_ERROR;
  for (const Table& table : tables) {
    if (error == LXW_NO_ERROR) error = write_sheet(add_sheet(book, table.name), table, bold);
  }
  const lxw_error closing = workbook_close(book);
  if (error != LXW_NO_ERROR) throw InputError("the workbook cannot be written: {}", lxw_strerror(error));
  std::string bytes = read_bytes(file.name);
  if (closing != LXW_NO_ERROR || !is_whole(bytes))
    throw InputError("{}: cannot be written; set TMPDIR to a folder with room", file.name);
  return bytes;
}

}  // namespace palpate::io
