#include "palpate/inverse/model_based.h"

#include <algorithm>
#include <cmath>

#include "palpate/inverse/memory.h"
#include "palpate/inverse/steps.h"
#include "palpate/inverse/transfer.h"

namespace palpate::inverse {
namespace {

// Steps on one mesh end when the log modulus moves by less than this on average. A specimen's are solved more
// exactly, so less is left after a step of the same size.
constexpr double rough_tolerance = 0.015;
constexpr double coarse_tolerance = 0.004;
constexpr double final_tolerance = 0.001;
constexpr int most_steps = 20;
constexpr int steps_for_edges = 3;

/// The controls as a uniform compression by the strain in the data would set them.
std::vector<double> guess_controls(const Problem& problem) {
  if (problem.lines.empty()) return std::vector<double>(problem.control_count);
  const fem::Mesh& mesh = problem.domain->mesh();
  const int depth = mesh.dimension() - 1;
  std::vector<double> controls;
  for (const Step& step : problem.steps) {
    const Setup& setup = problem.setup_of(step);
    const double strain = std::isnormal(setup.noise.typical_strain) ? setup.noise.typical_strain : -0.01;
    for (const std::vector<int>& dofs : setup.controls) {
      const double height = problem.lines[depth].back() - mesh.nodes[dofs[0] / mesh.dimension()][depth];
      controls.push_back(dofs[0] % mesh.dimension() == depth ? -step.amplitude * strain * height : 0);
    }
  }
  return controls;
}

std::unique_ptr<Fit> start_at(std::shared_ptr<const Problem> problem, Unknowns unknowns) {
  std::vector<double> values = unknowns.start();
  for (const double control : guess_controls(*problem)) values.push_back(control);
  auto fit = std::make_unique<Fit>(std::move(problem), std::move(unknowns), std::move(values));
  fit->fit_controls();
  return fit;
}

std::unique_ptr<Fit> refine(const Fit& coarse, const std::shared_ptr<const Problem>& problem,
                            const Model& model) {
  const Transfer transfer(coarse, *problem);
  std::vector<double> values;
  for (std::size_t v = 0; v < model.variables.size(); ++v) {
    const auto own =
        std::span(coarse.values()).subspan(coarse.unknowns().first(v), coarse.unknowns().parts(v));
    for (const double value :
         model.variables[v].is_field ? transfer.field(own) : std::vector(own.begin(), own.end()))
      values.push_back(value);
  }
  for (const double control : transfer.controls()) values.push_back(control);
  auto fit = std::make_unique<Fit>(problem, model.on(*problem), std::move(values), coarse.history());
  std::vector<double> logarithms = coarse.prior().edges().precision();
  for (double& value : logarithms) value = std::log(value);
  // An edge may lie a cell from where the coarse mesh had it, so no cell starts quite flat.
  std::ranges::transform(transfer.field(logarithms), fit->prior().edges().precision().begin(),
                         [](double logarithm) { return 1 / (std::exp(-logarithm) + 1e-4); });
  return fit;
}

}  // namespace

std::unique_ptr<Fit> start_fit(std::shared_ptr<const Problem> problem, fem::Materials materials) {
  Unknowns unknowns(*problem, std::move(materials), {Variable{.part_of_cell = problem->part_of_cell}});
  return start_at(std::move(problem), std::move(unknowns));
}

std::unique_ptr<Fit> fit_model(const Study& study, const std::vector<Noise>& noise, const Model& model,
                               std::span<const double> cell_sizes, const Progress& progress) {
  std::size_t steps = 1;
  for (std::size_t index = 0; model.behavior != Behavior::linear && index < noise.size(); ++index) {
    steps += find_steps(study.acquisitions[index], noise[index], {}, model.behavior).size();
  }
  require_memory(study, cell_sizes.back(), model.variables.size(), steps);
  std::unique_ptr<Fit> fit;
  for (const double cell_size : cell_sizes) {
    const auto problem =
        std::make_shared<const Problem>(build_problem(study, noise, cell_size, model.behavior));
    if (fit) {
      fit = refine(*fit, problem, model);
      // A coarse 3-D mesh misplaces the edges of the probes, and so their travel.
      if (problem->domain->dimension() == 3) fit->fit_controls();
    } else {
      fit = start_at(problem, model.on(*problem));
      fit->match_forces();
      // Until the edges of a view have found their place, the misfit would teach the prior that all is flat.
      for (int step = 0; !study.body && step < steps_for_edges; ++step) fit->converge(0, 1, progress);
    }
    const bool is_last = cell_size == cell_sizes.back();
    const double on_box = is_last && cell_sizes.size() > 1 ? final_tolerance : coarse_tolerance;
    const double on_specimen = is_last ? coarse_tolerance : rough_tolerance;
    fit->converge(problem->lines.empty() ? on_specimen : on_box, most_steps, progress);
  }
  return fit;
}

}  // namespace palpate::inverse
