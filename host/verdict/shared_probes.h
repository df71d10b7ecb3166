#pragma once

#include <map>
#include <mutex>

#include "host/verdict/model.h"

namespace sil::verdict {

// A reference for one case with several outputs. Each output is probed by itself, mostly with the
// same inputs, so this keeps the answers as far as there is room. The reference must outlive it.
class SharedProbes final : public Model {
 public:
  explicit SharedProbes(Model& reference) : reference_(reference) {}

  std::optional<Tensors> evaluate(const plan::Case& planned, const Tensors& inputs,
                                  Arithmetic arithmetic) override;
  std::optional<Tensors> evaluate_jittered(const plan::Case& planned, const Tensors& inputs,
                                           const Jitter& jitter) override;

  [[nodiscard]] bool is_code_under_test() const override { return false; }
  [[nodiscard]] bool supports(Arithmetic arithmetic) const override {
    return reference_.supports(arithmetic);
  }
  [[nodiscard]] bool has_timed_out() const override { return reference_.has_timed_out(); }
  Model* retyped(Retyping retyping) override { return reference_.retyped(retyping); }
  [[nodiscard]] unsigned lanes(const plan::Case& planned) const override {
    return reference_.lanes(planned);
  }
  std::optional<Probed> recorded(const plan::Case& planned, const Tensors& inputs,
                                 std::size_t output) override {
    return reference_.recorded(planned, inputs, output);
  }

 private:
  template <class Call>
  std::optional<Tensors> answer(const plan::Case& planned, const Tensors& inputs,
                                std::string_view how, const Call& call);

  Model& reference_;
  std::mutex mutex_;
  // By a digest of the inputs and of how they were evaluated.
  std::map<std::string, std::optional<Tensors>> answers_;
};

}  // namespace sil::verdict
