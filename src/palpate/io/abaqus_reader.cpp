#include <algorithm>
#include <charconv>
#include <cmath>
#include <numbers>
#include <optional>
#include <set>
#include <unordered_map>

#include "palpate/core/error.h"
#include "palpate/io/abaqus_deck.h"
#include "palpate/io/mesh_file.h"
#include "palpate/io/text_decoding.h"

namespace palpate::io {
namespace {

using fem::CellType;
using fem::Point;

constexpr int most_instances = 1000;

struct ElementType {
  CellType cell;
  std::size_t nodes;
};

/// A name is a family, the number of nodes, and letters for the formulation. None for an element that fills
/// no area or volume.
std::optional<ElementType> element_type(std::string_view name) {
  for (const char* family : {"t2d", "t3d", "b2", "b3", "r2d", "rb", "rax", "mass", "rotaryi", "spring",
                             "dashpot", "conn", "dcoup", "sfm"}) {
    if (name.starts_with(family)) return {};
  }
  // meshio calls every quadrilateral CAX4P.
  if (name == "cax4p") return ElementType{CellType::quadrilateral, 4};
  if (name == "stri65") return ElementType{CellType::triangle, 6};
  for (const std::string_view family : {"c3d", "cps", "cpeg", "cpe", "m3d", "r3d", "stri", "s"}) {
    if (!name.starts_with(family)) continue;
    std::size_t nodes = 0;
    std::from_chars(name.begin() + family.size(), name.end(), nodes);
    if (family == "c3d") {
      if (nodes == 4 || nodes == 10) return ElementType{CellType::tetrahedron, nodes};
      if (nodes == 8 || nodes == 20 || nodes == 27) return ElementType{CellType::hexahedron, nodes};
    } else {
      if (nodes == 3 || nodes == 6) return ElementType{CellType::triangle, nodes};
      if (nodes == 4 || nodes == 8 || nodes == 9) return ElementType{CellType::quadrilateral, nodes};
    }
  }
  throw InputError(
      "has elements of type '{}'; mesh the body with plane triangles or quadrilaterals (CPS, CPE), or with "
      "tetrahedra or hexahedra (C3D)",
      name);
}

/// The blocks that share one numbering of nodes.
using Part = std::vector<const KeywordBlock*>;

/// From a node's label to its position among the nodes.
using Labels = std::unordered_map<double, int>;

/// An instance's data lines: a translation, then a rotation about the line through two points.
class Placement {
 public:
  Placement() = default;
  explicit Placement(const KeywordBlock& instance) {
    if (!instance.data.empty()) shift_ = instance.data[0].values();
    if (instance.data.size() > 1) turn_ = instance.data[1].values();
    shift_.resize(3);
    turn_.resize(7);
  }

  Point operator()(Point point) const {
    for (std::size_t i = 0; i < 3; ++i) point[i] += shift_[i];
    if (turn_[6] == 0) return point;
    const double angle = turn_[6] * std::numbers::pi / 180;
    const double length = std::hypot(turn_[3] - turn_[0], turn_[4] - turn_[1], turn_[5] - turn_[2]);
    Point axis{}, arm{};
    double along = 0;
    for (std::size_t i = 0; i < 3; ++i) {
      axis[i] = (turn_[i + 3] - turn_[i]) / length;
      arm[i] = point[i] - turn_[i];
      along += axis[i] * arm[i];
    }
    // Rodrigues' formula.
    for (std::size_t i = 0; i < 3; ++i) {
      const double across = axis[(i + 1) % 3] * arm[(i + 2) % 3] - axis[(i + 2) % 3] * arm[(i + 1) % 3];
      point[i] = turn_[i] + arm[i] * std::cos(angle) + across * std::sin(angle) +
                 axis[i] * along * (1 - std::cos(angle));
    }
    return point;
  }

