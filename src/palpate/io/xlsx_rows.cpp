// ECMA-376 workbooks: the values of cells, as last calculated.
#include <algorithm>
#include <charconv>
#include <map>
#include <pugixml.hpp>
#include <set>

#include "palpate/core/error.h"
#include "palpate/core/text.h"
#include "palpate/io/expansion.h"
#include "palpate/io/files.h"
#include "palpate/io/rows.h"
#include "palpate/io/zip_archive.h"

namespace palpate::io {
namespace {

constexpr std::size_t most_unpacked_bytes = std::size_t{1} << 30;

std::string_view local_name(std::string_view name) { return name.substr(name.find(':') + 1); }

pugi::xml_node child(pugi::xml_node parent, std::string_view name) {
  return parent.find_child([&](pugi::xml_node node) { return local_name(node.name()) == name; });
}

/// A member of the archive, parsed in place.
struct Part {
  std::string bytes;
  pugi::xml_document document;

  Part(ZipArchive& archive, const std::string& name) : bytes(archive.read(name)) {
    const auto flags = pugi::parse_default | pugi::parse_ws_pcdata_single | pugi::parse_embed_pcdata;
    if (const auto result = document.load_buffer_inplace(bytes.data(), bytes.size(), flags); !result) {
      throw InputError("the workbook is damaged ({}: {}); save it again", name, result.description());
    }
  }
  pugi::xml_node root() const { return document.document_element(); }
};

/// Plain or formatted text, without its phonetic guides.
std::string text_of(pugi::xml_node item) {
  std::string text = child(item, "t").text().get();
  for (const pugi::xml_node run : item) {
    if (local_name(run.name()) == "r") text += child(run, "t").text().get();
  }
  for (std::size_t at = 0; (at = text.find("_x000D_", at)) != std::string::npos;) text.erase(at, 7);
  return std::string(trimmed(text));
}

/// Whether a number format multiplies by 100: a percent sign that is neither quoted nor escaped.
bool shows_percent(std::string_view code) {
  bool quoted = false;
  for (std::size_t i = 0; i < code.size(); ++i) {
    if (code[i] == '"') quoted = !quoted;
    if (!quoted && code[i] == '%') return true;
    if (!quoted && (code[i] == '\\' || code[i] == '_')) ++i;
  }
  return false;
}

struct Address {
  std::size_t column = 0;
  std::size_t row = 0;
};

/// "B7" is column 1, row 7.
Address address_of(std::string_view reference) {
  Address address;
  std::size_t i = 0;
  for (; i < reference.size() && i < 4 && reference[i] >= 'A' && reference[i] <= 'Z'; ++i) {
    address.column = 26 * address.column + (reference[i] - 'A' + 1);
  }
  if (--address.column >= most_columns)
    throw InputError("the workbook is damaged: {} is no cell", excerpt(reference));
  std::from_chars(reference.data() + i, reference.data() + reference.size(), address.row);
  return address;
}

/// Gives a cell that is merged down a column, such as a donor beside their specimens, to each of its rows.
class MergedCells {
 public:
  explicit MergedCells(pugi::xml_node ranges) {
    for (const pugi::xml_node range : ranges) {
      const std::string_view reference = range.attribute("ref").value();
      const Address first = address_of(reference),
                    last = address_of(reference.substr(reference.find(':') + 1));
      if (last.row > first.row) starts_.emplace(first.row, Address{first.column, last.row});
    }
  }

  void fill(std::size_t row, std::vector<Field>& fields) {
    std::erase_if(open_, [&](const auto& entry) { return entry.second.last_row < row; });
    for (const auto& [column, cell] : open_) {
      if (fields.size() <= column) fields.resize(column + 1);
      fields[column] = {cell.text, cell.kind};
    }
    for (auto [start, end] = starts_.equal_range(row); start != end; ++start) {
      const auto [column, last_row] = start->second;
      if (column < fields.size() && !open_.contains(column)) {
        open_[column] = {std::string(fields[column].text), fields[column].kind, last_row};
      }
    }
  }

