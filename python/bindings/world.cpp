#include "verbs/world.h"

#include "python/bindings/bindings.h"
#include "python/bindings/tables.h"
#include "verbs/names.h"
#include "verbs/values.h"

namespace tacit::python {
namespace {

MdpArrays arrays_from(const Keywords& given) {
  const auto names = [&](const char* argument) {
    std::vector<std::string> all;
    for (const Json& name : given.json(argument)) all.push_back(to_text(name));
    return all;
  };
  MdpArrays arrays{.states = given.get<int>("state_count"),
                   .actions = given.get<int>("action_count"),
                   .name = given.get<std::string>("name"),
                   .parts = names("part_names"),
                   .state_names = names("states"),
                   .action_names = names("actions")};
  if (given.has("start")) arrays.start = from_array<double>(given.object("start"));
  const std::vector<int> moves = from_array<int>(given.object("moves"));
  const std::vector<double> numbers = from_array<double>(given.object("numbers"));
  const std::size_t width = 2 + arrays.parts.size();
  if (moves.size() % 4 != 0 || numbers.size() != moves.size() / 4 * width)
    throw InputError("transitions", "its columns differ in length");
  for (std::size_t row = 0; row < moves.size() / 4; ++row) {
    const int* move = &moves[4 * row];
    const double* own = &numbers[width * row];
    arrays.transitions.push_back(
        {move[0], move[1], move[2], own[0], own[1], move[3] != 0, {own + 2, own + width}});
  }
  return arrays;
}

// The reverse, without the names of states and actions. A transition is a row of `moves` (state,
// action, next state, ends) and one of `numbers` (probability, reward, each part).
nb::dict arrays_to_python(const World& world) {
  const MdpArrays arrays = world.arrays();
  std::vector<int> moves;
  std::vector<double> numbers;
  for (const MdpTransition& row : arrays.transitions) {
    moves.insert(moves.end(), {row.state, row.action, row.next_state, row.terminal ? 1 : 0});
    numbers.insert(numbers.end(), {row.probability, row.reward});
    numbers.insert(numbers.end(), row.parts.begin(), row.parts.end());
  }
  const nb::dict all;
  all["moves"] = to_array(moves);
  all["numbers"] = to_array(numbers);
  all["start"] = to_array(arrays.start);
  all["part_names"] = to_python(Json(arrays.parts));
  return all;
}

nb::object names_to_python(const std::vector<std::string>& names) {
  Json all = Json::array();
  for (const std::string& name : names) all.push_back(json_name(name));
  return to_python(all);
}

nb::object settings_to_python(const World& world) {
  Json all = Json::object();
  for (const Override& setting : world.settings()) all[setting.key] = as_json(setting.value);
  return to_python(all);
}

World load_world(const Keywords& given, Call& call) {
  const Overrides settings = given.settings();
  if (const auto table = table_of(given.object("mdp")))
    return call.run(
        [&](const Context& /*context*/) { return World::from_table(*table, settings); });
  if (const bool is_map = given.has("map"); is_map || given.has("mdp")) {
    const auto file = given.get<std::string>(is_map ? "map" : "mdp");
    return call.run([&](const Context& context) {
      return (is_map ? World::from_map : World::from_mdp)(file, settings, context.encoding);
    });
  }
  if (given.has("tiles"))
    return World::from_tiles(given.get<std::vector<std::string>>("tiles"), settings,
                             given.get<std::string>("name"));
  const MdpArrays arrays = arrays_from(given);
  return call.run([&](const Context& /*context*/) { return World::from_arrays(arrays, settings); });
}

}  // namespace

void bind_world(nb::module_& module) {
  nb::class_<World>(module, "World")
      .def("name", [](const World& world) { return to_python(world.name()); })
      .def("states", [](const World& world) { return names_to_python(world.states()); })
      .def("actions", [](const World& world) { return names_to_python(world.actions()); })
      .def("tiles", [](const World& world) { return to_python(Json(world.tiles())); })
      .def("is_map", [](const World& world) { return world.contents().source.map.has_value(); })
      .def("has_own_rewards",
           [](const World& world) { return !world.contents().source.state_rewards.empty(); })
      .def("discount", &World::discount)
      .def("settings", settings_to_python)
      .def("terminal", [](const World& world) { return to_array(world.terminal()); })
      .def("available", [](const World& world) { return to_array(world.available()); })
      .def("rewards", [](const World& world) { return to_array(world.rewards()); })
      .def("action_rewards", [](const World& world) { return to_array(world.action_rewards()); })
      .def("arrays", arrays_to_python)
      .def("with_rewards",
           [](const World& world, nb::handle rewards) {
             return world.with_rewards(from_array<double>(rewards));
           })
      .def("write_mdp", [](const World& world, nb::handle file) {
        const auto path = typed<std::string>(from_python(file, "--out"), "--out");
        const nb::gil_scoped_release released;
        world.write_mdp(path);
      });
  bind_call(module, "load_world", load_world);
}

}  // namespace tacit::python
