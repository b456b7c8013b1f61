#include "tacit/learner.h"

#include <cmath>
#include <mutex>
#include <unordered_set>

#include <fmt/format.h>
#include <unistd.h>

#include "core/key.h"
#include "host/base/error.h"
#include "host/base/text.h"
#include "host/base/text_file.h"
#include "host/data/table/spelling.h"
#include "host/studies/control/runs.h"
#include "host/studies/control/user_privacy.h"
#include "privacy/outside_learner.h"
#include "privacy/secret_noise.h"
#include "verbs/certificate.h"
#include "verbs/json_forms.h"
#include "verbs/layout.h"
#include "verbs/values.h"
#include "verbs/verb.h"
#include "verbs/weights_file.h"

namespace tacit {
namespace {

constexpr int kMaxObservations = 65'536;
constexpr double kMaxEpisodeNumbers = 1e8;

void check_actions(const LearnerRequest& request) {
  const auto& [low, high] = request.box;
  if (low.empty() && high.empty()) {
    if (request.actions >= 2 && std::cmp_less_equal(request.actions, kMaxActions)) return;
    throw InputError("actions", fmt::format("give how many there are, from 2 to {}, not {}",
                                            kMaxActions, request.actions));
  }
  if (request.actions > kMaxActionSize || std::cmp_not_equal(request.actions, low.size()) ||
      high.size() != low.size()) {
    throw InputError("actions", fmt::format("a continuous action has 1 to {} numbers, each with a "
                                            "lower and an upper bound",
                                            kMaxActionSize));
  }
  for (std::size_t i = 0; i < low.size(); ++i) {
    if (low[i] < high[i] && std::isfinite(high[i] - low[i])) continue;
    throw InputError("actions", fmt::format("number {} has the bounds {} and {}; both must be "
                                            "finite, and the first must be the lower",
                                            i, low[i], high[i]));
  }
}

Settings learner_settings(const LearnerRequest& request) {
  if (request.observations < 1 || request.observations > kMaxObservations)
    throw InputError("observations",
                     fmt::format("give how many numbers one has, from 1 to {}, not {}",
                                 kMaxObservations, request.observations));
  check_actions(request);
  const std::vector<Assignment> all = as_assignments(request.settings);
  Settings settings(StudyKind::kControl);
  for (const Assignment& given : all) {
    if (given.key == "actor_critic.users")
      throw InputError(given.place, "the number of users is an argument of its own");
    if (given.key != "delta" && given.key != "discount" && !given.key.starts_with("actor_critic."))
      throw InputError(given.place, given.key + " has no effect on a private learner");
  }
  apply_overrides(settings, all);
  settings.set("actor_critic.users", request.users, "users");
  settle_discount(settings, Learner::kActorCritic, !request.box.low.empty());
  return settings;
}

Scaling declared_scaling(const Settings& settings, int observations, const Context& context) {
  const Json& scales = settings.at("actor_critic.scales");
  settings.require(scales.empty() || std::cmp_equal(scales.size(), observations),
                   {"actor_critic.scales"},
                   fmt::format("there are {} scales, and an observation has {} numbers",
                               scales.size(), observations));
  const double reward_factor =
      settings.real_or("actor_critic.reward_scale", 1 - settings.real("discount"));
  settings.require(
      reward_factor > 0, {"discount"},
      "with a discount of 1, give a reward scale that brings an episode's return to about 1");
  if (scales.empty())
    notify(context,
           "note: without scales, the learner takes observations as they are. Unless they are of a "
           "size near 1, give their typical sizes.");
  Scaling scaling{std::vector<float>(observations), {}, static_cast<float>(reward_factor)};
  for (int i = 0; i < observations; ++i)
    scaling.factors.push_back(scales.empty() ? 1 : static_cast<float>(1 / to_double(scales[i])));
  return scaling;
}

OutsideLearner make_learner(const LearnerRequest& request, const Settings& settings,
                            const Context& context) {
  const WorldSizes sizes{.observations = request.observations,
                         .actions = request.actions,
                         .is_continuous = !request.box.low.empty()};
  UserSettings learner = user_settings(settings, sizes, request.epsilon);
  learner.key = KeyHasher().add_integer(secret_word()).key();
  return {learner, declared_scaling(settings, request.observations, context),
          user_sigma(settings, request.epsilon)};
}

// A message does not quote a user's numbers.
void require_floats(const std::vector<double>& values, std::size_t width,
                    const std::string& place) {
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (std::abs(values[i]) <= 1e30) continue;
    throw InputError(values.size() > width ? fmt::format("{}, step {}", place, i / width) : place,
                     "each number must be finite, and at most 1e30 in size");
  }
}

// Within a bound's own rounding, an action counts as clipped there.
double between_bounds(double number, double low, double high) {
  const double rounding = 0x1p-23 * std::max(std::abs(low), std::abs(high));
  if (number <= low + rounding) return -1;
  return number >= high - rounding ? 1 : 2 * (number - low) / (high - low) - 1;
}

// As OutsideLearner takes them.
std::vector<double> checked_actions(const UserEpisode& episode, int choices, const ActionBox& box) {
  const std::size_t size = box.low.size();
  if (size == 0 ? !episode.continuous_actions.empty() : !episode.actions.empty())
    throw InputError("actions",
                     size == 0 ? "this learner's are discrete" : "this learner's are continuous");
  if (size == 0) {
    for (std::size_t step = 0; step < episode.actions.size(); ++step) {
      if (episode.actions[step] >= 0 && episode.actions[step] < choices) continue;
      throw InputError(fmt::format("actions, step {}", step),
                       fmt::format("actions run from 0 to {}", choices - 1));
    }
    return {episode.actions.begin(), episode.actions.end()};
  }
  std::vector<double> actions = episode.continuous_actions;
  if (actions.size() % size != 0)
    throw InputError("actions", fmt::format("each has {} numbers", size));
  require_floats(actions, size, "actions");
  for (std::size_t i = 0; i < actions.size(); ++i)
    actions[i] = between_bounds(actions[i], box.low[i % size], box.high[i % size]);
  return actions;
}

void check_episode(const UserEpisode& episode, std::size_t steps, const NetPair& pair) {
  const std::size_t width = pair.observations();
  if (steps == 0) throw InputError("actions", "an episode has at least one");
  if (static_cast<double>(steps * (width + UserEpisodes::fields(pair))) > kMaxEpisodeNumbers)
    throw InputError("actions", "an episode holds a hundred million numbers at most");
  if (episode.rewards.size() != steps)
    throw InputError("rewards",
                     fmt::format("there are {}, for {} actions", episode.rewards.size(), steps));
  if (episode.observations.size() != (steps + 1) * width) {
    throw InputError("observations", fmt::format("{} actions need {} observations of {} numbers: "
                                                 "one before each action, and one after the last",
                                                 steps, steps + 1, width));
  }
  require_floats(episode.observations, width, "observations");
  require_floats(episode.rewards, 1, "rewards");
}

}  // namespace

