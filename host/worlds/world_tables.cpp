#include "host/worlds/world_tables.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "host/base/error.h"
#include "host/base/progress.h"
#include "host/base/text.h"
#include "host/worlds/compile/cache.h"

namespace tacit {
namespace {

int block_of(const Settings& settings, const std::string& key) {
  return settings.all().value("hold_out." + parameter_in(key), 0);
}

std::vector<float> with_held_out_last(const NumberTable& table, int block) {
  std::vector<float> cells;
  cells.reserve(table.cells.size());
  for (const bool wants_held_out : {false, true}) {
    for (int row = 0; row < table.rows; ++row) {
      const auto first = table.cells.begin() + std::ptrdiff_t{row} * table.columns;
      if (is_held_out(row, table.rows, block) == wants_held_out)
        cells.insert(cells.end(), first, first + table.columns);
    }
  }
  return cells;
}

}  // namespace

std::string parameter_in(const std::string& key) {
  const std::size_t dot = key.find('.');
  return key.substr((key.starts_with("rewards.") ? key.find('.', dot + 1) : dot) + 1);
}

Json describe_numbers(std::span<const std::byte> numbers, std::size_t rows, std::size_t columns) {
  const std::string bytes(reinterpret_cast<const char*>(numbers.data()), numbers.size());
  return {{"hash", hash_of(bytes)}, {"rows", rows}, {"columns", columns}};
}

std::filesystem::path file_of(const Assignment& given, const std::filesystem::path& base) {
  if (!given.value.is_string()) {
    throw InputError(given.place, fmt::format("{} takes the name of a CSV file, not {}", given.key,
                                              to_text(given.value)));
  }
  const auto path = find_path(to_text(given.value),
                              given.place.starts_with("--set") ? std::filesystem::path() : base);
  if (!path) throw InputError(given.place, quote(to_text(given.value)) + " is no file");
  return *path;
}

void WorldTables::load(const Study& study, const std::string& parameter, const Context& context) {
  std::vector<Assignment> files;
  std::vector<Assignment> blocks;
  for (const Assignment& given : study.parameter_values()) {
    if (parameter_in(given.key) == parameter)
      (given.key.starts_with("hold_out.") ? blocks : files).push_back(given);
  }
  if (blocks.empty()) blocks.push_back({{}, 0, {}});
  for (const Assignment& given : files) load_file(given, study.base, blocks, context);
}

void WorldTables::load_file(const Assignment& given, const std::filesystem::path& base,
                            std::span<const Assignment> blocks, const Context& context) {
  const std::filesystem::path path = file_of(given, base);
  std::shared_ptr<Loaded>& loaded = files_[path];
  const auto is_lacking = [&](const Assignment& block) {
    return !loaded->arranged.contains(block.value.get<int>());
  };
  if (!loaded || std::ranges::any_of(blocks, is_lacking)) {
    const std::string text = read_text(path, kMaxTableBytes, context.encoding);
    const NumberTable table = read_number_table({text, valid_text(path)});
    if (!loaded && !table.labels.empty()) {
      notify(context,
             fmt::format(
                 "note: {} has text or an index under {}, so the world gets the other {} columns.",
                 valid_text(path), fmt::join(table.labels, ", "), table.columns));
    }
    if (!loaded) loaded = std::make_shared<Loaded>(Loaded{table.rows, table.columns});
    for (const Assignment& block : blocks) {
      const int size = block.value.get<int>();
      if (size > table.rows / 2) {
        throw InputError(block.place,
                         fmt::format("{} has {} rows, which is less than two blocks of {}",
                                     valid_text(path), table.rows, size));
      }
      loaded->arranged.try_emplace(size, with_held_out_last(table, size));
    }
    described_[to_text(given.value)] =
        describe_numbers(std::as_bytes(std::span(table.cells)), table.rows, table.columns);
  }
  by_setting_[{given.key, to_text(given.value)}] = loaded;
}

const WorldTables::Loaded& WorldTables::loaded_for(const Settings& settings,
                                                   const std::string& key) const {
  return *by_setting_.at({key, to_text(settings.at(key))});
}

int WorldTables::held_out_blocks(const Settings& settings, const std::string& key) const {
  const int block = block_of(settings, key);
  return block == 0 ? 0 : loaded_for(settings, key).rows / block / 2;
}

WorldTable WorldTables::rows_of(const Settings& settings, const std::string& key,
                                TableRows rows) const {
  const Loaded& loaded = loaded_for(settings, key);
  const int block = block_of(settings, key);
  const std::int64_t blocks = held_out_blocks(settings, key);
  const auto training = static_cast<int>(loaded.rows - blocks * block);
  const float* cells = loaded.arranged.at(block).values().data();
  if (!rows.are_held_out || blocks == 0) return {cells, training, loaded.columns};
  const auto start_of = [&](int part) { return training + blocks * part / rows.parts * block; };
  return {cells + start_of(rows.part) * loaded.columns,
          static_cast<int>(start_of(rows.part + 1) - start_of(rows.part)), loaded.columns};
}

std::optional<WorldTable> WorldTables::any_for(const std::string& parameter) const {
  for (const auto& [setting, loaded] : by_setting_) {
    if (parameter_in(setting.first) == parameter)
      return {{loaded->arranged.begin()->second.values().data(), loaded->rows, loaded->columns}};
  }
  return std::nullopt;
}

WorldTable WorldTables::placed(const WorldTable& table, Backend& backend) const {
  for (const auto& [path, loaded] : files_) {
    for (const auto& [block, array] : loaded->arranged) {
      const float* first = array.values().data();
      if (std::less{}(table.data(), first) ||
          !std::less{}(table.data(), first + array.values().size()))
        continue;
      return {backend.address_of(array) + (table.data() - first), table.rows(), table.columns()};
    }
  }
  return table;
}

}  // namespace tacit
