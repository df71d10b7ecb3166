#include "host/init/proposal.h"

#include <fmt/format.h>

#include <set>

#include "common/os/files.h"
#include "common/os/system.h"
#include "host/init/generated_folder.h"
#include "host/init/project.h"
#include "host/init/project_proposal.h"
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
    const bool is_folder = fs::is_directory(path);
    for (const fs::path& file : is_folder ? os::entries_of(path) : Paths{path}) {
      if (is_source(file)) sources.push_back(fs::absolute(file).lexically_normal());
    }
  }
  return sources;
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
    const auto read = [&](const fs::path& file, const Paths& folders) {
      return inventory_of(preprocessed(file, folders, request.additions).text);
    };
    if (has_matlab_types)
      generated_ = GeneratedFolder::of(sources_, inventories_, read, request.folder);
  }

  [[nodiscard]] bool is_generated() const { return generated_.has_value(); }

  Proposal run() && {
    proposal_.stem = generated_->name();
    // A colon would end the file's name in `reference`.
    std::replace(proposal_.stem.begin(), proposal_.stem.end(), ':', '_');
    for (const Inventory& inventory : inventories_) {
      for (const Function& function : inventory.functions) consider(function, inventory);
    }
    proposal_.suite = suite_text(drafts_, request_.shared_keys(), proposal_.skeleton_name());
    proposal_.skeleton = skeleton_text(drafts_, proposal_.skeleton_name());
    return std::move(proposal_);
  }

 private:
  [[nodiscard]] std::string relative(const fs::path& path) const { return request_.relative(path); }

  void consider(const Function& function, const Inventory& inventory) {
    if (!generated_->is_entry(function)) return;
    // A header may bring it into several sources.
    if (!seen_.insert(function.name).second) return;
    try {
      const auto has_its_name = [&](const Function& other) { return other.name == function.name; };
      if (std::count_if(inventory.functions.begin(), inventory.functions.end(), has_its_name) > 1)
        throw Undraftable("it is overloaded");
      Draft draft = generated_->draft_for(function, inventory);
      while (std::count(proposal_.tests.begin(), proposal_.tests.end(), draft.name) > 0)
        draft.name += '_';
      draft.keys.insert(draft.keys.begin(), {"source", request_.list_of(sources_of_test())});
      proposal_.tests.push_back(draft.name);
      drafts_.push_back(std::move(draft));
    } catch (const Undraftable& reason) {
      proposal_.left_out.push_back(function.name + ": " + reason.what());
    }
  }

  // A folder stands for its sources, unless the skeleton would be among them.
  [[nodiscard]] Paths sources_of_test() const {
    const auto is_ours = [&](const fs::path& path) { return relative(path) == "."; };
    return std::any_of(request_.paths.begin(), request_.paths.end(), is_ours) ? sources_
                                                                              : request_.paths;
  }

  const Request& request_;
  Paths sources_;
  std::vector<Inventory> inventories_;
  std::optional<GeneratedFolder> generated_;
  std::set<std::string> seen_;
  std::vector<Draft> drafts_;
  Proposal proposal_;
};

}  // namespace

Proposal propose(const Request& request) {
  // A quick look first, since every source of generated code must preprocess.
  const auto may_be_generated = [](const fs::path& source) {
    const std::string text = os::read_file(source);
    const auto brings_matlab_types = [](const fs::path& file) {
      return file.filename() == "rtwtypes.h" ||
             ((file.extension() == ".h" || is_source(file)) && fs::is_regular_file(file) &&
              os::read_file(file).find("rtwtypes.h") != std::string::npos);
    };
    return (text.find("_initialize") != std::string::npos ||
            text.find("_terminate") != std::string::npos) &&
           (text.find("_initialize.h") != std::string::npos ||
            std::ranges::any_of(os::entries_of(source.parent_path()), brings_matlab_types));
  };
  if (std::ranges::any_of(sources_at(request.paths), may_be_generated)) {
    Proposer proposer(request);
    if (proposer.is_generated()) return std::move(proposer).run();
  }
  return proposal_for_project(request);
}

}  // namespace sil::init
