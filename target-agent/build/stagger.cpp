#include "target-agent/build/stagger.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "common/os/linker_names.h"
#include "common/ptx/parse.h"
#include "target-agent/build/ptx_stretches.h"
#include "target-agent/build/stagger_hooks.h"

namespace sil::build {
namespace {
using stagger_hooks::Who;

constexpr std::size_t kMostLinesOfStretch = 4;
// Every GPU has so many for each thread of a full multiprocessor, and gives them in eights.
constexpr unsigned kFreeRegisters = 32;
constexpr unsigned kRegisterUnit = 8;

bool is_of_nvidias_libraries(const std::string& kernel) {
  return kernel.starts_with("_ZN3cub") || kernel.starts_with("_ZN6thrust");
}

// Before sm_70, a warp's lanes can't wait for each other.
bool has_independent_lanes(const ptx::Module& module) {
  return std::ranges::any_of(module.target, [](const std::string& target) {
    return target.starts_with("sm_") && std::strtol(target.c_str() + 3, nullptr, 10) >= 70;
  });
}

class Staggerer {
 public:
  Staggerer(std::string_view text, const StaggerOptions& options, v1::StaggerTable& table)
      : text_(text), options_(options), table_(table), module_(ptx::parse(text)) {}

  StaggeredModule rewrite() {
    edits_.push_back({module_.header_end, stagger_hooks::declarations(options_.is_relocatable)});
    // Records for debuggers name every function, and so may other modules.
    const bool may_drop =
        !options_.is_relocatable && std::ranges::count(module_.target, "debug") == 0;
    StaggeredModule staggered;
    for (const ptx::Function& function : module_.functions) {
      if (function.body_span && !function.is_kernel && options_.is_relocatable) plan(function);
      if (!function.body_span || !function.is_kernel) continue;
      v1::StaggeredCode::Kernel& kernel = staggered.kernels.emplace_back();
      kernel.set_name(function.name);
      const bool is_named = references_.is_named(function.name);
      if (options_.wants_only_named ? is_named : !is_of_nvidias_libraries(function.name))
        plan_kernel(kernel);
      if (kernel.is_copied()) limit_registers(function);
      if (!kernel.is_copied() && !is_named && may_drop)
        edits_.push_back({function.span.begin, "", function.span.end - function.span.begin});
    }
    for (const ptx::Variable& variable : module_.variables) list(variable, staggered.whole);
    staggered.text = edited();
    return staggered;
  }

 private:
  struct Edit {
    std::size_t offset;
    std::string inserted;
    std::size_t removed = 0;
  };

  // The hooks of one function.
  struct Plan {
    std::vector<Edit> edits;
    bool has_points = false;
    // It is in the text.
    bool is_applied = false;
    // Where lanes were left in step, although their accesses to shared memory may conflict.
    const ptx::Statement* left_in_step = nullptr;
  };

  void plan_kernel(v1::StaggeredCode::Kernel& kernel) {
    const std::set<std::string> reached = references_.reached_from(kernel.name());
    std::vector<Plan*> plans;
    for (const std::string& name : reached) {
      if (references_.is_foreign(name)) kernel.set_is_copied(true);
      const ptx::Function* function = references_.definition_of(name);
      if (function == nullptr) continue;
      const Plan& planned = *plans.emplace_back(&plan(*function));
      if (planned.has_points) kernel.set_is_copied(true);
      if (planned.left_in_step == nullptr || kernel.unchecked_size() > 0) continue;
      const std::optional<v1::SourceLine> line = line_of(*planned.left_in_step);
      kernel.add_unchecked(fmt::format(
          "A missing __syncwarp was not looked for in {}{}, where the code uses volatile or the "
          "active mask, and so may rely on lanes that run in step.",
          os::plain_name_of(kernel.name()),
          line ? fmt::format(" around {}:{}",
                             std::filesystem::path(line->file()).filename().string(), line->line())
               : ""));
    }
    if (!kernel.is_copied()) return;
    for (Plan* each : plans) apply(*each);
    for (const ptx::Variable& variable : module_.variables) {
      if (reached.contains(variable.name)) list(variable, kernel);
    }
  }

  void apply(Plan& planned) {
    if (!std::exchange(planned.is_applied, true))
      edits_.insert(edits_.end(), planned.edits.begin(), planned.edits.end());
  }

