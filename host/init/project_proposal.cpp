#include "host/init/project_proposal.h"

#include <algorithm>
#include <deque>
#include <set>

#include "common/os/files.h"
#include "host/code/kind.h"
#include "host/init/hand_written.h"
#include "host/init/project.h"
#include "host/init/references.h"
#include "host/init/signature.h"
#include "host/init/writing.h"
#include "host/plan/plan.h"
#include "host/suite/read.h"
#include "host/support/input_error.h"

namespace sil::init {
namespace {
namespace fs = std::filesystem;

// Below what a suite may have.
constexpr std::size_t kLongestSuite = 3 << 20;

bool defines(const Inventory& inventory, std::string_view name) {
  return inventory.by_name.contains(std::string(name));
}

class ProjectProposer {
 public:
  explicit ProjectProposer(const Request& request)
      : request_(request), project_(project_at(request.paths, request.additions)) {
    os::write_file(stand_in_.path() / "skeleton.cpp", "");
  }

  Proposal run() && {
    const fs::path first = fs::absolute(request_.paths.at(0) / "").lexically_normal().parent_path();
    proposal_.stem = first.stem().string();
    // A colon would end the file's name in `reference`.
    std::ranges::replace(proposal_.stem, ':', '_');
    proposal_.left_out = project_.left_out;
    for (const ProjectSource& source : project_.sources) {
      const Sites& sites = sites_.emplace_back(source.inventory);
      for (const auto* list : {&source.inventory.functions, &source.inventory.members}) {
        for (const Function& function : *list) note({&function, &source, &sites});
      }
    }
    for (const Candidate& each : candidates_) consider(*each.function, *each.source, *each.sites);
    proposal_.suite = suite_text(drafts_, request_.shared_keys(), proposal_.skeleton_name());
    proposal_.skeleton = skeleton_text(drafts_, proposal_.skeleton_name());
    return std::move(proposal_);
  }

 private:
  struct Candidate {
    const Function* function = nullptr;
    const ProjectSource* source = nullptr;
    const Sites* sites = nullptr;

    [[nodiscard]] bool is_called() const { return sites->best_for(*function) != nullptr; }
  };

  // A header may bring a function into several sources. The first that calls it is taken.
  void note(const Candidate& candidate) {
    const Function& function = *candidate.function;
    if (!is_testable(function, candidate.source->inventory, *candidate.sites)) return;
    std::string identity = fs::path(function.file).lexically_normal().string() + ":" +
                           std::to_string(function.line) + ":" + function.name;
    for (const Declarator& parameter : function.parameters) identity += "," + parameter.type;
    if (const auto known = seen_.find(identity); known != seen_.end()) {
      Candidate& earlier = candidates_[known->second];
      if (!earlier.is_called() && candidate.is_called()) earlier = candidate;
    } else if (candidate.source->is_wanted && is_asked_for(function, *candidate.source)) {
      seen_[identity] = candidates_.size();
      candidates_.push_back(candidate);
    }
  }

  // A header's functions count if it lies among what was asked for, or beside it.
  [[nodiscard]] bool is_asked_for(const Function& function, const ProjectSource& source) const {
    const fs::path file = fs::path(function.file).lexically_normal();
    const auto holds_it = [&](const fs::path& folder) {
      return !fs::relative(file, folder).native().starts_with("..");
    };
    return file == source.file || std::ranges::none_of(source.include, holds_it) ||
           holds_it(source.file.parent_path()) || std::ranges::any_of(request_.paths, holds_it);
  }

  void consider(const Function& function, const ProjectSource& source, const Sites& sites) {
    std::string reason;
    for (const Reliance reliance :
         {Reliance::everything, Reliance::no_conditions, Reliance::no_sites}) {
      try {
        Draft draft = draft_of(function, source.inventory, sites, reliance);
        complete(draft, function, source);
        admit(std::move(draft));
        return;
      } catch (const Undraftable& error) {
        if (reason.empty()) reason = error.what();
      } catch (const InputError& error) {
        if (reason.empty()) reason = error.what();
      }
    }
    const bool names_file = project_.sources.size() > 1;
    proposal_.left_out.push_back(function.name +
                                 (names_file ? " in " + source.file.filename().string() : "") +
                                 ": " + reason);
  }

  void complete(Draft& draft, const Function& function, const ProjectSource& source) const {
    const std::string plain = draft.name;
    for (int number = 2; names_.contains(draft.name); ++number)
      draft.name = plain + "_" + std::to_string(number);
    const std::vector<const ProjectSource*> linked = sources_for(function, source);
    std::vector<fs::path> files;
    std::vector<fs::path> folders = request_.additions.include;
    for (const ProjectSource* each : linked) {
      files.push_back(each->file);
      for (const fs::path& folder : each->include) {
        if (std::ranges::count(folders, folder) == 0) folders.push_back(folder);
      }
    }
    draft.keys.insert(draft.keys.begin(), {"source", request_.list_of(files)});
    if (folders.size() > request_.additions.include.size())
      draft.keys.insert(draft.keys.begin() + 1, {"include", request_.list_of(folders)});
    const auto has = [&](const char* ending) {
      return defines(source.inventory, function.bare_name() + ending);
    };
    if (!function.is_kernel && has("_initialize") && has("_terminate")) {
      draft.keys.push_back({"init", toml_string(function.name + "_initialize")});
      draft.keys.push_back({"terminate", toml_string(function.name + "_terminate")});
    }
    choose_reference(draft, function, source);
  }