struct PrivateLearner::State {  // NOLINT(bugprone-exception-escape): a null Json cannot throw.
  LearnerCertificate certificate;
  OutsideLearner learner;
  ActionBox box;
  Json trainer;
  std::unordered_set<std::string> named_users = {};
  std::mutex mutex = {};
  pid_t process = getpid();

  // No refusal here depends on an episode's contents.
  std::unique_lock<std::mutex> begin_turn(const std::string& user) {
    if (getpid() != process) {
      throw InputError("PrivateLearner",
                       "this is a forked copy, and copies that learn would undo each other's "
                       "noise. Send the episodes to the process that made the learner");
    }
    if (trim(user).empty())
      throw InputError("user", "each episode needs its user's name, since ε covers one per user");
    std::unique_lock lock(mutex);
    if (learner.users() == learner.settings().users) {
      throw InputError("user", fmt::format("this learner was declared for {} users and has had "
                                           "them all; its noise is not enough for more",
                                           learner.users()));
    }
    if (!named_users.insert(user_key(user)).second)
      throw InputError("user", "this one has had a turn already, and ε covers only one");
    return lock;
  }

  PlainNet policy() {
    const std::lock_guard lock(mutex);
    return actor_of(learner.settings().pair, learner.parameters(), learner.scaling(), box);
  }