 private:
  struct Open {
    std::string text;
    Field::Kind kind;
    std::size_t last_row;
  };
  std::multimap<std::size_t, Address> starts_;
  std::map<std::size_t, Open> open_;
};

class XlsxRows final : public RowSource {
 public:
  explicit XlsxRows(std::string_view bytes) : archive_(bytes, most_unpacked_bytes), file_size_(bytes.size()) {
    if (std::ranges::find(archive_.names(), "xl/workbook.xml") == archive_.names().end()) {
      throw InputError(
          "this is a zip archive but no xlsx workbook; export the raw data as CSV, text or xlsx");
    }
    std::map<std::string, std::string> sheet_parts;
    const Part relations(archive_, "xl/_rels/workbook.xml.rels");
    for (const pugi::xml_node relation : relations.root()) {
      const std::string_view type = relation.attribute("Type").value();
      const std::string part =
          (Path("/xl") / relation.attribute("Target").value()).lexically_normal().relative_path().string();
      if (type.ends_with("/worksheet")) sheet_parts[relation.attribute("Id").value()] = part;
      if (type.ends_with("/sharedStrings")) read_strings(Part(archive_, part));
      if (type.ends_with("/styles")) read_styles(Part(archive_, part));
    }
    const Part workbook(archive_, "xl/workbook.xml");
    for (const pugi::xml_node sheet : child(workbook.root(), "sheets")) {
      const auto id =
          sheet.find_attribute([](pugi::xml_attribute a) { return local_name(a.name()) == "id"; });
      if (const auto part = sheet_parts.find(id.value()); part != sheet_parts.end()) {
        names_.emplace_back(sheet.attribute("name").value());
        parts_.push_back(part->second);
      }
    }
  }

  std::vector<std::string> sheet_names() const override { return names_; }

  void visit(std::size_t sheet, const RowVisitor& visitor) override {
    const Part part(archive_, parts_.at(sheet));
    MergedCells merged(child(part.root(), "mergeCells"));
    std::vector<Field> fields;
    std::size_t line = 0;
    for (const pugi::xml_node row : child(part.root(), "sheetData")) {
      line = row.attribute("r").as_ullong(line + 1);
      fields.clear();
      inline_strings_.clear();
      std::size_t next = 0;
      for (const pugi::xml_node cell : row) {
        const pugi::xml_attribute reference = cell.attribute("r");
        const std::size_t column = reference.empty() ? next : address_of(reference.value()).column;
        next = column + 1;
        const Field field = field_of(cell);
        if (field.text.empty() || column >= most_columns) continue;
        if (fields.size() <= column) fields.resize(column + 1);
        fields[column] = field;
      }
      merged.fill(line, fields);
      // Shared text, merged cells and gaps all take more room here than in the file.
      for (const Field& field : fields) spread_size_ += 1 + field.text.size();
      check_expansion(file_size_, spread_size_);
      visitor({line, fields});
    }
  }

 private:
  void read_strings(const Part& part) {
    for (const pugi::xml_node item : part.root()) strings_.push_back(text_of(item));
  }

  void read_styles(const Part& part) {
    std::set<int> formats{9, 10};
    for (const pugi::xml_node format : child(part.root(), "numFmts")) {
      if (shows_percent(format.attribute("formatCode").value()))
        formats.insert(format.attribute("numFmtId").as_int());
    }
    for (const pugi::xml_node style : child(part.root(), "cellXfs")) {
      percent_styles_.push_back(formats.contains(style.attribute("numFmtId").as_int()));
    }
  }

  Field field_of(pugi::xml_node cell) {
    const std::string_view type = cell.attribute("t").value();
    if (type == "inlineStr") return {*inline_strings_.insert(text_of(child(cell, "is"))).first};
    const pugi::xml_text value = child(cell, "v").text();
    const std::string_view text = trimmed(value.get());
    if (text.empty()) return {type != "str" && !child(cell, "f").empty() ? "an uncalculated formula" : ""};
    if (type == "s") {
      if (value.as_ullong() >= strings_.size())
        throw InputError("the workbook is damaged: a cell's text is missing");
      return {strings_[value.as_ullong()]};
    }
    if (type == "b") return {value.as_bool() ? "TRUE" : "FALSE"};
    if (!type.empty() && type != "n") return {text};
    const std::size_t style = cell.attribute("s").as_uint();
    const bool percent = style < percent_styles_.size() && percent_styles_[style];
    return {text, percent ? Field::Kind::percentage : Field::Kind::stored};
  }

  ZipArchive archive_;
  std::size_t file_size_, spread_size_ = 0;
  std::vector<std::string> names_, parts_, strings_;
  std::set<std::string> inline_strings_;
  std::vector<bool> percent_styles_;
};

}  // namespace

std::unique_ptr<RowSource> open_xlsx(std::string_view bytes) { return std::make_unique<XlsxRows>(bytes); }

}  // namespace palpate::io
