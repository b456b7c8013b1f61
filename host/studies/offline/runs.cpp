#include "host/studies/offline/runs.h"

#include "core/key.h"
#include "host/studies/control/games.h"

namespace tacit {
namespace {

struct OfflineTrial {
  explicit OfflineTrial(const OfflineRun& given)
      : run(given),
        key(KeyHasher()
                .add_integer(run.seed)
                .add_text(run.method->name)
                .add_real(run.epsilon)
                .key()),
        noise(bytes_from(key)) {}

  const OfflineRun& run;
  Key key;
  SecretNoise noise;
  std::vector<User> users;
  std::optional<LogLearning> learning;  // Not for cloning.
  const LogScales* scales = nullptr;
  LogFit::Task fit;
  std::optional<ModelPpo::Task> plan;
  LogPolicy policy;
  PlainNet in_world;
  double score = NAN;
  std::string status = "ok", refusal;
};

class OfflineWave {
 public:
  OfflineWave(std::span<const OfflineRun> runs, const StudyLog& log, const Workers& workers,
              const OnProgress& on_progress)
      : trials_(runs.begin(), runs.end()),
        log_(log),
        workers_(workers),
        on_progress_(on_progress) {}

  void train() {
    const bool plans = !clones() && log_.named().log.layout.needs_planning();
    on_host([&](OfflineTrial& trial, std::size_t /*place*/) { prepare(trial); });
    const LogRows shared = log_.packed().on(workers_.backend);
    const auto fitted = on_backend<LogFit>(plans ? 0.7 : 1, [&](const OfflineTrial& trial) {
      LogFit::Task task = trial.fit;
      task.settings.log = shared;
      return task;
    });
    on_host([&](OfflineTrial& trial, std::size_t place) {
      if (clones()) {
        trial.policy = {trial.fit.settings.nets[kHabit].net, fitted[place]};
        return;
      }
      FittedNets nets(trial.fit, fitted[place]);
      trial.learning->take_fit(nets);
      trial.policy = trial.learning->policy();
      if (plans) trial.plan = trial.learning->plan_task(nets, trial.key);
    });
    if (!plans) return;
    const auto planned =
        on_backend<ModelPpo>(0.3, [](const OfflineTrial& trial) { return *trial.plan; });
    on_host([&](OfflineTrial& trial, std::size_t place) {
      trial.learning->take_plan(*trial.plan, planned[place]);
      trial.policy = trial.learning->policy();
    });
  }

  void score(const ControlWorld* world) {
    on_host([&](OfflineTrial& trial, std::size_t /*place*/) {
      if (!all_finite(trial.policy.parameters)) {
        trial.status = "diverged";
      } else if (world != nullptr) {
        trial.in_world = log_.for_world(trial.policy, *trial.scales, *world);
      } else {
        trial.score = log_.score(trial.policy, *trial.scales);
      }
    });
    if (world == nullptr) return;
    std::vector<ControlRollout::Task> tasks;
    const std::vector<OfflineTrial*> trials = going_on();
    for (const OfflineTrial* trial : trials) {
      const Settings& settings = *trial->run.settings;
      tasks.push_back(games_of(*world, world->env(settings), trial->in_world, trial->key,
                               settings.integer("evaluation.episodes")));
    }
    const auto games =
        world->run<ControlRollout>(workers_.backend, tasks, stop_check(workers_.context));
    for (std::size_t i = 0; i < trials.size(); ++i) {
      if (games[i].fault) trials[i]->status = ControlWorld::status_of(games[i].fault);
      if (!games[i].fault) trials[i]->score = games[i].reward;
    }
  }

  std::vector<FinishedRun> records() const {
    std::vector<FinishedRun> all;
    for (const OfflineTrial& trial : trials_) {
      const Json row = {{"privacy_unit", std::isfinite(trial.run.epsilon) ? "user" : "none"},
                        {"sigma", trial.learning ? Json(trial.learning->plan().sigma) : Json()},
                        {"status", trial.status},
                        {"return", json_number(trial.score)},
                        {"logged_return", json_number(log_.logged_return())}};
      FinishedRun& finished = all.emplace_back(FinishedRun{{{"rows", Json::array({row})}}});
      if (!trial.refusal.empty()) finished.record["refusal"] = trial.refusal;
      if (trial.status != "ok") continue;
      const PlainNet policy = plain_net_of(trial.policy, *trial.scales);
      finished.record.update(describe_policy(policy));
      finished.record.update(describe_inputs(log_.named(), *trial.scales));
      add_net(finished.weights, "policy", policy.net, policy.parameters, Numbering::kSequential);
    }
    return all;
  }

 private:
  bool clones() const { return trials_.front().run.method->learner == Learner::kCloning; }

  std::vector<OfflineTrial*> going_on() {
    std::vector<OfflineTrial*> some;
    for (OfflineTrial& trial : trials_) {
      if (trial.status == "ok") some.push_back(&trial);
    }
    return some;
  }

  // Calls body(trial, its place among those that go on).
  template <class Body>
  void on_host(Body body) {
    const std::vector<OfflineTrial*> trials = going_on();
    run_parallel(trials.size(), trials.size() > 1 ? thread_count(workers_.context) : 1,
                 [&](std::size_t i) {
                   try {
                     body(*trials[i], i);
                   } catch (const UnusableLog& error) {
                     trials[i]->status = "refused";
                     trials[i]->refusal = error.what();
                   }
                 });
  }

  // `share` is of a run's time.
  template <class Kernel, class Make>
  std::vector<typename Kernel::Result> on_backend(double share, Make make) {
    std::vector<typename Kernel::Task> tasks;
    for (const OfflineTrial* trial : going_on()) tasks.push_back(make(*trial));
    on_progress_(share * static_cast<double>(trials_.size() - tasks.size()));
    if (tasks.empty()) return {};
    return workers_.backend.run<Kernel>(tasks, [&](double done) { on_progress_(share * done); });
  }

  void prepare(OfflineTrial& trial) const {
    const Settings& settings = *trial.run.settings;
    trial.users = log_.some_users(trial.run.users, trial.run.seed);
    if (clones()) {
      trial.scales = &log_.exact_scales();
      const double rows = std::min<double>(trial.scales->rows_per_user, kLogColumns);
      trial.fit = cloning_task(
          log_.packed(), *trial.scales, trial.users,
          {settings.widths("cloning.hidden"), settings.integer("cloning.steps"),
           settings.real_or("cloning.batch", 256 / rows), settings.real("cloning.rate")},
          trial.key);
      return;
    }
    try {
      trial.learning.emplace(log_.named().log, std::move(trial.users), log_settings_of(settings),
                             trial.run.epsilon, settings.real("delta"), trial.noise);
    } catch (const std::domain_error& error) {
      throw InputError(settings.place({"epsilons", "delta"}), error.what());
    }
    trial.scales = &trial.learning->scales();
    trial.fit = trial.learning->fit_task(log_.packed(), trial.key);
  }

  std::deque<OfflineTrial> trials_;
  const StudyLog& log_;
  const Workers& workers_;
  const OnProgress& on_progress_;
};

}  // namespace

std::vector<FinishedRun> run_offline(std::span<const OfflineRun> runs, const StudyLog& log,
                                     const ControlWorld* world, const Workers& workers,
                                     const OnProgress& on_progress) {
  OfflineWave wave(runs, log, workers, on_progress);
  wave.train();
  wave.score(world);
  return wave.records();
}

}  // namespace tacit
