#include <zlib.h>

#include <algorithm>
#include <charconv>
#include <pugixml.hpp>
#include <set>

#include "palpate/core/error.h"
#include "palpate/io/base64.h"
#include "palpate/io/expansion.h"
#include "palpate/io/mesh_file.h"
#include "palpate/io/number_type.h"

namespace palpate::io {
namespace {

using fem::CellType;

constexpr std::string_view spaces = " \t\r\n";
/// Deflate packs no better than this.
constexpr double best_packing = 1040;

[[noreturn]] void refuse_as_cut() { throw InputError("is cut short or damaged; save the mesh again"); }

std::vector<double> parse_numbers(std::string_view text, std::size_t count) {
  std::vector<double> numbers;
  while (numbers.size() < count) {
    text.remove_prefix(std::min(text.find_first_not_of(spaces), text.size()));
    const auto [end, error] = std::from_chars(text.begin(), text.end(), numbers.emplace_back());
    if (error != std::errc()) refuse_as_cut();
    text.remove_prefix(end - text.begin());
  }
  return numbers;
}

/// The arrays of a file, in whichever way each is stored.
class Arrays {
 public:
  explicit Arrays(std::string_view bytes) : file_size_(bytes.size()) {
    // Raw appended bytes are not XML, so the parser gets only what comes before them.
    std::string xml(bytes.substr(0, bytes.find("<AppendedData")));
    if (xml.size() < bytes.size()) {
      const std::size_t mark = bytes.find('_', xml.size());
      if (mark == std::string_view::npos) refuse_as_cut();
      appended_ = bytes.substr(mark + 1, bytes.rfind("</AppendedData") - mark - 1);
      xml.append(bytes.substr(xml.size(), mark - xml.size())).append("</AppendedData></VTKFile>");
    }
    if (const pugi::xml_parse_result result = document_.load_buffer(xml.data(), xml.size()); !result)
      throw InputError("is not a whole VTU file: {} at byte {}", result.description(), result.offset);
    file_ = document_.child("VTKFile");
    big_endian_ = attribute(file_, "byte_order") == "BigEndian";
    const std::string_view compressor = attribute(file_, "compressor");
    if (!compressor.empty() && compressor != "vtkZLibDataCompressor")
      throw InputError("is packed by {}; save it with zlib or without compression", compressor);
  }

  pugi::xml_node file() const { return file_; }

  std::vector<double> read(pugi::xml_node array, std::size_t count) const {
    if (!array) refuse_as_cut();
    const std::string_view format = attribute(array, "format");
    if (format == "ascii") return parse_numbers(array.text().get(), count);
    const NumberType type = number_type(attribute(array, "type"));
    const std::string bytes =
        unpack(format == "appended" ? appended(array) : decode_base64(array.text().get()), count * type.size);
    return decode_numbers(bytes, count, type);
  }

 private:
  static std::string_view attribute(pugi::xml_node node, const char* name) {
    return node.attribute(name).value();
  }

  NumberType number_type(std::string_view name) const {
    for (const auto& [prefix, kind] : {std::pair("Float", 'f'), {"Int", 'i'}, {"UInt", 'u'}}) {
      for (std::size_t size = kind == 'f' ? 4 : 1; size <= 8; size *= 2) {
        if (name == fmt::format("{}{}", prefix, 8 * size)) return {kind, size, big_endian_};
      }
    }
    throw InputError("has an array of the unknown type '{}'", name);
  }

  std::string appended(pugi::xml_node array) const {
    const std::size_t offset = array.attribute("offset").as_ullong();
    if (offset > appended_.size()) refuse_as_cut();
    const std::string_view rest = appended_.substr(offset);
    return attribute(file_.child("AppendedData"), "encoding") == "raw" ? std::string(rest)
                                                                       : decode_base64(rest);
  }

  /// The first `size` bytes of what follows a header: their number, or else the number of packed blocks,
  /// the size of each, that of the last, and each one's packed size.
  std::string unpack(std::string_view stored, std::size_t size) const {
    const NumberType word = number_type(file_.attribute("header_type").as_string("UInt32"));
    if (word.kind != 'u') refuse_as_cut();
    const auto take = [&](double count) {
      if (count > static_cast<double>(stored.size())) refuse_as_cut();
      const std::string_view taken = stored.substr(0, static_cast<std::size_t>(count));
      stored.remove_prefix(taken.size());
      return taken;
    };
    const auto take_words = [&](double count) {
      const std::string_view words = take(count * static_cast<double>(word.size));
      return decode_numbers(words, words.size() / word.size, word);
    };
    const double first = take_words(1)[0];
    if (attribute(file_, "compressor").empty()) {
      if (first < static_cast<double>(size)) refuse_as_cut();
      return std::string(take(static_cast<double>(size)));
    }
    check_expansion(file_size_, size);
    const std::vector<double> header = take_words(first + 2);
    std::string bytes;
    for (std::size_t block = 2; block < header.size() && bytes.size() < size; ++block) {
      const std::string_view packed = take(header[block]);
      auto length = static_cast<uLongf>(std::min(header[0], best_packing * header[block]));
      const std::size_t start = bytes.size();
      check_expansion(file_size_, start + length);
      bytes.resize(start + length);
      if (uncompress(reinterpret_cast<Bytef*>(&bytes[start]), &length,
                     reinterpret_cast<const Bytef*>(packed.data()), packed.size()) != Z_OK)
        refuse_as_cut();
      bytes.resize(start + length);
    }
    if (bytes.size() < size) refuse_as_cut();
    return bytes;
  }

