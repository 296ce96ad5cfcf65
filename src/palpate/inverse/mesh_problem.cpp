#include "palpate/inverse/mesh_problem.h"

#include <algorithm>
#include <cmath>

#include "palpate/core/error.h"
#include "palpate/fem/mesh_split.h"
#include "palpate/inverse/behavior.h"
#include "palpate/inverse/coverage.h"
#include "palpate/inverse/grips.h"
#include "palpate/inverse/mesh_grid.h"
#include "palpate/inverse/mesh_loads.h"
#include "palpate/inverse/steps.h"
#include "palpate/inverse/view.h"

namespace palpate::inverse {
namespace {

constexpr double highest_poisson_of_simplices = 0.45;
/// Beyond this many steps, neighbouring ones are taken to lie on one path.
constexpr std::size_t most_separate_steps = 16;

fem::Mesh mesh_at(const Study& study, double cell_size) {
  const fem::Mesh& own = *study.body->mesh;
  if (would_lock(*study.body, study.body->poisson)) return fem::split_at_corners({&own, 1});
  return coarsened(study, cell_size);
}

/// Whether every frame is a multiple of the largest, to within the noise.
bool is_one_load_case(const Noise& noise, const Displacements& data) {
  for (const Frame& frame : noise.frames) {
    for (std::size_t component = 0; component < data.components(); ++component) {
      std::vector<double> left;
      for (std::size_t point = 0; point < data.points.size(); ++point) {
        const double value = data.at(frame.index, point, component) -
                             frame.amplitude * data.at(noise.frames[0].index, point, component);
        if (std::isfinite(value)) left.push_back(value / std::hypot(1, frame.amplitude));
      }
      if (robust_deviation(left) > 1.3 * noise.rough[component]) return false;
    }
  }
  return true;
}

/// Unlike a probe's, the steps on a mesh may be separate load cases.
std::vector<Step> mesh_steps(const Acquisition& acquisition, const Noise& noise,
                             const std::vector<std::vector<double>>& gauges, Behavior behavior) {
  const Displacements& data = acquisition.displacements;
  const bool is_loaded = !acquisition.nodal_force.values.empty() || !acquisition.pressures.empty();
  const bool pools = behavior == Behavior::linear
                         ? !is_loaded && is_one_load_case(noise, data)
                         : has_memory(behavior) || data.steps() > most_separate_steps;
  if (pools) return find_steps(acquisition, noise, gauges, behavior);
  const std::vector<double> amplitudes = step_amplitudes(noise, data.steps());
  std::vector<Step> steps;
  for (int frame = 0; frame < data.steps(); ++frame) {
    if (amplitudes[frame] != 0) steps.push_back({.frames = {{frame}}, .amplitude = amplitudes[frame]});
  }
  for (const std::vector<double>& readings : gauges) {
    double largest = 0;
    for (const double reading : readings) largest = std::fmax(largest, std::abs(reading));
    // Separate load cases lie on no curve, so their scatter about one is not noise.
    const double deviation = std::min(force_scatter(readings, amplitudes, acquisition.time), 0.02 * largest);
    for (Step& step : steps) {
      step.force.push_back(deviation > 0 ? readings[step.frames[0].index] : missing);
      step.force_deviation.push_back(deviation);
    }
  }
  return steps;
}

void add_acquisition(const Acquisition& acquisition, const Noise& noise, const Body& body, Behavior behavior,
                     Problem& problem) {
  const fem::Mesh& mesh = problem.domain->mesh();
  const std::vector<Hold> holds = find_holds(mesh, acquisition.grips);
  Setup& setup = problem.setups.emplace_back(
      Setup{.acquisition = &acquisition,
            .sampling = Sampling(problem.domain, acquisition.displacements.points, -1),
            .noise = noise});
  std::vector<int> held;
  std::vector<std::vector<double>> readings;
  std::vector<HoldMotion> motions;
  for (const Hold& hold : holds) {
    held.insert(held.end(), hold.dofs.begin(), hold.dofs.end());
    setup.controls.push_back(hold.dofs);
    motions.emplace_back(mesh, hold, acquisition.displacements, noise.frames[0].index, problem.cell_size);
    if (acquisition.grips[hold.grip].force[hold.axis].empty()) continue;
    setup.gauges.push_back(hold.dofs);
    setup.gauge_places.push_back(hold.grip * mesh.dimension() + hold.axis);
    readings.push_back(acquisition.grips[hold.grip].force[hold.axis]);
  }
  setup.supports = std::make_shared<fem::Supports>(problem.domain, held);
  std::vector<std::vector<Face>> faces;
  faces.reserve(acquisition.pressures.size());
  for (const Pressure& pressure : acquisition.pressures) faces.push_back(faces_within(mesh, pressure.range));

  for (Step& step : mesh_steps(acquisition, noise, readings, behavior)) {
    const int frame =
        std::ranges::min(step.frames, {}, [](const Frame& own) { return std::abs(own.amplitude - 1); }).index;
    step.setup = static_cast<int>(problem.setups.size()) - 1;
    step.motion.resize(problem.domain->dof_count());
    for (const HoldMotion& motion : motions) motion.write(frame, step.motion);
    step.load = load_at(problem, setup, frame, faces, body.thickness);
    // A gauge predicts the force on its dofs, of which the grip gives only what the loads do not.
    for (std::size_t gauge = 0; !step.load.empty() && gauge < setup.gauges.size(); ++gauge) {
      for (const int dof : setup.gauges[gauge]) step.force[gauge] += step.load[dof];
    }
    problem.add(std::move(step));
  }
}

}  // namespace

bool would_lock(const Body& body, double poisson) {
  return body.mesh && body.mesh->nodes_per_cell() == body.dimension() + 1 &&
         body.model != material::StressState::plane_stress && poisson > highest_poisson_of_simplices;
}

Study with_split_cells(Study study) {
  study.body->mesh = fem::split_at_corners({&*study.body->mesh, 1});
  return study;
}

Problem mesh_problem(const Study& study, const std::vector<Noise>& noise, double cell_size,
                     Behavior behavior) {
  const Body& body = *study.body;
  Problem problem{.domain = std::make_shared<fem::Domain>(
                      mesh_at(study, cell_size), material::Kinematics{body.model, is_finite_strain(behavior)},
                      body.thickness),
                  .view = measured_extent(study)};
  problem.cell_size = typical_cell_size(problem.domain->mesh());
  problem.part_of_cell = each_cell(*problem.domain);
  problem.links = find_links(*problem.domain, problem.part_of_cell, problem.cell_size);
  for (std::size_t index = 0; index < study.acquisitions.size(); ++index) {
    const Acquisition& acquisition = study.acquisitions[index];
    within(acquisition.name, [&] { add_acquisition(acquisition, noise[index], body, behavior, problem); });
  }
  find_coverage(problem);
  return problem;
}

}  // namespace palpate::inverse
