// Reads tests/reference/. Tests run in the folder that holds it.
#pragma once

#include <fstream>
#include <map>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

namespace tacit::test {

inline std::vector<std::string> reference_lines(const std::string& name) {
  std::ifstream file("reference/" + name);
  std::vector<std::string> lines;
  for (std::string line; std::getline(file, line);) lines.push_back(line);
  if (lines.size() < 2) throw std::runtime_error("cannot read reference/" + name);
  return lines;
}

inline std::vector<std::map<std::string, double>> reference_rows(const std::string& name) {
  std::vector<std::string> lines = reference_lines(name);
  std::vector<std::map<std::string, double>> rows;
  for (std::string& line : lines) std::erase(line, '\r');
  for (std::size_t i = 1; i < lines.size(); ++i) {
    std::istringstream header(lines[0]);
    std::istringstream cells(lines[i]);
    auto& row = rows.emplace_back();
    for (std::string column, cell;
         std::getline(header, column, ',') && std::getline(cells, cell, ',');) {
      row[column] = std::stod(cell);
    }
  }
  return rows;
}

}  // namespace tacit::test
