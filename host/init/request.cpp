#include "host/init/request.h"

#include <fmt/format.h>

#include "host/init/signature.h"

namespace sil::init {

std::string Request::relative(const std::filesystem::path& path) const {
  return std::filesystem::relative(path, std::filesystem::absolute(folder)).string();
}

std::string Request::list_of(const std::vector<std::filesystem::path>& files) const {
  std::vector<std::string> items;
  items.reserve(files.size());
  for (const std::filesystem::path& file : files) items.push_back(toml_string(relative(file)));
  return items.size() == 1 ? items[0] : fmt::format("[{}]", fmt::join(items, ", "));
}

std::vector<DraftKey> Request::shared_keys() const {
  std::vector<DraftKey> keys;
  if (!additions.compile_commands.empty())
    keys.push_back({"compile_commands", list_of({additions.compile_commands})});
  if (!additions.include.empty()) keys.push_back({"include", list_of(additions.include)});
  std::vector<std::string> defines;
  defines.reserve(additions.defines.size());
  for (const auto& [name, value] : additions.defines)
    defines.push_back(name + " = " + toml_string(value));
  if (!defines.empty())
    keys.push_back({"defines", fmt::format("{{ {} }}", fmt::join(defines, ", "))});
  return keys;
}

}  // namespace sil::init
