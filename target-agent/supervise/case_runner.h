#pragma once

#include "proto/sil/worker.pb.h"

namespace sil::supervise {

using RunResults = google::protobuf::RepeatedPtrField<v1::RunResult>;

// Where the cases of one Run call go: to a worker, or to one under a tool.
class CaseRunner {
 public:
  virtual ~CaseRunner() = default;

  virtual v1::Loaded load(const v1::Load& request) = 0;

  // These are the cases that run() is given next, so that a worker need not wait for each.
  virtual void announce(const google::protobuf::RepeatedPtrField<v1::Case>& /*cases*/) {}

  // Adds a result for each run, until the worker is lost.
  virtual void run(const v1::Case& request, RunResults& results) = 0;

  // A tool ends its worker here, and adds what it found to the batch's last result.
  virtual void end_batch(v1::RunResult& /*last*/) {}

  [[nodiscard]] virtual bool is_alive() const = 0;
};

}  // namespace sil::supervise
