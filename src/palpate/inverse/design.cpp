#include "palpate/inverse/design.h"

#include <algorithm>
#include <cmath>

#include "palpate/core/error.h"
#include "palpate/core/parallel.h"
#include "palpate/inverse/describe.h"
#include "palpate/inverse/mesh_error.h"
#include "palpate/signal/statistics.h"

namespace palpate::inverse {
namespace {

/// Of the log modulus. Lesions are rare, so most of the doubt is where the map so far departs from its
/// median.
constexpr double usual_variance = 0.01;
constexpr double variance_per_contrast = 0.7;
/// The correlation length, as a share of the view.
constexpr double share_of_view = 0.2;

/// Tissue in pieces with sharp edges has a correlation that falls as exp(-distance / length). The cells come
/// first, then the travels.
std::vector<double> prior_covariance(const Problem& problem, std::span<const double> log_moduli,
                                     const std::vector<double>& travels) {
  const double level = signal::median(log_moduli);
  std::vector<double> deviations;
  deviations.reserve(log_moduli.size());
  for (const double value : log_moduli)
    deviations.push_back(std::sqrt(usual_variance + variance_per_contrast * std::abs(value - level)));
  const std::vector<fem::Point> centers = problem.domain->mesh().centers();
  const double length = share_of_view * problem.view.typical_size();
  const std::size_t size = centers.size() + travels.size();
  std::vector<double> covariance(size * size);
  parallel_for(centers.size(), [&](std::size_t i) {
    for (std::size_t j = 0; j < centers.size(); ++j) {
      covariance[i * size + j] =
          deviations[i] * deviations[j] * std::exp(-fem::distance(centers[i], centers[j]) / length);
    }
  });
  for (std::size_t i = centers.size(); i < size; ++i)
    covariance[i * (size + 1)] = std::pow(travels[i - centers.size()], 2);
  return covariance;
}

std::vector<double> interest_of(const Study& study, const Problem& problem, const Unknowns& unknowns) {
  const auto is_sought = [](const Region& region) { return std::isnan(region.youngs_modulus); };
  const bool has_regions = std::ranges::any_of(study.regions, is_sought);
  std::vector<double> interest(unknowns.size());
  const fem::Mesh& mesh = problem.domain->mesh();
  for (int cell = 0; cell < mesh.cell_count(); ++cell) {
    // The share of its centre and corners that are in a region, so that one smaller than a cell still counts.
    std::vector<fem::Point> samples = {mesh.center(cell)};
    for (const int node : mesh.cell(cell)) samples.push_back(mesh.nodes[node]);
    const auto inside = std::ranges::count_if(samples, [&](const fem::Point& point) {
      return std::ranges::any_of(study.regions, [&](const Region& region) {
        return is_sought(region) && region.shape.contains(point);
      });
    });
    const double share = has_regions ? static_cast<double>(inside) / static_cast<double>(samples.size())
                         : problem.seen[cell] && problem.view.contains(samples[0]) ? 1
                                                                                   : 0;
    interest[unknowns.index(0, cell)] += share * problem.domain->cell_size(cell);
  }
  if (std::ranges::max(interest) == 0)
    throw InputError("the regions are off the body, or too small to plan for");
  return interest;
}

}  // namespace

Design::Design(const Study& study, const Problem& problem, const Solid& solid,
               const std::vector<double>& travels, std::size_t made, const Progress& progress)
    : size_(static_cast<int>(problem.domain->cell_count() + travels.size())) {
  const Unknowns unknowns(problem, materials_on(problem.domain->mesh(), solid),
                          {Variable{.part_of_cell = each_cell(*problem.domain)}});
  std::vector<double> values = unknowns.start();
  covariance_ = prior_covariance(problem, values, travels);
  values.insert(values.end(), travels.begin(), travels.end());
  interest_ = interest_of(study, problem, unknowns);

  Forward forward(problem, unknowns);
  forward.solve(values);
  forward.accept();
  for (std::size_t step = 0; step < travels.size(); ++step) {
    progress.report("simulating the candidates",
                    static_cast<double>(step) / static_cast<double>(travels.size()));
    offers_.push_back(offer_of(forward, step));
    if (step < made) add(step);
  }
}

Design::Offer Design::offer_of(const Forward& forward, std::size_t index) {
  const Problem& problem = forward.problem();
  const Step& step = problem.steps[index];
  const Setup& setup = problem.setup_of(step);
  const Displacements& data = setup.acquisition->displacements;
  std::vector<double> weights(problem.observation_count);
  const std::span<double> own = std::span(weights).subspan(step.first_observation);
  for (const Frame& frame : step.frames) {
    for (std::size_t value = 0; value < setup.sampling.size(); ++value) {
      if (setup.sampling.cell_of(value / data.components()) < 0 ||
          std::isnan(data.values.values[frame.index * setup.sampling.size() + value]))
        continue;
      own[value] +=
          std::pow(frame.amplitude / std::fmax(setup.noise.effective[value % data.components()], 1e-9), 2);
    }
  }
  own[setup.sampling.size()] = std::isnan(step.force[0]) ? 0 : std::pow(step.force_deviation[0], -2);

  Offer offer{SensitivityRows(forward, index, weights)};
  const std::vector<double> errors = inverse::mesh_error(problem, forward.state(index).displacement);
  for (std::size_t row = 0; row < offer.rows.count(); ++row) {
    const std::vector<int>& members = offer.rows.members(row);
    double weight = 0;
    for (const int value : members) weight += own[value];
    offer.noise.push_back(1 / weight);
    // The map will be made on a mesh about twice as fine, whose error is a quarter of this one's.
    const bool is_gauge = members[0] >= setup.sampling.size();
    offer.mesh_error.push_back(
        is_gauge ? 0 : std::pow(errors[setup.sampling.cell_of(members[0] / data.components())] / 4, 2));
  }
  return offer;
}

std::vector<double> Design::Offer::weights(double load) const {
  std::vector<double> result(noise.size());
  for (std::size_t row = 0; row < result.size(); ++row)
    result[row] = 1 / (noise[row] / (load * load) + mesh_error[row]);
  return result;
}

// By Woodbury's identity the covariance Σ falls by Y (I + A Y)⁻¹ Yᵀ, where A holds the weighted rows and
// Y = Σ Aᵀ.
Design::Fall Design::fall(std::size_t acquisition, double load) const {
  const Offer& offer = offers_[acquisition];
  const std::vector<double> rows = weighted_rows(offer.rows, offer.weights(load));
  const auto count = static_cast<int>(offer.rows.count());
  Fall fall{count, std::vector<double>(rows.size())};
  const sparse::View a{rows.data(), size_, 1};
  sparse::multiply_add({count, size_, size_}, 1, a, {covariance_.data(), 1, size_},
                       {fall.left.data(), count});

  sparse::Factor inner(sparse::dense_pattern(count));
  const auto fill = [&](int, std::span<double> matrix) {
    for (int k = 0; k < count * count; ++k) matrix[k] = k / count == k % count ? 1 : 0;
    sparse::multiply_add({count, count, size_}, 1, a, {fall.left.data(), count, 1}, {matrix.data(), count});
  };
  if (!inner.factorize(fill, true))
    throw ConvergenceError("the plan's equations are singular; check the study with reconstruct --check");
  fall.right = fall.left;
  inner.solve(fall.right);
  return fall;
}

void Design::add(std::size_t acquisition) {
  const auto [count, left, right] = fall(acquisition, 1);
  sparse::multiply_add({size_, size_, count}, -1, {left.data(), count, 1}, {right.data(), 1, count},
                       {covariance_.data(), size_});
}

double Design::gain(std::size_t acquisition, double load) const {
  const auto [count, left, right] = fall(acquisition, load);
  double removed = 0;
  for (std::size_t k = 0; k < left.size(); ++k) removed += interest_[k / count] * left[k] * right[k];
  double variance = 0;
  for (std::size_t i = 0; i < interest_.size(); ++i) variance += interest_[i] * covariance_[i * (size_ + 1)];
  return removed / variance;
}

}  // namespace palpate::inverse
