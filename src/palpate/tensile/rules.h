#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "palpate/core/units.h"
#include "palpate/signal/statistics.h"
#include "palpate/tensile/curve.h"

namespace palpate::tensile {

struct RuleSettings {
  /// The strain over which the elastic rule averages. Missing is 6% of the curve's span, which is the paper's
  /// 0.03 on aorta.
  double average_window = missing;
  /// The offset rule's shift, in strain. Missing turns the rule off.
  double offset = 0.002;
  /// Draws secants from the curve's onset, so that slack does not move them; otherwise from zero strain.
  bool secants_from_onset = false;
};

/// What a rule works from.
struct RuleInput {
  const Curve& curve;
  const RuleSettings& settings;
  /// Of the highest stress so far, at each point of the curve.
  std::span<const double> slope;
  /// The steepest point up to the maximum, and the line through the stretch around it.
  std::size_t steepest;
  signal::Line line;
};

struct Rule {
  /// As `--yield-method` takes it.
  std::string_view name;
  /// For people.
  std::string_view title;
  /// Completes "The yield point was taken as ...".
  std::string_view definition;
  /// The yield strain: never past the maximum, and `missing` if there is none.
  double (*pick)(const RuleInput&);
};

std::span<const Rule> rules();

struct RulePicks {
  /// In the order of `rules()`; empty if there was no curve.
  std::vector<double> strains;
  /// The line through the steepest stretch.
  signal::Line steepest{missing, missing};

  /// The pick of the rule with this name.
  double of(std::string_view rule) const;
};

/// The curve must not be empty.
RulePicks apply_rules(const Curve& curve, const RuleSettings& settings = {});

}  // namespace palpate::tensile
