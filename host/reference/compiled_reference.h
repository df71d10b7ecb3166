#pragma once

#include <map>

#include "host/target/executor.h"
#include "host/verdict/model.h"

namespace sil::reference {

// A test's C or C++ reference, in a worker of its own. Whatever is wrong with it ends the test with
// target::TestStopped and a reference-error, never with a failure of the code under test.
class CompiledReference : public verdict::Model {
 public:
  CompiledReference(const suite::Test& test, target::AgentClient& agent, const v1::Open& open,
                    os::SharedArena& arena);

  // The job that gives the wanted values. Several go to submit() at once.
  [[nodiscard]] target::Job job_for(const plan::Case& planned, const Tensors& inputs) const;
  std::future<std::vector<target::Job>> submit(std::vector<target::Job> jobs);

  struct Answer {
    Tensors want;
    double seconds = 0;
  };
  Answer answer_of(const plan::Case& planned, target::Job job);

  // Runs it again, to be sure that `want` owes nothing to memory that it never wrote.
  void audit(const plan::Case& planned, const Tensors& inputs, const Tensors& want);

  [[nodiscard]] bool is_code_under_test() const override { return false; }
  [[nodiscard]] bool supports(verdict::Arithmetic arithmetic) const override;
  std::optional<Tensors> evaluate(const plan::Case& planned, const Tensors& inputs,
                                  verdict::Arithmetic arithmetic) override;

 private:
  void choose_variant();
  [[nodiscard]] target::Job job_with(const plan::Case& planned, const Tensors& inputs,
                                     const v1::Run& run) const;
  [[nodiscard]] v1::Run run_for(verdict::Arithmetic arithmetic) const;

  const suite::Test& test_;
  os::SharedArena& arena_;
  std::unique_ptr<target::Executor> executor_;
  std::map<v1::Variant, v1::Signature> signatures_;
  v1::Variant best_ = v1::VARIANT_AS_WRITTEN;
  double latest_seconds_ = 0;
};

// A finding of any kind as the reference's, with the line that names it.
Finding blame_reference(const suite::Test& test, Finding finding);

}  // namespace sil::reference
