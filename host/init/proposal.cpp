#include "host/init/proposal.h"

#include <fmt/format.h>

#include <set>

#include "common/os/files.h"
#include "common/os/system.h"
#include "host/init/generated.h"
#include "host/init/hand_written.h"
#include "host/init/signature.h"
#include "host/init/writing.h"
#include "host/source/preprocess.h"
#include "host/support/input_error.h"

namespace sil::init {
namespace {
namespace fs = std::filesystem;
using Paths = std::vector<fs::path>;

bool is_source(const fs::path& file) {
  const fs::path ending = file.extension();
  return (ending == ".cu" || ending == ".cpp" || ending == ".c") && fs::is_regular_file(file);
}

Paths sources_at(const Paths& paths) {
  Paths sources;
  for (const fs::path& path : paths) {
    if (!fs::exists(path)) throw InputError(path.string() + ": there is no such file or folder");
    const bool is_folder = fs::is_directory(path);
    const std::size_t before = sources.size();
    for (const fs::path& file : is_folder ? os::entries_of(path) : Paths{path}) {
      if (is_source(file)) sources.push_back(fs::absolute(file).lexically_normal());
    }
    if (sources.size() == before)
      throw InputError(path.string() + (is_folder ? ": this folder holds no" : ": this is no") +
                       " .cu, .cpp or .c file");
  }
  return sources;
}

source::Preprocessed preprocessed(const fs::path& source, const Paths& folders,
                                  const suite::Additions& additions) {
  constexpr std::uintmax_t kLargest = 16 << 20;
  if (fs::file_size(source) > kLargest)
    throw InputError(
        fmt::format("{}: a source may have at most {} MiB", source.string(), kLargest >> 20));
  if (os::read_file(source).find('\0') != std::string::npos)
    throw InputError(source.string() +
                     ": this is not text in UTF-8 or ASCII, so no compiler can read it");
  source::Unit unit{source, folders};
  for (const auto& [name, value] : additions.defines)
    unit.arguments.push_back(fmt::format("-D{}={}", name, value));
  source::Preprocessed result = source::preprocess(unit);
  if (result.complaint.empty()) return result;
  throw InputError(fmt::format("{} can't be preprocessed; -I and -D may help:\n{}", source.string(),
                               result.complaint));
}

bool uses_matlab_types(const source::Preprocessed& code) {
  return std::ranges::any_of(std::array{"rtwtypes.h", "tmwtypes.h"}, [&](const std::string& name) {
    return std::ranges::count(code.foreign_headers, name) > 0 ||
           code.text.find("/" + name + "\" 1\n") != std::string::npos;
  });
}

class Proposer {
 public:
  explicit Proposer(const Request& request)
      : request_(request), sources_(sources_at(request.paths)) {
    bool has_matlab_types = false;
    for (const fs::path& source : sources_) {
      const auto code = preprocessed(source, request.additions.include, request.additions);
      inventories_.push_back(inventory_of(code.text));
      has_matlab_types = has_matlab_types || uses_matlab_types(code);
    }
    library_ = generated_library_in(inventories_);
    is_generated_ = !library_.empty() && has_matlab_types;
    if (!is_generated_) return;
    const fs::path home = sources_[0].parent_path();
    for (const fs::path& file : os::entries_of(home / "examples")) {
      if (is_source(file) && file.stem() == "main")
        example_ = inventory_of(preprocessed(file, {home}, request.additions).text);
    }
  }

  Proposal run() && {
    proposal_.stem =
        !is_generated_ ? sources_[0].stem().string() : library_.substr(library_.rfind(':') + 1);
    // A colon would end the file's name in `reference`.
    std::replace(proposal_.stem.begin(), proposal_.stem.end(), ':', '_');
    for (std::size_t i = 0; i < sources_.size(); ++i) {
      for (const Function& function : inventories_[i].functions) consider(function, i);
    }
    proposal_.suite = suite_text(drafts_, shared_keys(), proposal_.skeleton_name());
    proposal_.skeleton = skeleton_text(drafts_, proposal_.skeleton_name());
    return std::move(proposal_);
  }

