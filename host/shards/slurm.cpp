#include "host/shards/slurm.h"

#include <fmt/core.h>

#include <algorithm>
#include <regex>
#include <set>
#include <sstream>

#include "common/os/process.h"
#include "host/target/errors.h"

namespace sil::shards {
namespace {

constexpr std::chrono::minutes kPatience(2);
constexpr const char* kForgotten = "FORGOTTEN";

// Users' variables for these programs would hide jobs or partitions.
std::string ask(const std::vector<std::string>& arguments) {
  os::Command command{{"env"}};
  for (const char* filter : {"SQUEUE_ACCOUNT", "SQUEUE_NAMES", "SQUEUE_PARTITION", "SQUEUE_QOS",
                             "SQUEUE_USERS", "SQUEUE_LICENSES", "SINFO_PARTITION"})
    command.arguments.insert(command.arguments.end(), {"-u", filter});
  command.arguments.insert(command.arguments.end(), arguments.begin(), arguments.end());
  os::Finished finished = os::run(command, kPatience);
  if (finished.status.succeeded()) return finished.output;
  finished.output.erase(finished.output.find_last_not_of('\n') + 1);
  throw target::TargetLost(
      fmt::format("Slurm's {} {}", arguments[0],
                  finished.timed_out ? "does not answer" : "failed: " + finished.output));
}

}  // namespace

bool cluster_has_gpus() {
  static const std::regex kGpu("(^|[\n,])gpu[:,(\n]");
  return std::regex_search(ask({"sinfo", "--noheader", "--format=%G"}), kGpu);
}

bool JobArray::Task::has_ended() const {
  static const std::set<std::string> kEnds = {
      "BOOT_FAIL", "CANCELLED",     "COMPLETED", "DEADLINE", "FAILED",
      "NODE_FAIL", "OUT_OF_MEMORY", "PREEMPTED", "TIMEOUT",  kForgotten};
  return kEnds.contains(state);
}

JobArray::JobArray(const std::filesystem::path& script, unsigned count,
                   const std::vector<std::string>& options)
    : count_(count) {
  // Of options that are given twice, the last counts.
  std::vector<std::string> arguments = {"sbatch", "--job-name=silpil"};
  arguments.insert(arguments.end(), options.begin(), options.end());
  arguments.insert(arguments.end(),
                   {"--parsable", fmt::format("--array=1-{}", count),
                    "--output=" + (script.parent_path() / "%a.log").string(), script.string()});
  const std::string answer = ask(arguments);
  static const std::regex kId(R"((?:^|\n)(\d+)(?:;.*)?\n)");
  std::smatch id;
  if (!std::regex_search(answer, id, kId))
    throw target::TargetLost("Slurm's sbatch named no job: " + answer);
  id_ = id[1];
}

JobArray::~JobArray() {
  try {
    if (!has_ended_) ask({"scancel", id_});
  } catch (const std::exception&) {
    return;  // It then runs to its end.
  }
}

std::vector<JobArray::Task> JobArray::tasks() {
  std::vector<Task> tasks(count_, {kForgotten, ""});
  std::istringstream lines;
  try {
    lines.str(ask({"squeue", "--noheader", "--all", "--array", "--states=all", "--jobs=" + id_,
                   "--format=%K %T %R"}));
  } catch (const target::TargetLost& failure) {
    if (std::string_view(failure.what()).find("Invalid job id") == std::string_view::npos) throw;
  }
  for (std::string line; std::getline(lines, line);) {
    std::istringstream words(line);
    unsigned number = 0;
    Task task;
    if (!(words >> number >> task.state) || number == 0 || number > count_) continue;
    std::getline(words >> std::ws, task.place);
    tasks[number - 1] = task;
  }
  has_ended_ =
      std::all_of(tasks.begin(), tasks.end(), [](const Task& task) { return task.has_ended(); });
  return tasks;
}

}  // namespace sil::shards
