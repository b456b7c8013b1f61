#include "envs/finite/planning.h"
#include "kernels/tabular/vi.h"
#include "tests/support/backends.h"
#include "tests/support/compare.h"
#include "tests/support/reference_net.h"
#include "tests/support/tasks.h"

using namespace tacit;
using namespace tacit::test;

namespace {

TabularVi::Settings sweeps_over(const Mdp& mdp, const MdpRows& rows, int sweeps) {
  TabularVi::Settings settings{
      {3, 4}, mdp.states(), mdp.actions(), static_cast<int>(rows.next.size()), mdp.discount()};
  settings.sweeps = sweeps;
  return settings;
}

Numbers plus_noise(Numbers values, double deviation, const Stream& stream) {
  for (int i = 0; i < static_cast<int>(values.size()); ++i) {
    values[i] += deviation * reference_normal(stream.draw(i).x, stream.draw(i).y);
  }
  return values;
}

}  // namespace

TEST_SUITE_BEGIN("kernels");

TEST_CASE("lake-vi plans exactly for a noisy reward, in either form") {
  const LakeMap map{"", 4, "SFOHFAFFSFHG"};
  const LakeRules rules{.wind = 0.4, .discount = 0.6};
  const Mdp mdp = make_lake(map, rules);
  const MdpRows rows(mdp);
  std::vector<TabularVi::Task> tasks(3, {sweeps_over(mdp, rows, 1000), &rows});
  for (TabularVi::Task& task : tasks) {
    task.settings.reward_noise = 3;
    task.settings.tolerance = 1e-9;
  }
  tasks[1].settings.reward_form = RewardForm::kPerAction;
  tasks[2].settings.sweeps = 20;
  const Stream stream{{3, 4}, Purpose::kRewardNoise, 0};
  const std::vector<Mdp> noisy = {
      mdp.with_state_rewards(plus_noise(state_rewards(map, rules), 3, stream)),
      mdp.with_action_rewards(plus_noise(mdp.expected_rewards(), 3, stream))};
  on_each_backend(
      [&](Backend& backend) {
        const auto results = backend.run<TabularVi>(tasks);
        for (const int i : {0, 1}) {
          CHECK(results[i].converged);
          CHECK(relative_error(results[i].rewards, noisy[i].expected_rewards()) < 1e-5);
          CHECK(relative_error(results[i].q_values,
                               q_table(noisy[i], value_iteration(noisy[i]).values)) < 1e-5);
        }
        CHECK_FALSE(results[2].converged);
      },
      40);
}

TEST_CASE("lake-vi takes each sweep's values from the noisy Q-values alone") {
  const Mdp mdp = with_gaps(random_mdp(150, 3, 2), 1);
  const MdpRows rows(mdp);
  TabularVi::Settings settings = sweeps_over(mdp, rows, 19);
  settings.backup_noise = 2;
  Numbers values(mdp.states(), 0.0);
  Numbers expected;
  for (int sweep = 0; sweep < settings.sweeps; ++sweep) {
    expected = plus_noise(q_table(mdp, values), 2, {settings.key, Purpose::kBackupNoise, sweep});
    for (int state = 0; state < mdp.states(); ++state) {
      const auto row = expected.begin() + state * 3;
      if (mdp.is_terminal(state)) std::fill_n(row, 3, 0.0);
      values[state] = *std::max_element(row, row + 3);
    }
  }
  std::replace(expected.begin(), expected.end(), -HUGE_VAL, 0.0);
  on_each_backend(
      [&](Backend& backend) {
        CHECK(relative_error(backend.run<TabularVi>({{settings, &rows}})[0].q_values, expected) <
              1e-5);
      },
      1);
}

TEST_SUITE_END();
