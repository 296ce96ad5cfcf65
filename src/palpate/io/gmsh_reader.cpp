#include <algorithm>
#include <charconv>
#include <cstdint>
#include <cstring>
#include <optional>
#include <set>
#include <unordered_map>

#include "palpate/core/error.h"
#include "palpate/io/mesh_file.h"
#include "palpate/io/rows.h"

namespace palpate::io {
namespace {

using fem::CellType;

constexpr std::string_view spaces = " \t\r\n";

struct ElementType {
  int nodes;
  /// None for a point or a line.
  std::optional<CellType> cell;
};

/// Every order lists its corners first, as VTK does.
const std::map<std::uint64_t, ElementType>& element_types() {
  using enum CellType;
  static const std::map<std::uint64_t, ElementType> types = {{15, {1, {}}},
                                                             {1, {2, {}}},
                                                             {8, {3, {}}},
                                                             {26, {4, {}}},
                                                             {2, {3, triangle}},
                                                             {9, {6, triangle}},
                                                             {20, {9, triangle}},
                                                             {21, {10, triangle}},
                                                             {3, {4, quadrilateral}},
                                                             {16, {8, quadrilateral}},
                                                             {10, {9, quadrilateral}},
                                                             {36, {16, quadrilateral}},
                                                             {4, {4, tetrahedron}},
                                                             {11, {10, tetrahedron}},
                                                             {29, {20, tetrahedron}},
                                                             {5, {8, hexahedron}},
                                                             {17, {20, hexahedron}},
                                                             {12, {27, hexahedron}},
                                                             {92, {64, hexahedron}}};
  return types;
}

/// The words and numbers of a file, in order.
class Cursor {
 public:
  explicit Cursor(std::string_view bytes) : whole_(bytes), rest_(bytes) {}

  /// Empty at the end of the file.
  std::string_view word() {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(spaces), rest_.size()));
    return take(std::ranges::find_if(rest_, [](unsigned char letter) { return letter <= ' '; }) -
                rest_.begin());
  }

  void skip_past(std::string_view mark) {
    const std::size_t found = rest_.find(mark);
    if (found == std::string_view::npos) refuse_as_cut();
    take(found + mark.size());
  }

  /// A binary file has the integer 1 here, in its own byte order.
  void start_binary() {
    binary_ = true;
    skip_past("\n");
    swapped_ = number<std::uint32_t>() != 1;
  }

  template <class Number>
  Number written() {
    const std::string_view text = word();
    if (text.empty()) refuse_as_cut();
    Number value{};
    const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
    if (error != std::errc() || end != text.end())
      throw InputError("{}: {} is not the number that belongs there; save the mesh again", place(),
                       excerpt(text));
    return value;
  }

  template <class Number>
  Number number() {
    if (!binary_) return written<Number>();
    std::array<char, sizeof(Number)> bytes{};
    std::ranges::copy(take(bytes.size()), bytes.begin());
    if (swapped_) std::ranges::reverse(bytes);
    Number value{};
    std::memcpy(&value, bytes.data(), sizeof value);
    return value;
  }

  bool binary() const { return binary_; }

  std::string place() const {
    const std::string_view read = whole_.substr(0, whole_.size() - rest_.size());
    return binary_ ? fmt::format("byte {}", read.size()) : io::place("", std::ranges::count(read, '\n') + 1);
  }

 private:
  [[noreturn]] static void refuse_as_cut() { throw InputError("is cut short; save or copy the mesh again"); }

  std::string_view take(std::size_t count) {
    if (count > rest_.size()) refuse_as_cut();
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(count);
    return taken;
  }

  std::string_view whole_;
  std::string_view rest_;
  bool binary_ = false;
  bool swapped_ = false;
};

class Reader {
 public:
  explicit Reader(std::string_view bytes) : cursor_(bytes) {}

  MeshContents read() && {
    read_format();
    for (std::string_view name = cursor_.word(); !name.empty(); name = cursor_.word()) {
      if (!name.starts_with('$')) continue;
      if (name == "$ParametricNodes")
        throw InputError("has parametric nodes; save it as version 4.1, or with Mesh.SaveParametric = 0");
      const std::string end = fmt::format("$End{}", name.substr(1));
      if (name != "$Nodes" && name != "$Elements") {
        cursor_.skip_past(end);
        continue;
      }
      if (name == "$Nodes") in_blocks_ ? read_node_blocks() : read_node_list();
      if (name == "$Elements") in_blocks_ ? read_element_blocks() : read_element_list();
      if (cursor_.word() != end)
        throw InputError("{}: {} does not end where its counts say; save the mesh again", cursor_.place(),
                         name);
    }
    return std::move(contents_);
  }

