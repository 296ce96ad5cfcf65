#include "palpate/inverse/problem.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "palpate/inverse/behavior.h"
#include "palpate/inverse/coverage.h"
#include "palpate/inverse/mesh_problem.h"
#include "palpate/inverse/parts.h"
#include "palpate/inverse/steps.h"
#include "palpate/inverse/view.h"

namespace palpate::inverse {
namespace {

/// Lines round the view alone.
fem::Axes view_lines(const Extent& view, double cell_size) {
  fem::Axes lines(2);
  for (int axis = 0; axis < 2; ++axis) {
    const double cells = std::max(2.0, std::round((view.high[axis] - view.low[axis]) / cell_size));
    for (int i = 0; i <= cells; ++i)
      lines[axis].push_back(std::lerp(view.low[axis], view.high[axis], i / cells));
  }
  return lines;
}

/// Each dof on the edge of the view moves in its own unknown way.
std::vector<std::vector<int>> edge_controls(const fem::Axes& lines, const fem::Mesh& mesh) {
  std::vector<std::vector<int>> controls;
  for (int node = 0; node < mesh.node_count(); ++node) {
    const auto on_edge = [&](int axis) {
      return mesh.nodes[node][axis] == lines[axis].front() || mesh.nodes[node][axis] == lines[axis].back();
    };
    if (on_edge(0) || on_edge(1)) controls.insert(controls.end(), {{2 * node}, {2 * node + 1}});
  }
  return controls;
}

Setup set_up(const Acquisition& acquisition, const Noise& noise, const Problem& problem,
             const std::optional<BoxSupports>& box) {
  std::vector<int> held;
  std::vector<std::vector<int>> controls;
  std::vector<std::vector<int>> gauges;
  int frame_dof = -1;
  if (box) {
    held = box->fixed;
    controls = gauges = {box->pressed};
    if (acquisition.relative_to_probe) frame_dof = box->pressed.front();
  } else {
    controls = edge_controls(problem.lines, problem.domain->mesh());
  }
  for (const std::vector<int>& dofs : controls) held.insert(held.end(), dofs.begin(), dofs.end());
  return {.acquisition = &acquisition,
          .supports = std::make_shared<fem::Supports>(problem.domain, held),
          .controls = std::move(controls),
          .gauges = std::move(gauges),
          .sampling = Sampling(problem.domain, acquisition.displacements.points, frame_dof),
          .noise = noise};
}

}  // namespace

void Problem::add(Step step) {
  const Setup& setup = setup_of(step);
  step.first_observation =
      std::exchange(observation_count, observation_count + setup.sampling.size() + setup.gauges.size());
  step.first_control = std::exchange(control_count, control_count + setup.controls.size());
  steps.push_back(std::move(step));
}

bool Problem::has_force() const {
  return std::ranges::any_of(steps, [](const Step& step) {
    return !step.load.empty() ||
           std::ranges::any_of(step.force, [](double force) { return std::isfinite(force); });
  });
}

Problem build_problem(const Study& study, const std::vector<Noise>& noise, double cell_size,
                      Behavior behavior) {
  if (has_mesh(study)) return mesh_problem(study, noise, cell_size, behavior);
  std::vector<Probe> probes;
  for (const Acquisition& acquisition : study.acquisitions) {
    if (acquisition.probe) probes.push_back(*acquisition.probe);
  }
  const Extent view = measured_extent(study);
  const Body body =
      study.body.value_or(Body{.model = study.view_model.value_or(material::StressState::plane_strain)});
  Problem problem{
      .lines = study.body ? box_lines(body, probes, cell_size, view) : view_lines(view, cell_size),
      .cell_size = cell_size,
      .view = view};
  problem.domain = std::make_shared<fem::Domain>(fem::box_mesh(problem.lines),
                                                 material::Kinematics{body.model, is_finite_strain(behavior)},
                                                 body.thickness);
  problem.links = find_links(*problem.domain, each_cell(*problem.domain), cell_size);
  for (int index = 0; index < study.acquisitions.size(); ++index) {
    const Acquisition& acquisition = study.acquisitions[index];
    const auto box =
        study.body ? std::optional(box_supports(problem.lines, body, *acquisition.probe)) : std::nullopt;
    problem.setups.push_back(set_up(acquisition, noise[index], problem, box));
    const std::vector<std::vector<double>> gauges(study.body ? 1 : 0, acquisition.force);
    for (Step& step : find_steps(acquisition, noise[index], gauges, behavior)) {
      step.setup = index;
      if (box)
        step.force_deviation[0] = std::hypot(step.force_deviation[0], step.force[0] * box->stiffness_error);
      problem.add(std::move(step));
    }
  }
  find_coverage(problem);
  problem.part_of_cell = box_parts(problem);
  return problem;
}

}  // namespace palpate::inverse
