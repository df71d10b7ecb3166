#include "host/init/generated_folder.h"

#include <fmt/format.h>

#include <algorithm>

#include "common/os/files.h"
#include "common/os/system.h"
#include "host/init/generated_usage.h"
#include "host/init/signature.h"
#include "host/support/input_error.h"

namespace sil::init {
namespace {

// The generator writes to codegen/lib/NAME beside the original, unless it is told another folder.
constexpr int kMostFoldersUp = 6;

std::set<std::string> plain_calls_in(std::span<const Inventory> sources) {
  std::set<std::string> names;
  for (const Inventory& source : sources) {
    for (const Function& function : source.functions) {
      if (function.is_public && function.parameters.empty()) names.insert(function.name);
    }
  }
  return names;
}

bool ends_with_any(std::string_view name, cxx::Texts endings) {
  return std::ranges::any_of(endings, [&](std::string_view end) { return name.ends_with(end); });
}

// These hold what the generator adds of its own.
bool is_support_file(const std::filesystem::path& source) {
  const std::string stem = source.stem();
  return stem == "main" || stem.starts_with("MW") || stem.starts_with("_coder_") ||
         stem.starts_with("rt_") || stem.starts_with("rtGet") ||
         ends_with_any(stem, {"_emxAPI", "_emxutil", "_mexutil", "_rtwutil", "_mexapi_version"});
}

bool may_be_entry(const Function& function) {
  const std::string name = function.bare_name();
  const std::string_view stem =
      std::string_view(name).substr(name.size() > 2 && name[1] == '_' ? 2 : 0);
  return function.is_public && function.template_parameters.empty() && name != "main" &&
         !function.name.starts_with("coder::") && !stem.starts_with("emx") &&
         !stem.starts_with("emlrt") && !stem.starts_with("mex") &&
         !ends_with_any(name, {"_initialize", "_terminate", "_atexit"});
}

bool has_function(const Inventory& inventory, const std::string& name) {
  return std::ranges::count(inventory.functions, name, &Function::bare_name) > 0;
}

}  // namespace

std::optional<GeneratedFolder> GeneratedFolder::of(std::span<const Path> sources,
                                                   std::span<const Inventory> inventories,
                                                   const Read& read, const Path& suite_folder) {
  GeneratedFolder folder;
  folder.plain_calls_ = plain_calls_in(inventories);
  for (const std::string& name : folder.plain_calls_) {
    if (ends_with_any(name, {"_initialize", "_terminate"}))
      folder.libraries_.insert(name.substr(0, name.rfind('_')));
  }
  if (folder.libraries_.empty()) return std::nullopt;
  const std::string& library = *folder.libraries_.begin();
  folder.name_ = library.substr(library.rfind(':') + 1);
  folder.home_ = sources[0].parent_path();
  folder.suite_folder_ = std::filesystem::absolute(suite_folder);
  folder.around_.sources = inventories;
  folder.read_callers(sources, read);
  folder.find_entries(sources);
  return folder;
}

void GeneratedFolder::read_callers(std::span<const Path> sources, const Read& read) {
  for (std::size_t i = 0; i < sources.size(); ++i) {
    if (sources[i].stem() == "main") around_.example = around_.sources[i];
  }
  for (const char* folder : {"examples", "interface"}) {
    for (const Path& file : os::entries_of(home_ / folder)) {
      const std::string stem = file.stem();
      if (!ends_with_any(file.string(), {".c", ".cpp", ".cu"})) continue;
      try {
        if (stem == "main") around_.example = read(file, {home_});
        if (stem.ends_with("_api")) around_.interface = read(file, {home_});
      } catch (const InputError&) {
        // The library needs neither, so they can only improve the guesses.
        continue;
      }
    }
  }
}

// The generator's callers name the entries. Without them, an entry is a function that nothing
// calls, and that has a file, a library or an original of its name, if any such function has.
void GeneratedFolder::find_entries(std::span<const Path> sources) {
  std::set<std::string> of_callers;
  std::set<std::string> likely;
  std::set<std::string> possible;
  cxx::Names called;
  for (std::size_t i = 0; i < sources.size(); ++i) {
    for (const Function& function : around_.sources[i].functions) {
      const cxx::Tokens& body = function.body;
      for (std::size_t at = 0; !is_support_file(sources[i]) && at < body.code.size(); ++at) {
        if (body[at + 1] == "(") called.emplace(body[at].text);
      }
    }
  }
  for (std::size_t i = 0; i < sources.size(); ++i) {
    for (const Function& function : around_.sources[i].functions) {
      if (is_support_file(sources[i]) || !may_be_entry(function)) continue;
      const std::string name = function.bare_name();
      if (libraries_.contains(function.name)) entries_.insert(function.name);
      if (has_function(around_.example, "main_" + name) ||
          has_function(around_.interface, name + "_api"))
        of_callers.insert(function.name);
      if (called.contains(name) || function.parameters.empty()) continue;
      possible.insert(function.name);
      if (sources[i].stem() == name || !original_of(function).empty()) likely.insert(function.name);
    }
  }
  entries_.merge(!of_callers.empty()                    ? of_callers
                 : !likely.empty() || !entries_.empty() ? likely
                                                        : possible);
}

// Its own, else the one that it starts itself, else the first.
std::string GeneratedFolder::library_of(const Function& entry) const {
  if (libraries_.contains(entry.name)) return entry.name;
  const auto started = std::ranges::find_if(libraries_, [&](const std::string& library) {
    return entry.has({library.substr(library.rfind(':') + 1) + "_initialize", "("});
  });
  return started != libraries_.end() ? *started : *libraries_.begin();
}

GeneratedFolder::Path GeneratedFolder::original_of(const Function& entry) const {
  std::vector<Path> folders = {suite_folder_, home_};
  for (int up = 0; up < kMostFoldersUp; ++up) folders.push_back(folders.back().parent_path());
  for (const Path& folder : folders) {
    Path file = folder / (entry.bare_name() + ".m");
    if (std::filesystem::is_regular_file(file)) return file;
  }
  return {};
}

Draft GeneratedFolder::draft_for(const Function& function, const Inventory& inventory) const {
  const Path original = original_of(function);
  Surroundings around = around_;
  if (!original.empty()) around.original = matlab_original_in(os::read_file(original));
  Draft draft = draft_of_generated(function, inventory, around);

  const std::string library = library_of(function);
  auto place = draft.keys.begin() + 1;
  for (const auto& [key, ending] :
       {std::pair{"init", "_initialize"}, {"terminate", "_terminate"}}) {
    if (plain_calls_.contains(library + ending))
      place = 1 + draft.keys.insert(place, {key, toml_string(library + ending)});
  }
  if (const auto linked = libraries_called_in(around_.sources); !linked.empty())
    draft.keys.push_back({"libraries", fmt::format(R"(["{}"])", fmt::join(linked, R"(", ")"))});
  // A colon would end the file's name.
  const std::string file =
      original.empty() ? "" : std::filesystem::relative(original, suite_folder_).string();
  if (!file.empty() && file.find(':') == std::string::npos)
    draft.reference = file + ":" + function.bare_name();
  return draft;
}

}  // namespace sil::init
