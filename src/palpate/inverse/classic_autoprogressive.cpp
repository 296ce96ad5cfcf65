#include "palpate/inverse/classic_autoprogressive.h"

#include <algorithm>
#include <cmath>

#include "palpate/core/error.h"
#include "palpate/inverse/autoprogressive.h"
#include "palpate/inverse/behavior.h"
#include "palpate/inverse/mesh_problem.h"
#include "palpate/inverse/model_based.h"
#include "palpate/inverse/uniform_leap.h"
#include "palpate/inverse/uniform_loop.h"
#include "palpate/inverse/uniform_result.h"
#include "palpate/inverse/uniform_training.h"
#include "palpate/material/neural.h"
#include "palpate/material/parameters.h"
#include "palpate/material/virtual_test.h"

namespace palpate::inverse {
namespace {

using material::Material;
using Role = material::Parameter::Role;

constexpr int units = 2;
constexpr int passes_per_reach = 5;
constexpr int most_passes = 30;
/// Passes end once this many have not lowered the misfit by this share.
constexpr int patience = 6;
constexpr double least_gain = 0.003;
/// Slight, since the pairs of all cells inform each weight.
constexpr double anchor = 0.002;
/// In degrees.
constexpr std::array turns = {-60.0, 0.0, 60.0};

/// A convex network with the study's fibres, or the law that was asked for, as stiff as the linear network.
Material starting_network(const Study& study, const Model& model, const Material& linear) {
  const bool finite_strain = is_finite_strain(model.behavior);
  if (!finite_strain || material::network_of(*model.material.law))
    return network_like(linear, study, finite_strain ? units : 1);
  Material law = model.material;
  material::scale_stress(law, material::shear_modulus(linear) / material::shear_modulus(law));
  law.parameters[law.bulk_index()] = linear.bulk_modulus();
  return law;
}

/// Trains one network for each kind of cell.
class Learner {
 public:
  Learner(const Problem& problem, const Laws& start, std::vector<double> loads, const Progress& progress)
      : problem_(problem),
        networks_(start.on_cells()),
        strain_(start.strain),
        loads_(std::move(loads)),
        progress_(progress) {
    vary(Role::angle);
  }

  void learn(bool learns_poisson) {
    const bool finite_strain = problem_.domain->kinematics().finite_strain;
    for (const double reach : growing_reach) {
      UniformLoop loop(problem_, reach, learns_poisson);
      for (int count = 0; count < passes_per_reach; ++count) train(loop, loop.solve(networks_, loads_), true);
      // The smallest steps set the moduli, but say little of the shape.
      if (reach == growing_reach.front() && finite_strain) vary(Role::shape);
      if (reach != growing_reach.back()) continue;
      loop.weigh_by_noise();
      settle(loop);
      if (!finite_strain) break;
      for (Material& network : networks_.kinds) network = material::admit_concave_units(network);
      settle(loop);
    }
  }

  const std::vector<Material>& networks() const { return networks_.kinds; }
  const std::vector<Iteration>& history() const { return history_; }
  /// Whether a pass from those networks hardly changes their moduli.
  bool has_settled() const { return has_settled_; }

 private:
  void vary(Role role) {
    const Material& first = networks_.kinds[0];
    for (std::size_t index = 0; index < first.bulk_index(); ++index) {
      if (first.law->parameters[index].role == role) shape_.push_back(index);
    }
  }

  void train(const UniformLoop& loop, const std::vector<TrainingPairs>& pairs, bool turns_fibers) {
    progress_.report("training the material network", 1 - std::pow(0.95, history_.size()));
    double change = 0;
    for (std::size_t kind = 0; kind < pairs.size(); ++kind) {
      Material& network = networks_.kinds[kind];
      const double old_modulus = material::shear_modulus(network);
      const double error = pairs[kind].train(shape_, network, anchor);
      if (turns_fibers) try_other_angles(pairs[kind], error, network);
      change = std::max(change, std::abs(std::log(material::shear_modulus(network) / old_modulus)));
    }
    history_.push_back({loop.misfit(), change});
  }