 private:
  void read_format() {
    cursor_.skip_past("$MeshFormat");
    const auto version = cursor_.written<double>();
    in_blocks_ = version == 4.1;
    if (!in_blocks_ && !(version >= 2 && version < 3))
      throw InputError("is in version {} of Gmsh's format; save it as version 4.1 or 2.2", version);
    const bool binary = cursor_.written<int>() != 0;
    // The size of a tag in 4.1, and of a coordinate in 2.2.
    const int size = cursor_.written<int>();
    if (binary && size != 8 && !(in_blocks_ && size == 4))
      throw InputError("has binary numbers of {} bytes; save it as ASCII", size);
    long_tags_ = in_blocks_ && size == 8;
    if (binary) cursor_.start_binary();
    cursor_.skip_past("$EndMeshFormat");
  }

  std::uint64_t tag() {
    return long_tags_ ? cursor_.number<std::uint64_t>() : cursor_.number<std::uint32_t>();
  }

  static std::size_t limited(std::uint64_t count) {
    if (count > most_mesh_entries) throw InputError("has more than {} nodes or cells", most_mesh_entries);
    return count;
  }

  /// The entries of a section of 2.2, or the blocks of one of 4.1.
  std::size_t section_count() {
    const std::size_t count = in_blocks_ ? 0 : limited(cursor_.written<std::uint64_t>());
    cursor_.skip_past("\n");
    if (!in_blocks_) return count;
    const std::size_t blocks = limited(tag());
    limited(tag());
    tag();  // The lowest and highest tags.
    tag();
    return blocks;
  }

  void name_node() {
    const std::uint64_t name = tag();
    if (!positions_.emplace(name, static_cast<int>(limited(positions_.size()))).second)
      throw InputError("{}: node {} is defined twice", cursor_.place(), name);
  }

  void place_node() {
    for (double& coordinate : contents_.nodes.emplace_back()) coordinate = cursor_.number<double>();
  }

  void read_node_list() {
    for (std::size_t left = section_count(); left > 0; --left) {
      name_node();
      place_node();
    }
  }

  void read_node_blocks() {
    for (std::size_t blocks = section_count(); blocks > 0; --blocks) {
      const int dimension = cursor_.number<int>();
      cursor_.number<int>();  // The entity.
      const int parameters = cursor_.number<int>() != 0 ? dimension : 0;
      const std::size_t count = limited(tag());
      for (std::size_t node = 0; node < count; ++node) name_node();
      for (std::size_t node = 0; node < count; ++node) {
        place_node();
        for (int parameter = 0; parameter < parameters; ++parameter) cursor_.number<double>();
      }
    }
  }

  ElementType element_type() {
    const auto code = cursor_.number<std::uint32_t>();
    if (const auto found = element_types().find(code); found != element_types().end()) return found->second;
    throw InputError(
        "{}: has elements of Gmsh type {}; mesh the body with triangles, quadrilaterals, tetrahedra or "
        "hexahedra, of order 3 at most",
        cursor_.place(), code);
  }

  void read_element_nodes(const ElementType& type) {
    std::array<int, 8> corners{};
    const int count = type.cell ? fem::nodes_of(*type.cell) : 0;
    for (int node = 0; node < type.nodes; ++node) {
      const std::uint64_t name = tag();
      if (node >= count) continue;
      const auto found = positions_.find(name);
      if (found == positions_.end())
        throw InputError("{}: an element names node {}, which is not in $Nodes", cursor_.place(), name);
      corners[node] = found->second;
    }
    // Version 2.2 repeats an element for each physical group that holds it.
    if (!type.cell || (!in_blocks_ && !seen_.insert(corners).second)) return;
    std::vector<int>& cells = contents_.cells[*type.cell];
    cells.insert(cells.end(), corners.begin(), corners.begin() + count);
    limited(cells.size() / count);
  }

  void read_element_list() {
    for (std::size_t left = section_count(); left > 0;) {
      // In binary, a header stands before a run of elements of one type.
      if (!cursor_.binary()) tag();
      const ElementType type = element_type();
      const std::size_t count = cursor_.binary() ? tag() : 1;
      const std::uint64_t labels = tag() + (cursor_.binary() ? 1 : 0);
      left -= std::min(count, left);
      for (std::size_t element = 0; element < count; ++element) {
        for (std::uint64_t label = 0; label < labels; ++label) cursor_.number<int>();
        read_element_nodes(type);
      }
    }
  }

  void read_element_blocks() {
    for (std::size_t blocks = section_count(); blocks > 0; --blocks) {
      cursor_.number<int>();  // The entity's dimension and tag.
      cursor_.number<int>();
      const ElementType type = element_type();
      for (std::size_t left = limited(tag()); left > 0; --left) {
        tag();
        read_element_nodes(type);
      }
    }
  }

  Cursor cursor_;
  bool in_blocks_ = false;
  bool long_tags_ = false;
  MeshContents contents_;
  std::unordered_map<std::uint64_t, int> positions_;
  std::set<std::array<int, 8>> seen_;
};

}  // namespace

MeshContents read_gmsh(std::string_view bytes) {
  if (bytes.find("$MeshFormat") == std::string_view::npos)
    throw InputError("has no $MeshFormat, so it is not a Gmsh mesh; save it from Gmsh as version 4.1 or 2.2");
  return Reader(bytes).read();
}

}  // namespace palpate::io