 private:
  std::vector<double> shift_ = std::vector<double>(3);
  std::vector<double> turn_ = std::vector<double>(7);
};

void add_nodes(const KeywordBlock& block, const Placement& placed, Labels& labels, MeshContents& contents) {
  for (const DataLine& line : block.data) {
    std::vector<double> values = line.values();
    values.resize(4);
    if (contents.nodes.size() == most_mesh_entries)
      throw InputError("has more than {} nodes", most_mesh_entries);
    if (!labels.emplace(values[0], static_cast<int>(contents.nodes.size())).second)
      throw InputError("line {}: node {} is defined twice", line.number, values[0]);
    contents.nodes.push_back(placed({values[1], values[2], values[3]}));
  }
}

void add_elements(const KeywordBlock& block, const ElementType& type, const Labels& labels,
                  std::vector<int>& cells) {
  const std::size_t corners = fem::nodes_of(type.cell);
  std::vector<double> record;
  for (const DataLine& line : block.data) {
    std::ranges::copy(line.values(), std::back_inserter(record));
    if (record.size() <= type.nodes && line.text.ends_with(',') && &line != &block.data.back()) continue;
    // The last nodes of a C3D27 are optional.
    if (record.size() <= std::min<std::size_t>(type.nodes, 21) || record.size() > type.nodes + 1) {
      throw InputError("line {}: element {} has {} nodes, but its type has {}", line.number, record[0],
                       record.size() - 1, type.nodes);
    }
    if (cells.size() == corners * most_mesh_entries)
      throw InputError("has more than {} cells", most_mesh_entries);
    for (const double label : std::span(record).subspan(1, corners)) {
      const auto found = labels.find(label);
      if (found == labels.end())
        throw InputError("line {}: element {} names node {}, which no *NODE defines", line.number, record[0],
                         label);
      cells.push_back(found->second);
    }
    record.clear();
  }
}

struct Model {
  MeshContents contents;
  /// Platens and indenters, unless they are all there is: meshio calls every triangle R3D3.
  decltype(MeshContents::cells) rigid;

  void add(const Part& part, const Placement& placement) {
    Labels labels;
    for (const KeywordBlock* block : part) {
      if (block->keyword == "node") add_nodes(*block, placement, labels, contents);
    }
    for (const KeywordBlock* block : part) {
      if (block->keyword != "element") continue;
      const std::string name = block->parameter("type");
      if (const auto type = within(fmt::format("line {}", block->line), [&] { return element_type(name); }))
        add_elements(*block, *type, labels, (name.starts_with("r3d") ? rigid : contents.cells)[type->cell]);
    }
  }
};

/// Refuses what would add to the mesh, or move it, in a way that is not followed.
void check_is_plain(const KeywordBlock& block, bool past_mesh) {
  static const std::set<std::string> generators = {"ngen", "nfill", "ncopy", "nmap", "elgen", "elcopy"};
  const bool lists = block.keyword == "node" || block.keyword == "element";
  const std::string system = block.parameter("system");
  if ((block.keyword == "include" && !past_mesh) || (lists && block.parameters.contains("input"))) {
    throw InputError(
        "line {}: other files are not followed; name the one that holds the mesh, or paste it in here",
        block.line);
  }
  if (generators.contains(block.keyword) || (block.keyword == "system" && !block.data.empty()) ||
      (lists && !system.empty() && system != "r")) {
    throw InputError(
        "line {}: this *{} generates or transforms the mesh; import the file into Abaqus/CAE and write it "
        "again, which lists every node and element",
        block.line, block.keyword);
  }
}

}  // namespace

MeshContents read_abaqus(std::string_view bytes) {
  std::string storage;
  const std::vector<KeywordBlock> blocks = model_blocks(decode_text(bytes, "", storage));
  Model model;
  std::map<std::string, Part> parts;
  Part top, instance;
  Part* current = &top;
  Placement placement;
  bool past_mesh = false;
  int instances = 0;
  for (const KeywordBlock& block : blocks) {
    check_is_plain(block, past_mesh);
    past_mesh = past_mesh || block.keyword == "endassembly" || block.keyword == "material";
    if (block.keyword == "node" || block.keyword == "element") current->push_back(&block);
    if (block.keyword == "part") current = &parts[block.parameter("name")];
    if (block.keyword == "instance") {
      const auto part = parts.find(block.parameter("part"));
      if (part == parts.end())
        throw InputError("line {}: this instance names no *PART of the file", block.line);
      current = &(instance = part->second);
      placement = Placement(block);
      if (++instances > most_instances)
        throw InputError("has more than the limit of {} instances", most_instances);
    }
    if (block.keyword == "endinstance") model.add(std::exchange(instance, {}), placement);
    if (block.keyword == "endinstance" || block.keyword == "endpart") current = &top;
  }
  if (current != &top) throw InputError("is cut short inside a part or an instance; write the file again");
  model.add(top, {});
  if (instances == 0) {
    for (const auto& [name, part] : parts) model.add(part, {});
  }
  if (model.contents.cells.empty()) model.contents.cells = std::move(model.rigid);
  return std::move(model.contents);
}

}  // namespace palpate::io
