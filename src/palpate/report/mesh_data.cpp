#include "palpate/report/mesh_data.h"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <set>

#include "palpate/core/error.h"
#include "palpate/inverse/grips.h"
#include "palpate/inverse/mesh_loads.h"
#include "palpate/report/page.h"

namespace palpate::report {
namespace {

using Edges = std::set<std::pair<int, int>>;

/// More would be a solid patch, and stall the page.
constexpr int most_drawn_cells = 20'000;

void add_edges(std::span<const int> loop, Edges& edges) {
  for (std::size_t corner = 0; corner < loop.size(); ++corner)
    edges.insert(std::minmax(loop[corner], loop[(corner + 1) % loop.size()]));
}

/// A packed list of coordinates for each axis.
Json coordinates(const fem::Mesh& mesh, const std::vector<int>& nodes) {
  Json json = Json::array();
  std::vector<double> values(nodes.size());
  for (int axis = 0; axis < mesh.dimension(); ++axis) {
    std::ranges::transform(nodes, values.begin(), [&](int node) { return mesh.nodes[node][axis]; });
    json.push_back(packed(values));
  }
  return json;
}

/// The two ends of one edge after another.
Json ends_of(const fem::Mesh& mesh, const Edges& edges) {
  std::vector<int> ends;
  for (const auto& [from, to] : edges) ends.insert(ends.end(), {from, to});
  return coordinates(mesh, ends);
}

/// Nothing where the range picks nothing, which the page then shows.
template <class Pick>
auto picked(Pick pick, const fem::Mesh& mesh, const inverse::Ranges& range) -> decltype(pick(mesh, range)) {
  try {
    return pick(mesh, range);
  } catch (const InputError&) {
    return {};
  }
}

Json surface_within(const fem::Mesh& mesh, const inverse::Ranges& range) {
  Edges edges;
  for (const inverse::Face& face : picked(inverse::faces_within, mesh, range)) add_edges(face, edges);
  return ends_of(mesh, edges);
}

/// The largest force at each point, over the steps, in N.
std::vector<double> nodal_force_sizes(const Array& force) {
  if (force.values.empty()) return {};
  std::vector<double> sizes(force.shape[1]);
  for (std::size_t index = 0; index < force.values.size(); ++index) {
    double& size = sizes[index / force.shape[2] % sizes.size()];
    size = std::fmax(size, std::abs(force.values[index]));
  }
  return sizes;
}

Json loads_data(const fem::Mesh& mesh, const inverse::Acquisition& acquisition) {
  Json json = {{"grips", Json::array()},
               {"pressures", Json::array()},
               {"nodalForce", packed(nodal_force_sizes(acquisition.nodal_force))}};
  for (const inverse::Grip& grip : acquisition.grips) {
    json["grips"].push_back({{"range", grip.range},
                             {"holds", grip.holds},
                             {"force", grip.force},
                             {"nodes", coordinates(mesh, picked(inverse::nodes_within, mesh, grip.range))}});
  }
  for (const inverse::Pressure& pressure : acquisition.pressures) {
    json["pressures"].push_back({{"range", pressure.range},
                                 {"values", pressure.values},
                                 {"edges", surface_within(mesh, pressure.range)}});
  }
  return json;
}

}  // namespace

Json mesh_data(const inverse::Study& study) {
  if (!study.body || !study.body->mesh) return {};
  const fem::Mesh& mesh = *study.body->mesh;
  Edges inner;
  if (mesh.dimension() == 2 && mesh.cell_count() <= most_drawn_cells) {
    for (int cell = 0; cell < mesh.cell_count(); ++cell) add_edges(mesh.cell(cell), inner);
  }
  inverse::Ranges everywhere;
  everywhere.fill({-HUGE_VAL, HUGE_VAL});
  constexpr std::array cell_names = {"triangles", "quadrilaterals", "tetrahedra", "hexahedra"};
  Json json = {{"cells", mesh.cell_count()},
               {"type", cell_names[static_cast<int>(mesh.type)]},
               {"nodes", mesh.node_count()},
               {"edges", ends_of(mesh, inner)},
               {"surface", surface_within(mesh, everywhere)}};
  for (const inverse::Acquisition& acquisition : study.acquisitions)
    json["loads"].push_back(loads_data(mesh, acquisition));
  return json;
}

}  // namespace palpate::report