  std::size_t file_size_;
  pugi::xml_document document_;
  pugi::xml_node file_;
  std::string_view appended_;
  bool big_endian_ = false;
};

void add_cell(double code, std::span<const double> nodes, MeshContents& contents) {
  static const std::set<double> points_and_lines = {0, 1, 2, 3, 4, 21, 35, 68};
  static const std::map<double, CellType> types = {
      {5, CellType::triangle},      {22, CellType::triangle},      {8, CellType::quadrilateral},
      {9, CellType::quadrilateral}, {23, CellType::quadrilateral}, {28, CellType::quadrilateral},
      {10, CellType::tetrahedron},  {24, CellType::tetrahedron},   {11, CellType::hexahedron},
      {12, CellType::hexahedron},   {25, CellType::hexahedron},    {29, CellType::hexahedron}};
  if (!(code >= 0)) refuse_as_cut();
  if (points_and_lines.contains(code)) return;
  const auto type = types.find(code);
  if (type == types.end()) {
    throw InputError(
        "has cells of VTK type {:g}; mesh the body with triangles, quadrilaterals, tetrahedra or hexahedra",
        code);
  }
  if (std::ssize(nodes) < fem::nodes_of(type->second)) refuse_as_cut();
  // Pixels and voxels list their corners row by row.
  const bool by_rows = code == 8 || code == 11;
  for (int corner = 0; corner < fem::nodes_of(type->second); ++corner) {
    const double node = nodes[by_rows && corner % 4 >= 2 ? corner ^ 1 : corner];
    if (!(node >= 0 && node <= most_mesh_entries)) refuse_as_cut();
    contents.cells[type->second].push_back(static_cast<int>(node));
  }
}

}  // namespace

MeshContents read_vtu(std::string_view bytes) {
  const Arrays arrays(bytes);
  const pugi::xml_node piece = arrays.file().child("UnstructuredGrid").child("Piece");
  if (!piece) throw InputError("holds no unstructured grid; save the mesh as one");
  if (piece.next_sibling("Piece")) throw InputError("has several pieces; merge them into one grid");
  const std::size_t nodes = piece.attribute("NumberOfPoints").as_ullong();
  const std::size_t cells = piece.attribute("NumberOfCells").as_ullong();
  if (std::max(nodes, cells) > most_mesh_entries)
    throw InputError("has more than {} nodes or cells", most_mesh_entries);

  MeshContents contents;
  if (nodes == 0 || cells == 0) return contents;
  const pugi::xml_node points = piece.child("Points").child("DataArray");
  const std::size_t axes = std::clamp(points.attribute("NumberOfComponents").as_int(3), 2, 3);
  const std::vector<double> coordinates = arrays.read(points, axes * nodes);
  contents.nodes.resize(nodes);
  for (std::size_t i = 0; i < coordinates.size(); ++i) contents.nodes[i / axes][i % axes] = coordinates[i];

  const auto read = [&](const char* name, std::size_t count) {
    return arrays.read(piece.child("Cells").find_child_by_attribute("Name", name), count);
  };
  const std::vector<double> types = read("types", cells);
  const std::vector<double> ends = read("offsets", cells);
  if (!(ends.back() >= 0 && ends.back() <= 64 * static_cast<double>(cells))) refuse_as_cut();
  const std::vector<double> connectivity = read("connectivity", static_cast<std::size_t>(ends.back()));
  std::size_t start = 0;
  for (std::size_t cell = 0; cell < cells; ++cell) {
    if (!(ends[cell] >= static_cast<double>(start) && ends[cell] <= ends.back())) refuse_as_cut();
    const auto end = static_cast<std::size_t>(ends[cell]);
    add_cell(types[cell], std::span(connectivity).subspan(start, end - start), contents);
    start = end;
  }
  return contents;
}

}  // namespace palpate::io
