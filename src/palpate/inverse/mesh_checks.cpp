#include "palpate/inverse/mesh_checks.h"

#include <algorithm>

#include "palpate/core/error.h"
#include "palpate/inverse/grips.h"
#include "palpate/inverse/mesh_loads.h"
#include "palpate/inverse/neighbours.h"
#include "palpate/inverse/view.h"
#include "palpate/signal/statistics.h"

namespace palpate::inverse {
namespace {

void check_connected(const fem::Domain& domain) {
  std::vector<int> root = each_cell(domain);
  const auto find = [&](int cell) {
    while (root[cell] != cell) cell = root[cell] = root[root[cell]];
    return cell;
  };
  for (const Link& link : find_links(domain, each_cell(domain), 1))
    root[find(link.second)] = find(link.first);
  std::vector<int> sizes(root.size());
  for (int cell = 0; cell < domain.cell_count(); ++cell) ++sizes[find(cell)];
  const auto body = std::ranges::max_element(sizes) - sizes.begin();
  for (int cell = 0; cell < domain.cell_count(); ++cell) {
    if (find(cell) == body) continue;
    const fem::Point center = domain.mesh().center(cell);
    throw InputError(
        "cell {} (counted from 0) at ({:g}, {:g}, {:g}) is disconnected: {} of the {} cells share no face "
        "with the rest; merge duplicate nodes, or remove those cells",
        cell, center[0], center[1], center[2], domain.cell_count() - sizes[body], domain.cell_count());
  }
}

void check_on_mesh(const fem::Mesh& mesh, const Displacements& data) {
  std::vector<fem::Point> points;
  for (std::size_t point = 0; point < data.points.size(); point += 1 + data.points.size() / 2000) {
    if (is_measured(data, point)) points.push_back(data.points[point]);
  }
  const fem::Extent body = fem::extent_of(mesh.nodes);
  const fem::Extent view = measured_extent(data);
  if (2 * std::ranges::count(fem::locate(mesh, points), -1, &fem::Location::cell) <= std::ssize(points) &&
      fem::distance(view.low, view.high) > fem::distance(body.low, body.high) / 50)
    return;
  throw InputError(
      "the data do not lie on the mesh: they span x = {:g} to {:g} and y = {:g} to {:g}, and the mesh {:g} "
      "to {:g} and {:g} to {:g}; both must be in mm, on the same axes",
      view.low[0], view.high[0], view.low[1], view.high[1], body.low[0], body.high[0], body.low[1],
      body.high[1]);
}

void validate_loading(const fem::Mesh& mesh, const Acquisition& acquisition) {
  if (acquisition.probe || acquisition.relative_to_probe)
    throw InputError("on a mesh, grips replace the probe, and displacements are relative to the lab");
  if (!acquisition.force.empty())
    throw InputError("on a mesh a force belongs to a grip; name it there, as in force = {{ x = \"force\" }}");
  find_holds(mesh, acquisition.grips);
  for (std::size_t index = 0; index < acquisition.pressures.size(); ++index) {
    const Pressure& pressure = acquisition.pressures[index];
    within(fmt::format("pressure {}", index + 1), [&] {
      faces_within(mesh, pressure.range);
      if (signal::finite_values(pressure.values).size() != acquisition.displacements.steps())
        throw InputError("needs a number for each step");
    });
  }
  check_on_mesh(mesh, acquisition.displacements);
}

}  // namespace

void validate_mesh(const Study& study) {
  const Body& body = *study.body;
  within("the mesh", [&] {
    if (body.mesh->dimension() != body.dimension())
      throw InputError("is {}-D, but the model is {}-D", body.mesh->dimension(), body.dimension());
    check_connected(fem::Domain(*body.mesh, {body.model}, body.thickness));
  });
  for (const Acquisition& acquisition : study.acquisitions)
    within(acquisition.name, [&] { validate_loading(*body.mesh, acquisition); });
}

}  // namespace palpate::inverse