  // An entry also needs the sources that define what it calls, unless they are programs.
  [[nodiscard]] std::vector<const ProjectSource*> sources_for(const Function& function,
                                                              const ProjectSource& source) const {
    std::vector<const ProjectSource*> linked = {&source};
    if (function.is_kernel || !request_.additions.compile_commands.empty()) return linked;
    for (const Function* each : reach_of(function, source.inventory)) {
      for (std::size_t at = 0; at < each->body.code.size(); ++at) {
        const std::string name(each->body[at].text);
        if (!each->body[at + 1].is({"(", "<<<"}) || each->body[at - 1].is({".", "->"}) ||
            defines(source.inventory, name))
          continue;
        const auto owner = std::ranges::find_if(project_.sources, [&](const ProjectSource& other) {
          const auto found = other.inventory.by_name.find(name);
          if (found == other.inventory.by_name.end() || defines(other.inventory, "main"))
            return false;
          const Function& definition = other.inventory.functions[found->second];
          return definition.file == other.file && !definition.is_static && !definition.is_on_device;
        });
        if (owner != project_.sources.end() && std::ranges::count(linked, &*owner) == 0)
          linked.push_back(&*owner);
      }
    }
    return linked;
  }

  void choose_reference(Draft& draft, const Function& function, const ProjectSource& source) const {
    std::vector<const Inventory*> near = {&source.inventory};
    for (const ProjectSource& other : project_.sources) {
      if (&other != &source && other.file.parent_path() == source.file.parent_path() &&
          is_named_as_reference(other.file.stem()))
        near.push_back(&other.inventory);
    }
    const std::optional<FoundReference> found = reference_for(function, draft, near);
    const std::string file = found ? request_.relative(found->function->file) : ":";
    if (file.find(':') != std::string::npos) return;
    draft.reference = file + ":" + found->call;
    draft.reference_guess = "by its name and its parameters";
  }

  // Why the draft can't be loaded and planned. Empty if it can.
  [[nodiscard]] std::string fault_of(const Draft& draft) const {
    // The paths in a suite lead through its folder.
    os::make_folders(fs::absolute(request_.folder));
    const std::string text =
        suite_text({&draft, 1}, request_.shared_keys(), stand_in_.path() / "skeleton.cpp");
    try {
      for (const suite::Test& test : suite::read_suite(
               text, "", fs::weakly_canonical(fs::absolute(request_.folder)), code::rules()))
        plan::cases_of(test, 0);
      return "";
    } catch (const InputError& error) {
      // Without the line, which is not one of any file.
      const std::string message = error.what();
      return message.substr(std::min(message.find_first_not_of(":0123456789 "), message.size()));
    }
  }

  void admit(Draft draft) {
    std::string fault = fault_of(draft);
    if (!fault.empty() && !draft.reference.empty()) {
      draft.reference = draft.reference_guess = "";
      fault = fault_of(draft);
    }
    if (!fault.empty()) throw Undraftable("its draft would not load: " + fault);
    for (const DraftStruct& each : draft.structs) {
      const Draft holder{.structs = {each}};
      const std::string text = suite_text({&holder, 1}, {}, "");
      if (structs_.try_emplace(each.name, text).first->second != text)
        throw Undraftable("another source has another " + each.name + "; draft it by itself");
    }
    length_ += suite_text({&draft, 1}, {}, proposal_.skeleton_name()).size();
    if (length_ > kLongestSuite) throw Undraftable("the suite is full; draft its folder by itself");
    names_.insert(draft.name);
    proposal_.tests.push_back(draft.name);
    drafts_.push_back(std::move(draft));
  }

  const Request& request_;
  Project project_;
  // The skeleton is not written yet, but a suite's files must exist.
  os::TemporaryFolder stand_in_;
  std::deque<Sites> sites_;
  std::vector<Candidate> candidates_;
  // Their indices.
  std::map<std::string, std::size_t> seen_;
  std::set<std::string> names_;
  std::map<std::string, std::string> structs_;
  std::size_t length_ = 0;
  std::vector<Draft> drafts_;
  Proposal proposal_;
};

}  // namespace

Proposal proposal_for_project(Request request) {
  if (request.additions.compile_commands.empty())
    request.additions.compile_commands = compile_commands_near(request.paths.at(0));
  return ProjectProposer(request).run();
}

}  // namespace sil::init