  // One that starts with addresses must keep those of its own module.
  static void list(const ptx::Variable& variable, v1::StaggeredCode::Kernel& user) {
    const auto is_address = [](const ptx::InitialValue& each) { return !each.value.name.empty(); };
    if (variable.linkage == ptx::Linkage::external ||
        std::ranges::any_of(variable.initial, is_address))
      return;
    if (variable.space == "const") user.add_constants(variable.name);
    if (variable.space == "global") user.add_variables(variable.name);
  }

  Plan& plan(const ptx::Function& function) {
    const auto [found, is_new] = plans_.try_emplace(function.name);
    Plan& planned = found->second;
    if (!is_new) return planned;
    const Stretches stretches(module_, references_, function, options_.are_parameters_apart);
    std::string start;
    if (function.is_kernel) start = wait_at(function, stretches, std::nullopt, planned);
    // Whether the threads have yielded, with no wait and no label since.
    bool have_warps_yielded = false;
    bool have_lanes_yielded = false;
    for (std::size_t i = 0; i < function.body.size(); ++i) {
      const ptx::Statement& statement = function.body[i];
      const auto* instruction = std::get_if<ptx::Instruction>(&statement.what);
      if (std::holds_alternative<ptx::Label>(statement.what) ||
          (instruction != nullptr && instruction->opcode == "call"))
        have_warps_yielded = have_lanes_yielded = false;
      if (instruction == nullptr) continue;
      if (adds_floats_atomically(*instruction)) table_.set_has_float_atomics(true);
      if (stretches.leaves_kernel(i)) {
        planned.edits.push_back({statement.span.begin, stagger_hooks::leave(instruction->guard),
                                 statement.span.end - statement.span.begin});
      }
      const Meeting meeting = meeting_at(*instruction);
      if (meeting == Meeting::none || (meeting == Meeting::of_lanes && !staggers_lanes_)) continue;
      const bool of_lanes = meeting == Meeting::of_lanes;
      if (!(of_lanes ? have_lanes_yielded : have_warps_yielded)) {
        planned.edits.push_back(
            {statement.span.begin,
             stagger_hooks::yield(of_lanes ? Who::lanes : Who::both, instruction->guard)});
      }
      const std::string wait =
          meeting == Meeting::of_warp_group ? "" : wait_at(function, stretches, i, planned);
      planned.edits.push_back({statement.span.end, wait});
      have_lanes_yielded = wait.empty() && !instruction->guard;
      if (!of_lanes) have_warps_yielded = have_lanes_yielded;
    }
    if (function.is_kernel)
      planned.edits.push_back({function.body_span->end, stagger_hooks::leave({})});
    if (!planned.edits.empty()) {
      planned.edits.insert(
          planned.edits.begin(),
          {function.body_span->begin, stagger_hooks::prologue(function.is_kernel) + start});
    }
    // Its callers may be in other modules.
    if (options_.is_relocatable && !function.is_kernel) apply(planned);
    return planned;
  }

  // The hook for after the meeting with this index, or for the kernel's start. It is empty if no
  // barrier can be missing there.
  std::string wait_at(const ptx::Function& function, const Stretches& stretches,
                      std::optional<std::size_t> index, Plan& planned) {
    const ptx::Instruction* instruction =
        index ? &std::get<ptx::Instruction>(function.body[*index].what) : nullptr;
    const Meeting meeting = instruction != nullptr ? meeting_at(*instruction) : Meeting::of_block;
    const std::size_t first = index ? *index + 1 : 0;
    Stretch of_warps;
    Stretch of_lanes;
    if (meeting != Meeting::of_lanes)
      of_warps = stretches.from(first, false, meeting == Meeting::of_some_warps);
    if (staggers_lanes_) of_lanes = stretches.from(first, true, false);
    if (of_lanes.suggests_lockstep) {
      if (of_lanes.is_of_shared_memory && planned.left_in_step == nullptr)
        planned.left_in_step = of_lanes.writes.at(0);
      of_lanes = {};
    }
    if (!of_warps.may_conflict && !of_lanes.may_conflict) return "";

    planned.has_points = true;
    v1::StaggerTable::Point& point = *table_.add_points();
    point.set_function(function.name);
    point.set_is_start(!index);
    if (const auto line = index ? line_of(function.body[*index]) : std::nullopt)
      *point.mutable_line() = *line;
    if (of_warps.may_conflict) describe(of_warps, *point.mutable_of_warps());
    if (of_lanes.may_conflict) describe(of_lanes, *point.mutable_of_lanes());
    stagger_hooks::Guard guard = instruction != nullptr ? instruction->guard : std::nullopt;
    // A barrier in memory is polled, and its first operand tells whether it has opened.
    if (instruction != nullptr && instruction->opcode == "mbarrier" &&
        !instruction->operands.empty())
      guard = instruction->operands[0];
    const Who who = !of_lanes.may_conflict   ? Who::warps
                    : !of_warps.may_conflict ? Who::lanes
                                             : Who::both;
    // A kernel that shares nothing before its first barrier may well work for long.
    const bool tells_if_cut = index || of_warps.is_of_shared_memory;
    return stagger_hooks::wait(table_.points_size() - 1, who, tells_if_cut, guard);
  }

