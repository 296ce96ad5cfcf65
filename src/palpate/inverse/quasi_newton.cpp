#include "palpate/inverse/quasi_newton.h"

#include "palpate/core/dot.h"

namespace palpate::inverse {
namespace {

constexpr std::size_t most_pairs = 40;

void add(double factor, const std::vector<double>& term, std::vector<double>& sum) {
  for (std::size_t i = 0; i < sum.size(); ++i) sum[i] += factor * term[i];
}

}  // namespace

void QuasiNewton::complete(Pair& pair) const {
  pair.whole_change = known_(pair.step);
  add(1, pair.change, pair.whole_change);
  pair.curvature = dot(pair.step, pair.whole_change);
}

void QuasiNewton::remember(std::vector<double> step, std::vector<double> change) {
  if (pairs_.size() == most_pairs) pairs_.pop_front();
  complete(pairs_.emplace_back(Pair{std::move(step), std::move(change)}));
}

void QuasiNewton::scale(double factor) {
  for (Pair& pair : pairs_) {
    for (double& entry : pair.change) entry *= factor;
  }
}

void QuasiNewton::set_known_curvature(LinearMap product) {
  known_ = std::move(product);
  for (Pair& pair : pairs_) complete(pair);
}

std::vector<double> QuasiNewton::direction(std::vector<double> gradient,
                                           const LinearMap& preconditioner) const {
  // Nocedal's two loops, over the pairs that curve upwards.
  for (double& slope : gradient) slope = -slope;
  std::vector<double> shares(pairs_.size());
  for (std::size_t k = pairs_.size(); k-- > 0;) {
    if (!(pairs_[k].curvature > 0)) continue;
    shares[k] = dot(pairs_[k].step, gradient) / pairs_[k].curvature;
    add(-shares[k], pairs_[k].whole_change, gradient);
  }
  std::vector<double> step = preconditioner(gradient);
  for (std::size_t k = 0; k < pairs_.size(); ++k) {
    if (pairs_[k].curvature > 0)
      add(shares[k] - dot(pairs_[k].whole_change, step) / pairs_[k].curvature, pairs_[k].step, step);
  }
  return step;
}

}  // namespace palpate::inverse
