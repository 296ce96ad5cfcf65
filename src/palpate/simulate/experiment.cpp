#include "palpate/simulate/experiment.h"

#include <algorithm>
#include <cmath>

#include "palpate/core/error.h"
#include "palpate/core/parallel.h"
#include "palpate/core/random.h"
#include "palpate/inverse/memory.h"
#include "palpate/inverse/predict.h"
#include "palpate/inverse/validate.h"

namespace palpate::simulate {
namespace {

double size_for(const inverse::Body& body, double cells) {
  double volume = 1;
  for (const double length : body.size) volume *= length;
  return std::pow(volume / cells, 1.0 / body.dimension());
}

/// Finer than the measurements, by a ratio that keeps the mesh from lining up with one built on them.
double default_cell_size(const Scene& scene) {
  constexpr double golden_ratio = 0.618;
  double size = std::ranges::min(scene.body.size) / 50;
  for (const Press& press : scene.presses) {
    const std::vector<double>& across = press.view[0];
    if (across.size() > 1) size = std::min(size, across[1] - across[0]);
  }
  return std::max(golden_ratio * size, size_for(scene.body, scene.body.dimension() == 2 ? 4e5 : 3e4));
}

/// Throws InputError if the mesh is too large to solve.
double cell_size(const Scene& scene) {
  // Beyond this, the places of the cells' dofs overflow an int.
  constexpr double most_cells = 5e7;
  const double size = std::isnan(scene.cell_size) ? default_cell_size(scene) : scene.cell_size;
  const Phantom phantom(scene);
  within("solver.cell_size", [&] {
    inverse::require_memory(size, [&](double tried) {
      return inverse::prediction_bytes(scene.body, tried, phantom.materials(), scene.finite_strain);
    });
    if (const double smallest = size_for(scene.body, most_cells); size < smallest)
      throw InputError("the limit is {:.3g} mm for this body", smallest);
  });
  return size;
}

/// A cell that an edge cuts gets the geometric mean of its moduli, which lies between the bounds of Reuss and
/// Voigt.
fem::Materials cell_materials(const Scene& scene, const fem::Axes& lines) {
  const Phantom phantom(scene);
  const fem::Mesh mesh = fem::box_mesh(lines);
  fem::Materials materials{.kinds = phantom.materials(),
                           .kind_of_cell = std::vector<int>(mesh.cell_count()),
                           .stiffness = std::vector<double>(mesh.cell_count())};
  parallel_chunks(mesh.cell_count(), 1024, [&](std::size_t begin, std::size_t end) {
    for (std::size_t cell = begin; cell < end; ++cell) {
      const fem::Point center = mesh.center(cell);
      const fem::Point& corner = mesh.nodes[mesh.cell(cell)[0]];
      const fem::Point size{2 * (center[0] - corner[0]), 2 * (center[1] - corner[1]),
                            2 * (center[2] - corner[2])};
      const std::vector<fem::Point> points = points_within(center, size, mesh.dimension(), 3);
      const Tissue own{phantom.at(center).kind};
      double sum = 0;
      for (const fem::Point& point : points)
        sum += std::log(phantom.youngs_modulus(phantom.at(point)) / phantom.youngs_modulus(own));
      materials.kind_of_cell[cell] = own.kind;
      materials.stiffness[cell] = std::exp(sum / static_cast<double>(points.size()));
    }
  });
  return materials;
}

/// Turns exact lab-frame displacements into measured ones. Every value takes the same draws whatever the
/// settings, so scenes with one seed differ only in what was changed.
void measure_displacements(const Press& press, const Noise& noise, Random& random,
                           inverse::Displacements& data) {
  const int dimension = static_cast<int>(data.components());
  double* value = data.values.values.data();
  for (const double travel : press.travel) {
    for (const fem::Point& point : data.points) {
      const bool hidden = std::ranges::any_of(
          press.holes, [&](const auto& hole) { return signed_distance(hole, point, dimension) <= 0; });
      const bool failed = random.chance(noise.outliers);
      for (int component = 0; component < dimension; ++component, ++value) {
        const bool is_axial = component + 1 == dimension;
        const double deviation = is_axial ? noise.axial : noise.lateral;
        *value += random.normal() * (failed ? std::hypot(deviation, noise.outlier_size) : deviation);
        if (is_axial && press.relative_to_probe) *value -= travel;
        if (hidden || !press.components[component]) *value = missing;
      }
    }
  }
}

std::vector<double> measure_force(std::vector<double> force, const Noise& noise, Random& random) {
  double largest = 0;
  for (const double value : force) largest = std::max(largest, std::abs(value));
  for (double& value : force) value += random.normal() * noise.force * largest;
  return force;
}

/// The study with all but its measured values.
inverse::Study planned_study(const Scene& scene) {
  using enum inverse::Behavior;
  inverse::Study study{
      .body = scene.body, .strain_levels = scene.strain_levels, .relaxation_times = scene.relaxation_times};
  if (scene.finite_strain) study.behavior = hyperelastic;
  if (scene.is_viscoelastic()) study.behavior = scene.finite_strain ? hyperviscoelastic : viscoelastic;
  for (const Press& press : scene.presses) {
    inverse::Acquisition& acquisition = study.acquisitions.emplace_back();
    acquisition.name =
        scene.presses.size() == 1 ? "press.npz" : fmt::format("press{}.npz", study.acquisitions.size());
    acquisition.relative_to_probe = press.relative_to_probe;
    acquisition.probe = press.probe;
    acquisition.time = press.time;
    inverse::Displacements& data =
        acquisition.displacements = {.points = fem::grid_points(press.view), .grid = press.view};
    data.values = Array::filled({press.travel.size(), data.points.size(), press.view.size()}, 1);
  }
  return study;
}

}  // namespace

inverse::Study run_experiment(const Scene& scene, const Progress& progress) {
  inverse::Study study = planned_study(scene);
  inverse::validate(study);
  const double size = cell_size(scene);
  for (std::size_t index = 0; index < scene.presses.size(); ++index) {
    const Press& press = scene.presses[index];
    inverse::Acquisition& acquisition = study.acquisitions[index];
    const fem::Axes lines = inverse::box_lines(scene.body, {&press.probe, 1}, size);
    inverse::Prediction exact = inverse::predict(scene.body, lines, cell_materials(scene, lines),
                                                 {press.probe, press.travel, press.time, scene.finite_strain},
                                                 acquisition.displacements.points, progress);
    Random random(scene.seed, index);
    acquisition.displacements.values = std::move(exact.displacement);
    if (press.echoes) {
      measure_displacements({.travel = press.travel, .components = {true, true}}, {}, random,
                            acquisition.displacements);
    } else {
      measure_displacements(press, scene.noise, random, acquisition.displacements);
    }
    if (press.measures_force) acquisition.force = measure_force(std::move(exact.force), scene.noise, random);
  }
  return study;
}

}  // namespace palpate::simulate
