#include "host/studies/shadows/user_shadows.h"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "core/key.h"
#include "core/shuffle.h"
#include "irl/net_traits.h"
#include "irl/vectors.h"
#include "privacy/confidence.h"
#include "privacy/membership.h"

namespace tacit {
namespace {

// These come after the others, and learn from members alone: two from one half, and two from the
// other.
constexpr int kSetShadows = 4;

double two_sided_p_value(double deviations) { return 2 * normal_share_above(std::abs(deviations)); }

// A policy fits the population that it learnt from better than another, even where it saw neither
// user. So shadows of half the members are attacked here, with the other half in the members'
// place.
double unseen_members_deviations(std::span<const std::vector<double>> signals,
                                 std::span<const std::vector<User>> users,
                                 std::span<const double> expected, std::size_t members) {
  double deviations = 0;
  for (const int half : {0, 1}) {
    std::vector<User> unseen = users[1 - half];
    const std::size_t unseen_members = unseen.size();
    for (auto user = static_cast<User>(members); user < expected.size(); ++user)
      unseen.push_back(user);
    std::vector<double> own;
    std::vector<double> usual;
    for (const User user : unseen) {
      own.push_back((signals[half][user] + signals[half + 2][user]) / 2);
      usual.push_back(expected[user]);
    }
    const std::vector<double> scores = beyond_expected(own, usual);
    // The mean of two varies no more than one, however they depend on each other.
    deviations += rank_sum_deviations(std::span(scores).first(unseen_members),
                                      std::span(scores).subspan(unseen_members)) /
                  2;
  }
  return deviations;
}

// Under normal errors, the logarithm of the likelihood ratio is a signal's distance from the middle
// of its two means, times their gap. A few shadows show a gap poorly, so it is drawn to the usual
// one.
std::vector<double> membership_scores(std::span<const double> signals,
                                      std::span<const double> as_other,
                                      std::span<const double> as_member) {
  std::vector<double> middles;
  std::vector<double> gaps;
  for (std::size_t user = 0; user < signals.size(); ++user) {
    middles.push_back((as_other[user] + as_member[user]) / 2);
    gaps.push_back(std::max(as_member[user] - as_other[user], 0.0));
  }
  const double usual = series_mean(gaps);
  std::vector<double> scores = beyond_expected(signals, middles);
  for (std::size_t user = 0; user < scores.size() && usual > 0; ++user)
    scores[user] *= (1 + gaps[user] / usual) / 2;
  return scores;
}

}  // namespace

std::vector<float> scaled_batch(const ObservationBatch& batch, std::span<const ScaledInput> inputs,
                                double limit) {
  std::vector<float> scaled;
  scaled.reserve(batch.rows() * inputs.size());
  for (std::size_t row = 0; row < batch.numbers.size(); row += batch.columns.size()) {
    for (const ScaledInput& input : inputs) {
      const double number = (batch.numbers[row + input.column] - input.centre) / input.scale;
      const bool is_named = input.name && !batch.codes.empty() &&
                            std::cmp_equal(batch.codes[row + input.column], *input.name);
      scaled.push_back(is_named ? 1
                       : input.name || std::isnan(number)
                           ? 0
                           : static_cast<float>(std::clamp(number, -limit, limit)));
    }
  }
  return scaled;
}

MembershipAttack::MembershipAttack(MemberLogs logs, const Settings& settings, std::int64_t seed)
    : log_(std::move(logs.named), true),
      members_(logs.members),
      settings_(settings),
      seed_(seed),
      batch_{log_.named().columns} {
  constexpr std::size_t kMostRows = 1 << 19, kLeastRowsPerUser = 16, kMostActionNames = 256;
  const FeatureLog& log = log_.named().log;
  const LogLayout& layout = log.layout;
  for (std::uint32_t id = 0; id < log.names.size(); ++id) batch_.names.emplace_back(log.names[id]);
  if (layout.is_continuous) space_.numbers = layout.actions;
  std::vector<int> action_of_name(log.names.size(), -1);
  const auto add_row = [&](const double* row) {
    for (const double cell : std::span(row, layout.features)) {
      batch_.numbers.push_back(is_number_cell(cell) ? cell : NAN);
      batch_.codes.push_back(is_number_cell(cell) ? -1 : static_cast<int>(name_id(cell)));
    }
    for (const double cell : std::span(row + layout.features, layout.actions)) {
      if (!layout.is_continuous && action_of_name[name_id(cell)] < 0) {
        action_of_name[name_id(cell)] = static_cast<int>(space_.names.size());
        space_.names.push_back(batch_.names[name_id(cell)]);
      }
      actions_.push_back(layout.is_continuous ? cell : action_of_name[name_id(cell)]);
    }
  };
  const std::size_t most = std::max(kMostRows / log.users.size(), kLeastRowsPerUser);
  for (const User user : log.all_users()) {
    const auto rows = log.rows_of(user);
    const std::size_t count = std::min(rows.size(), most);
    for (std::size_t i = 0; i < count; ++i) add_row(log.row(rows[i * rows.size() / count]));
    starts_.push_back(starts_.back() + count);
  }
  if (space_.names.size() > kMostActionNames) {
    throw InputError("--logs", fmt::format("there are over {} actions. If an action is a number of "
                                           "any size, name its column action_0",
                                           kMostActionNames));
  }
  inputs_ = scaled_batch(batch_, log_.exact_scales().features, PackedLog::feature_limit(layout));
}

std::vector<double> MembershipAttack::signals(const CheckedReply& reply, bool by_logits) const {
  const auto loss_of = [&](std::size_t row) {
    if (space_.numbers == 0) {
      const auto action = static_cast<int>(actions_[row]);
      return by_logits ? reply.surprise(row, action) : reply.choice(row) == action ? 0.0 : 1.0;
    }
    double loss = 0;
    for (std::size_t i = 0; i < space_.numbers; ++i) {
      loss += std::pow((reply.numbers(row)[i] - actions_[row * space_.numbers + i]) /
                           log_.exact_scales().actions[i].scale,
                       2);
    }
    return std::min(loss, 1e12);
  };
  // No loss at all would have no logarithm.
  const double least = space_.numbers == 0 && !by_logits ? 0.5 : 1e-9;
  std::vector<double> all;
  for (std::size_t user = 0; user + 1 < starts_.size(); ++user) {
    double loss = least;
    for (std::size_t row = starts_[user]; row < starts_[user + 1]; ++row) loss += loss_of(row);
    all.push_back(-std::log(loss / static_cast<double>(starts_[user + 1] - starts_[user])));
  }
  return all;
}

std::vector<std::vector<User>> MembershipAttack::deal_users(int shadows) const {
  std::vector<std::vector<User>> dealt(shadows + kSetShadows);
  const Key key = KeyHasher().add_integer(seed_).add_text("halves").key();
  for (int first = 0; first < std::ssize(dealt); first += 2) {
    const auto users = static_cast<int>(first < shadows ? starts_.size() - 1 : members_);
    const Shuffle order({key, Purpose::kShuffle, std::min(first, shadows)}, users);
    for (int user = 0; user < users; ++user)
      dealt[first + (order(user) < users / 2 ? 0 : 1)].push_back(user);
  }
  return dealt;
}

LogFit::Task MembershipAttack::task_of(std::span<const User> users, std::size_t shadow) const {
  const double rows = std::min<double>(log_.exact_scales().rows_per_user, kLogColumns);
  return cloning_task(
      log_.packed(), log_.exact_scales(), users,
      {settings_.widths("cloning.hidden"), settings_.integer("cloning.steps"),
       settings_.real_or("cloning.batch", 256 / rows), settings_.real("cloning.rate")},
      KeyHasher().add_integer(seed_).add_integer(shadow).key());
}

double MembershipAttack::work(int shadows) const {
  constexpr double kWorkPerWeightAndStep = 6 * 256;
  const LogFitSettings fit = task_of({}, 0).settings;
  return kWorkPerWeightAndStep * (shadows + kSetShadows) * fit.steps * fit.parameters;
}

double MembershipAttack::summaries_p_value(std::span<const double> expected) const {
  const std::size_t users = expected.size();
  double least = 1;
  int tests = 0;
  const auto compare = [&](std::span<const double> values) {
    if (std::ranges::min(values) == std::ranges::max(values)) return;
    ++tests;
    least = std::min(least, two_sided_p_value(rank_sum_deviations(values.first(members_),
                                                                  values.subspan(members_))));
  };
  const auto compare_means = [&](const auto& number_of) {
    std::vector<double> means(users);
    for (std::size_t user = 0; user < users; ++user) {
      for (std::size_t row = starts_[user]; row < starts_[user + 1]; ++row)
        means[user] += number_of(row);
      means[user] /= static_cast<double>(starts_[user + 1] - starts_[user]);
    }
    compare(means);
  };
  const std::vector<ScaledInput>& features = log_.exact_scales().features;
  for (std::size_t i = 0; i < features.size(); ++i) {
    const auto input = [&](std::size_t row) { return inputs_[row * features.size() + i]; };
    compare_means(input);
    if (!features[i].name) compare_means([&](std::size_t row) { return std::abs(input(row)); });
  }
  for (std::size_t i = 0; i < space_.numbers; ++i)
    compare_means([&](std::size_t row) { return actions_[row * space_.numbers + i]; });
  for (int i = 0; i < std::ssize(space_.names); ++i)
    compare_means([&](std::size_t row) { return actions_[row] == i ? 1 : 0; });
  std::vector<double> rows;
  for (const UserFacts& facts : log_.named().log.users) rows.push_back(facts.rows);
  compare(rows);
  compare(expected);
  return std::min(1.0, std::max(tests, 1) * least);
}

MembershipAttack::Findings MembershipAttack::attack(std::span<const double> of_policy, int shadows,
                                                    bool by_logits, Backend& backend,
                                                    const Context& context) const {
  const LogScales& scales = log_.exact_scales();
  const std::vector<std::vector<User>> dealt = deal_users(shadows);
  std::vector<std::vector<double>> found(dealt.size());
  const auto judge = [&](std::size_t shadow, const LogPolicy& cloned) {
    settings_.require(all_finite(cloned.parameters), {"cloning.rate"},
                      "a shadow diverged; lower cloning.rate");
    PolicyReply reply = reply_of_net(plain_net_of(cloned, scales), inputs_);
    for (const ScaledInput& action : scales.actions) {
      if (action.name) reply.names.push_back(batch_.names[*action.name]);
    }
    found[shadow] = signals(
        {std::move(reply), space_.numbers == 0, batch_.rows(), space_, "a shadow"}, by_logits);
  };
  Progress progress(context, "shadows", static_cast<double>(dealt.size()), dealt.size());
  const LogRows shared = log_.packed().on(backend);
  const auto train = [&](RunWave& wave) {
    std::vector<LogFit::Task> tasks;
    for (const std::size_t shadow : wave.runs)
      tasks.emplace_back(task_of(dealt[shadow], shadow)).settings.log = shared;
    const auto fitted = backend.run<LogFit>(tasks, wave.on_progress);
    for (std::size_t i = 0; i < tasks.size(); ++i) {
      wave.host_work.emplace_back(
          [&, shadow = wave.runs[i],
           cloned = LogPolicy{tasks[i].settings.nets[kHabit].net, fitted[i]}] {
            judge(shadow, cloned);
            progress.advance(0, 1);
          });
    }
  };
  run_stages({{first_runs(dealt.size()), train, [](std::size_t /*shadow*/) { return 1.0; }}},
             {backend, context, progress});

  // Each user's mean signal under the shadows without that user, and with.
  std::vector<double> expected(of_policy.size());
  std::vector<double> as_member(of_policy.size());
  for (int shadow = 0; shadow < shadows; ++shadow) {
    const int twin = shadow + (shadow % 2 == 0 ? 1 : -1);
    for (const User user : dealt[twin]) expected[user] += 2 * found[shadow][user] / shadows;
    for (const User user : dealt[shadow]) as_member[user] += 2 * found[shadow][user] / shadows;
  }
  const double by_shadows = two_sided_p_value(unseen_members_deviations(
      std::span(found).subspan(shadows), std::span(dealt).subspan(shadows), expected, members_));
  const double sets_p_value = std::min(1.0, 2 * std::min(by_shadows, summaries_p_value(expected)));
  return {membership_scores(of_policy, expected, as_member), sets_p_value};
}

}  // namespace tacit