  /// A fibre that starts across its true direction would only fade away.
  void try_other_angles(const TrainingPairs& pairs, double least, Material& network) const {
    for (const material::Fiber& fiber : std::vector(network.law->fibers)) {
      const Material start = network;
      for (const double turn : turns) {
        Material turned = start;
        turned.parameters[fiber.angle] = std::remainder(turned.parameters[fiber.angle] + turn, 180);
        const double error = pairs.train(shape_, turned, anchor);
        if (error >= least) continue;
        least = error;
        network = std::move(turned);
      }
    }
  }

  /// Ends with the networks whose force solve came closest to the data.
  void settle(UniformLoop& loop) {
    std::vector<Material> best = networks_.kinds;
    double least = HUGE_VAL;
    int idle = 0;
    Leap leap(strain_);
    for (int count = 0; count < most_passes && idle < patience; ++count) {
      try {
        const std::vector<TrainingPairs> pairs = loop.solve(networks_, loads_);
        idle = loop.misfit() < (1 - least_gain) * least ? 0 : idle + 1;
        const bool is_best = loop.misfit() < least;
        if (is_best) std::tie(least, best) = std::pair(loop.misfit(), networks_.kinds);
        train(loop, pairs, false);
        if (is_best) has_settled_ = history_.back().change < 0.01;
        leap.consider(loop.misfit(), networks_.kinds);
      } catch (const ConvergenceError&) {
        if (count == 0) throw;
        break;
      }
    }
    networks_.kinds = std::move(best);
  }

  const Problem& problem_;
  fem::Materials networks_;
  double strain_;
  std::vector<double> loads_;
  const Progress& progress_;
  /// The weights that are trained besides the moduli.
  std::vector<std::size_t> shape_;
  std::vector<Iteration> history_;
  bool has_settled_ = false;
};

/// The judge's intervals, stretched so that they reach as far round these laws' moduli.
std::vector<Reach> intervals_of(const Laws& laws, const Reconstruction& judge) {
  std::vector<Reach> intervals;
  const std::vector<double>& labels = judge.maps.at("tissue").values;
  for (std::size_t part = 0; part < laws.materials.size() && !judge.solid.relative; ++part) {
    const std::size_t point = std::ranges::find(labels, part) - labels.begin();
    const double modulus = judge.maps.at("youngs_modulus").values[point];
    const double width = judge.maps.at("youngs_modulus_high").values[point] / modulus;
    const double gap = modulus / material::youngs_modulus(laws.materials[part]);
    intervals.push_back({std::min(1.0, gap) / width, std::max(1.0, gap) * width});
  }
  return intervals;
}

}  // namespace

Reconstruction learn_uniform_law(const Study& study, const std::vector<Noise>& noise, const Model& model,
                                 double cell_size, const Options& options, const Reconstruction& judge,
                                 const Progress& progress) {
  const LinearStart start = train_as_linear(
      study, noise, cell_size, straight_network(model.material, 1, pretrain_modulus(options)), progress);
  const auto problem =
      std::make_shared<const Problem>(build_problem(study, noise, cell_size, model.behavior));
  Laws laws =
      same_in_each_part(study, problem->domain->mesh(), starting_network(study, model, start.network));
  laws.strain = strain_reached(noise);
  Learner learner(*problem, laws, start.loads_for(*problem), progress);
  learner.learn(std::isnan(study.body->poisson));
  laws.materials = learner.networks();
  if (would_lock(study, laws))
    return learn_uniform_law(with_split_cells(study), noise, model, cell_size, options, judge, progress);

  Reconstruction result =
      describe_laws(study, laws, *start_fit(problem, laws.on_cells()), intervals_of(laws, judge));
  result.method = Method::autoprogressive;
  result.history = learner.history();
  result.converged = learner.has_settled();
  result.warnings = judge.warnings;
  return result;
}

}  // namespace palpate::inverse
