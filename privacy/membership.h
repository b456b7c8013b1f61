// The statistics of an attack that tells the users whom a policy learnt from, its members, from
// others. Every number here is of a whole user, since a user's rows are not independent.
#pragma once

#include <span>
#include <vector>

namespace tacit {

// The Mann-Whitney statistic in standard deviations. It is positive where `first` is higher.
double rank_sum_deviations(std::span<const double> first, std::span<const double> second);

// What is left of each signal after a least-squares line on what was expected of it. Users are
// treated alike whatever their set, so under the null they stay exchangeable.
std::vector<double> beyond_expected(std::span<const double> signals,
                                    std::span<const double> expected);

// The share of members who score above all but `accused` of the others.
double members_found(std::span<const double> members, std::span<const double> others,
                     std::size_t accused);

// The most that any attack can reach under a guarantee per user.
struct MembershipCeiling {
  double auc, tpr_at_1_percent;
};
// A Gaussian mechanism allows less than the worst one with the same epsilon and delta.
MembershipCeiling membership_ceiling(double epsilon, double delta, bool is_gaussian);

}  // namespace tacit
