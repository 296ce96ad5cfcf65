#pragma once

// Each gives `missing` (NaN) for arguments outside its domain.
namespace palpate::signal {

/// Student's t; the degrees of freedom need not be whole.
double student_cdf(double t, double freedom);
double student_quantile(double probability, double freedom);

/// Fisher's F.
double fisher_quantile(double probability, double numerator_freedom, double denominator_freedom);

}  // namespace palpate::signal
