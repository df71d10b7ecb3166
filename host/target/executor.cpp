#include "host/target/executor.h"

#include "host/target/errors.h"
#include "host/target/stream.h"
#include "host/target/translation.h"

namespace sil::target {

Executor::Executor(AgentClient& agent, Open open, const os::SharedArena& arena)
    : agent_(agent), open_(std::move(open)), arena_(arena) {
  this->open();
}

Executor::~Executor() = default;

void Executor::open() {
  stream_.reset();
  stream_ = std::make_unique<Stream>(agent_, open_, arena_);
  const v1::Loaded& loaded = stream_->loaded();
  if (static_cast<Tool>(loaded.tool()) != open_.tool) {
    throw TestStopped({.kind = FindingKind::tool_error,
                       .message = "the agent is too old to run tools; update it"});
  }
  if (loaded.faults().empty()) return;
  Finding finding = from_wire(loaded.faults(0)).finding;
  if (verdict_of(finding.kind) == Verdict::fail) finding.message += ", while it was being loaded";
  if (!loaded.printed().empty()) finding.message += "\n" + loaded.printed();
  throw TestStopped(finding);
}

std::future<std::vector<Job>> Executor::submit(std::vector<Job> jobs) {
  if (!stream_->is_alive()) open();
  return stream_->submit(std::move(jobs));
}

Job Executor::run(Job job) {
  job.results.clear();
  while (job.results.empty()) {
    std::vector<Job> alone;
    alone.push_back(std::move(job));
    job = std::move(submit(std::move(alone)).get().front());
  }
  return job;
}

}  // namespace sil::target