  std::vector<float> act(const std::vector<double>& observation, bool greedy) {
    const std::size_t width = learner.settings().pair.observations();
    if (observation.size() != width)
      throw InputError("observation", fmt::format("it has {} numbers, and this learner takes {}",
                                                  observation.size(), width));
    require_floats(observation, width, "observation");
    std::optional<Random> random;
    if (!greedy) random.emplace(Stream{key_of(secret_word()), Purpose::kStep, 0}, 0);
    const std::lock_guard lock(mutex);
    return learner.act(observation, random);
  }
};

PrivateLearner::PrivateLearner(const LearnerRequest& request, const Context& context) {
  const Settings settings = learner_settings(request);
  if (request.epsilon == HUGE_VAL)
    throw InputError(
        "--epsilon inf",
        "a private learner needs a finite ε; a large one, such as 100, adds little noise");
  const LearnerCertificate certificate = certify_learner(request.epsilon, settings);
  const Method& method = find_named(control_methods(), certificate.mechanism, "method", "");
  state_ =
      std::make_unique<State>(certificate, make_learner(request, settings, context), request.box,
                              describe_trainer(method, settings, request.epsilon));
}

PrivateLearner::~PrivateLearner() = default;

int PrivateLearner::act(const std::vector<double>& observation, bool greedy) {
  if (!state_->box.low.empty()) throw InputError("act", "a learner with a box has act_in_box");
  return to_int(state_->act(observation, greedy).front());
}

std::vector<double> PrivateLearner::act_in_box(const std::vector<double>& observation,
                                               bool greedy) {
  const auto& [low, high] = state_->box;
  if (low.empty()) throw InputError("act_in_box", "this learner has no box");
  std::vector<double> action;
  for (const float number : state_->act(observation, greedy))
    action.push_back(within_bounds(number, low[action.size()], high[action.size()]));
  return action;
}

void PrivateLearner::add_episode(const UserEpisode& episode) {
  const auto lock = state_->begin_turn(episode.user);
  OutsideLearner& learner = state_->learner;
  const int turn = learner.users();
  try {
    const NetPair& pair = learner.settings().pair;
    const std::vector<double> actions = checked_actions(episode, pair.actions(), state_->box);
    check_episode(episode, actions.size() / pair.action_rows(), pair);
    learner.add_episode(episode.observations, actions, episode.rewards, episode.terminated);
  } catch (...) {
    if (learner.users() == turn) learner.skip_user();
    throw;
  }
}

void PrivateLearner::skip(const std::string& user) {
  const auto lock = state_->begin_turn(user);
  state_->learner.skip_user();
}

int PrivateLearner::users_seen() const {
  const std::lock_guard lock(state_->mutex);
  return state_->learner.users();
}

const LearnerCertificate& PrivateLearner::certificate() const { return state_->certificate; }
std::vector<LinearLayer> PrivateLearner::layers() const { return layers_of(state_->policy()); }

std::string PrivateLearner::activation() const {
  return activation_name(state_->learner.settings().pair.nets[kActor]);
}

void PrivateLearner::save(const std::string& file) const {
  check_weights_target(file);
  Json about = state_->trainer;
  about["certificate"] = as_json(certificate());
  write_weights(file, state_->policy(), about);
}

Answer answer_of(const LearnerCertificate& certificate) {
  const Json fields = as_json(certificate);
  Json numbers = fields;
  std::string sentences;
  for (const char* key : {"covers", "does_not_cover", "neighbours", "public", "mechanism"}) {
    sentences += "\n" + wrapped(key + (": " + to_text(fields[key])), 2);
    numbers.erase(key);
  }
  return {fields, format_fields(numbers) + sentences + "\n"};
}

}  // namespace tacit
