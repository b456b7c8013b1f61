#include "verbs/vector_world.h"

#include <algorithm>
#include <climits>

#include <fmt/format.h>

#include "core/key.h"
#include "host/worlds/built_in_steps.h"
#include "host/worlds/control_world.h"
#include "verbs/values.h"

namespace tacit {

VectorWorld::VectorWorld(const std::string& env, const Overrides& settings,
                         const Context& context) {
  Study study{"make_vec", {}, Settings(StudyKind::kControl), {}};
  const std::vector<Assignment> given = as_assignments(settings);
  apply_overrides(study.settings, given);
  for (const Assignment& setting : given) {
    if (!is_parameter_key(setting.key))
      throw InputError(setting.place, "a world takes only env.NAME and hold_out.NAME");
  }
  auto world = std::make_shared<ControlWorld>(env, std::filesystem::path(), "world", context);
  apply_parameters(study, {world.get(), 1}, context);
  world_ = std::move(world);
  settings_ = std::make_shared<const Settings>(study.settings);
  // Compiling tells the context, which may not outlive this call.
  WorldInstances(*this, 0, false).advance({});
}

Json VectorWorld::describe() const {
  Json described = world_->describe();
  const WorldSizes& sizes = world_->sizes();
  described.update({{"observations", sizes.observations},
                    {"actions", sizes.actions},
                    {"max_steps", sizes.max_steps},
                    {"low", world_->box().low},
                    {"high", world_->box().high},
                    {"holds_out", world_->held_out_blocks(*settings_) > 0},
                    {"flags", Json::array()}});
  for (std::size_t i = 0; i < world_->parameters().size(); ++i) {
    if (world_->facts().parameters[i].type == WorldFacts::Parameter::Type::kBool)
      described["flags"].push_back(world_->parameters()[i]);
  }
  return described;
}

WorldInstances::WorldInstances(const VectorWorld& world, int count, bool held_out)
    : world_(world.world_),
      call_{.world = world_->env(*world.settings_, "", {held_out}), .instances = count} {
  constexpr int kMostWords = 1 << 28;
  const WorldSizes& sizes = world_->sizes();
  const int most = kMostWords / (sizes.state_words + sizes.observations + 4);
  if (count > most) {
    throw InputError(world_->name(),
                     fmt::format("at most {} instances fit into 1 GB, not {}", most, count));
  }
  states_.resize(std::size_t{1} * count * sizes.state_words);
  lengths_.assign(count, kEndedEpisode);
  returns_.resize(count);
}

void WorldInstances::seed(std::uint64_t key) {
  call_.key = key_of(key);
  call_.time = 0;
  std::ranges::fill(lengths_, kEndedEpisode);
}

void WorldInstances::end(const bool* flags) {
  for (std::size_t i = 0; i < lengths_.size(); ++i) {
    if (flags[i]) lengths_[i] = kEndedEpisode;
  }
}

VectorTotals WorldInstances::advance(const VectorArrays& arrays) {
  if (++call_.time == INT_MAX) {
    call_.key = KeyHasher().add_key(call_.key).key();
    call_.time = 0;
  }
  call_.states = states_.data();
  call_.lengths = lengths_.data();
  call_.returns = returns_.data();
  call_.arrays = arrays;
  if (world_->code() == nullptr) {
    step_built_in_world(call_);
  } else {
    VectorStepper<ControlEnv>::Settings memory{&call_};
    const WorldFile::Kernel code(*world_->code(), kVectorStepTemplate);
    code.on_cpu(best_instruction_set())(reinterpret_cast<std::byte*>(&memory), nullptr, {});
  }
  return call_.totals;
}

std::pair<std::string, std::string> WorldInstances::explain(const WorldFault& fault) const {
  return {ControlWorld::status_of(fault), world_->explain(fault).what()};
}

}  // namespace tacit