 private:
  [[nodiscard]] std::string relative(const fs::path& path) const {
    return fs::relative(path, fs::absolute(request_.folder)).string();
  }

  [[nodiscard]] std::string list_of(const Paths& paths) const {
    std::vector<std::string> items;
    for (const fs::path& path : paths) items.push_back(toml_string(relative(path)));
    return items.size() == 1 ? items[0] : fmt::format("[{}]", fmt::join(items, ", "));
  }

  void consider(const Function& function, std::size_t source) {
    const Inventory& inventory = inventories_[source];
    if (!(!is_generated_ ? is_testable(function, inventory)
                         : is_entry_point(function, inventories_)))
      return;
    // A header may bring it into several sources.
    if (!seen_.insert(function.name).second) return;
    try {
      const auto has_its_name = [&](const Function& other) { return other.name == function.name; };
      if (std::count_if(inventory.functions.begin(), inventory.functions.end(), has_its_name) > 1)
        throw Undraftable("it is overloaded");
      Draft draft = !is_generated_ ? draft_of(function, inventory)
                                   : draft_of_generated(function, inventory, example_);
      while (std::count(proposal_.tests.begin(), proposal_.tests.end(), draft.name) > 0)
        draft.name += '_';
      draft.keys.insert(draft.keys.begin(), {"source", list_of(sources_for(function, source))});
      if (!library_.empty() && !function.is_kernel) {
        draft.keys.insert(draft.keys.begin() + 2,
                          {{"init", toml_string(library_ + "_initialize")},
                           {"terminate", toml_string(library_ + "_terminate")}});
      }
      if (is_generated_) draft.reference = original_of(function.bare_name());
      proposal_.tests.push_back(draft.name);
      drafts_.push_back(std::move(draft));
    } catch (const Undraftable& reason) {
      proposal_.left_out.push_back(function.name + ": " + reason.what());
    }
  }

  // A folder stands for its sources, unless the skeleton would be among them.
  [[nodiscard]] Paths sources_for(const Function& function, std::size_t source) const {
    if (function.is_kernel) return {sources_[source]};
    const auto is_ours = [&](const fs::path& path) { return relative(path) == "."; };
    return std::any_of(request_.paths.begin(), request_.paths.end(), is_ours) ? sources_
                                                                              : request_.paths;
  }

  // The generator writes to codegen/lib/NAME, beside the MATLAB function.
  [[nodiscard]] std::string original_of(const std::string& function) const {
    const fs::path home = sources_[0].parent_path();
    for (const fs::path& folder : {request_.folder, home / "../../..", home / "..", home}) {
      const fs::path file = folder / (function + ".m");
      if (fs::is_regular_file(file) && relative(file).find(':') == std::string::npos)
        return relative(file) + ":" + function;
    }
    return "";
  }

  [[nodiscard]] std::vector<DraftKey> shared_keys() const {
    std::vector<DraftKey> keys;
    if (!request_.additions.include.empty())
      keys.push_back({"include", list_of(request_.additions.include)});
    std::vector<std::string> defines;
    defines.reserve(request_.additions.defines.size());
    for (const auto& [name, value] : request_.additions.defines)
      defines.push_back(name + " = " + toml_string(value));
    if (!defines.empty())
      keys.push_back({"defines", fmt::format("{{ {} }}", fmt::join(defines, ", "))});
    return keys;
  }

  const Request& request_;
  Paths sources_;
  std::vector<Inventory> inventories_;
  // The NAME of NAME_initialize and NAME_terminate, or empty.
  std::string library_;
  bool is_generated_ = false;
  Inventory example_;
  std::set<std::string> seen_;
  std::vector<Draft> drafts_;
  Proposal proposal_;
};

}  // namespace

Proposal propose(const Request& request) { return Proposer(request).run(); }

}  // namespace sil::init