  void describe(const Stretch& stretch, v1::StaggerTable::Stretch& told) {
    const auto add_lines = [&](const auto& statements, auto& lines) {
      std::map<std::pair<std::string, unsigned>, v1::SourceLine> sorted;
      for (const ptx::Statement* statement : statements) {
        if (const auto line = line_of(*statement)) sorted[{line->file(), line->line()}] = *line;
      }
      for (const auto& [place, line] : sorted) {
        if (std::cmp_less(lines.size(), kMostLinesOfStretch)) *lines.Add() = line;
      }
    };
    add_lines(stretch.writes, *told.mutable_writes());
    add_lines(stretch.reads, *told.mutable_reads());
    told.set_is_of_shared_memory(stretch.is_of_shared_memory);
    told.set_is_elementwise(stretch.is_elementwise);
  }

  // The innermost that is the user's.
  std::optional<v1::SourceLine> line_of(const ptx::Statement& statement) {
    v1::SourceLine line;
    for (const ptx::SourcePosition& at : std::get<ptx::Instruction>(statement.what).positions) {
      const auto file = module_.files.find(at.file);
      if (file == module_.files.end() || at.line == 0) continue;
      const auto [path, is_new] = client_paths_.try_emplace(at.file);
      if (is_new) path->second = options_.client_path_of(file->second);
      if (path->second.empty()) continue;
      line.set_file(path->second);
      line.set_line(at.line);
      return line;
    }
    if (options_.own_path.empty()) return std::nullopt;
    line.set_file(options_.own_path);
    line.set_line(statement.span.line);
    return line;
  }

  void limit_registers(const ptx::Function& kernel) {
    const auto used = options_.registers.find(kernel.name);
    if (used == options_.registers.end() || kernel.attributes.contains("maxnreg")) return;
    // The linker would refuse a function that takes more than its caller may.
    const auto is_callee = [&](const std::string& name) {
      return name != kernel.name &&
             (references_.definition_of(name) != nullptr || references_.is_foreign(name));
    };
    if (options_.is_relocatable &&
        std::ranges::any_of(references_.reached_from(kernel.name), is_callee))
      return;
    const unsigned rounded = (used->second + kRegisterUnit - 1) / kRegisterUnit * kRegisterUnit;
    edits_.push_back({kernel.body_span->begin - 1,
                      fmt::format("\n.maxnreg {}\n", std::clamp(rounded, kFreeRegisters, 255U))});
  }

  std::string edited() {
    std::ranges::stable_sort(edits_, {}, &Edit::offset);
    std::string result;
    std::size_t copied = 0;
    for (const Edit& edit : edits_) {
      result.append(text_.substr(copied, edit.offset - copied)).append(edit.inserted);
      copied = edit.offset + edit.removed;
    }
    return result.append(text_.substr(copied));
  }

  std::string_view text_;
  const StaggerOptions& options_;
  v1::StaggerTable& table_;
  ptx::Module module_;
  References references_{module_};
  bool staggers_lanes_ = has_independent_lanes(module_);
  std::map<std::string, Plan> plans_;
  std::map<unsigned, std::string> client_paths_;
  std::vector<Edit> edits_;
};

}  // namespace

StaggeredModule stagger(std::string_view text, const StaggerOptions& options,
                        v1::StaggerTable& table) {
  return Staggerer(text, options, table).rewrite();
}

}  // namespace sil::build
