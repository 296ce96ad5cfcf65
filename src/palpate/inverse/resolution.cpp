#include "palpate/inverse/resolution.h"

#include <algorithm>
#include <cmath>

#include "palpate/inverse/mesh_grid.h"
#include "palpate/inverse/mesh_problem.h"
#include "palpate/inverse/view.h"

namespace palpate::inverse {
namespace {

/// A cell's shortening against the noise of its mean displacement. Smaller cells would only show the prior.
constexpr double enough_signal = 20;

// Cells across the view.
constexpr double fewest_to_start = 14;
constexpr double fewest_for_sparse_data = 24;
constexpr double fewest_for_noisy_data = 42;
constexpr double most_if_linear = 280;
constexpr double most_otherwise = 60;

// In 3-D the mesh's error exceeds the noise, so the cells are as small as time and memory allow.
constexpr double fewest_to_start_in_3d = 6;
constexpr double most_for_trials_in_3d = 7;
constexpr double most_nodes_if_linear = 10000;
constexpr double most_nodes_otherwise = 2500;

bool is_volume(const Study& study) { return study.body && study.body->dimension() == 3 && !study.body->mesh; }

double cell_size_of_volume(const Study& study, double spacing, Behavior behavior) {
  std::vector<Probe> probes;
  probes.reserve(study.acquisitions.size());
  for (const Acquisition& acquisition : study.acquisitions) probes.push_back(*acquisition.probe);
  const Extent view = measured_extent(study);
  for (int multiple = 1;; ++multiple) {
    double nodes = 1;
    for (const std::vector<double>& lines : box_lines(*study.body, probes, multiple * spacing, view))
      nodes *= static_cast<double>(lines.size());
    if (nodes <= (behavior == Behavior::linear ? most_nodes_if_linear : most_nodes_otherwise))
      return multiple * spacing;
  }
}

}  // namespace

double choose_cell_size(const Study& study, const std::vector<Noise>& noise, Behavior behavior) {
  if (has_mesh(study)) return mesh_cell_sizes(study).back();
  double spacing = 1e300;
  double information = 0;  // Σ (strain / noise)² for each mm².
  for (std::size_t index = 0; index < noise.size(); ++index) {
    const double own_spacing = point_spacing(study.acquisitions[index].displacements);
    spacing = std::min(spacing, own_spacing);
    for (const Frame& frame : noise[index].frames) {
      information += std::pow(
          frame.amplitude * noise[index].typical_strain / noise[index].effective.back() / own_spacing, 2);
    }
  }
  // In a cell of size h the signal against the noise is h² √information.
  const double for_signal = std::ceil(std::sqrt(enough_signal / std::sqrt(information)) / spacing);
  if (is_volume(study)) return cell_size_of_volume(study, spacing, behavior);
  const double view = measured_extent(study).typical_size();
  const double points_per_cell = std::fmin(for_signal, std::round(view / fewest_for_noisy_data / spacing));
  const double most = behavior == Behavior::linear ? most_if_linear : most_otherwise;
  const double size = spacing * std::max({1.0, points_per_cell, std::ceil(view / most / spacing)});
  return size / std::ceil(size * fewest_for_sparse_data / view);
}

std::vector<double> cell_sizes_down_to(const Study& study, double finest) {
  if (has_mesh(study)) {
    std::vector<double> sizes = mesh_cell_sizes(study);
    while (sizes.size() > 1 && sizes.back() < finest / 1.4) sizes.pop_back();
    return sizes;
  }
  std::vector<double> sizes = {finest};
  const double view = measured_extent(study).typical_size();
  while (view / (2 * sizes.front()) >= (is_volume(study) ? fewest_to_start_in_3d : fewest_to_start))
    sizes.insert(sizes.begin(), 2 * sizes.front());
  return sizes;
}

double cell_size_for_trials(const Study& study, double finest) {
  const double coarsest = cell_sizes_down_to(study, finest).front();
  return is_volume(study) ? std::max(coarsest, measured_extent(study).typical_size() / most_for_trials_in_3d)
                          : coarsest;
}

}  // namespace palpate::inverse
