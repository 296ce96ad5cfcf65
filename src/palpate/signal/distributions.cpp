#include "palpate/signal/distributions.h"

#include <boost/math/distributions/fisher_f.hpp>
#include <boost/math/distributions/students_t.hpp>

namespace palpate::signal {
namespace {

namespace math = boost::math;
namespace policies = math::policies;

using Quiet =
    policies::policy<policies::domain_error<policies::ignore_error>,
                     policies::overflow_error<policies::ignore_error>, policies::promote_double<false>>;
using Student = math::students_t_distribution<double, Quiet>;
using Fisher = math::fisher_f_distribution<double, Quiet>;

}  // namespace

double student_cdf(double t, double freedom) { return math::cdf(Student(freedom), t); }

double student_quantile(double probability, double freedom) {
  return math::quantile(Student(freedom), probability);
}

double fisher_quantile(double probability, double numerator_freedom, double denominator_freedom) {
  return math::quantile(Fisher(numerator_freedom, denominator_freedom), probability);
}

}  // namespace palpate::signal
