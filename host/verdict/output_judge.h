#pragma once

#include <optional>
#include <string>

#include "host/verdict/allowance.h"
#include "host/verdict/indexing.h"
#include "host/verdict/near_ties.h"

namespace sil::verdict {

struct Ruling {
  OutputResult result;
  std::optional<Finding> mismatch;
  // Whether the check could have failed. If not, why.
  std::optional<std::string> vacuous_because;
  // It is no evidence although there was something to find, so a fault may be hiding in this case.
  bool is_unsettled = false;
};

// Holds one output of one case against what is wanted: exactly, by the suite's tolerance, or by the
// derived allowance. The question must outlive it.
class OutputJudge {
 public:
  OutputJudge(const Question& question, std::size_t output);

  // `got` has the output's declared type.
  Ruling judge(const Tensor& got);

  // Whether two runs differ by more than `share` of the allowance that has been needed so far.
  [[nodiscard]] bool disagree(const Tensor& a, const Tensor& b, double share) const;

  // A sentence, if the reference is less accurate than `got`, which has passed.
  std::optional<std::string> doubt_reference(const Tensor& got);

  // The relative size of a fault that would have failed. For a derived allowance, that takes all
  // its runs of the reference.
  double measure_resolution();

  // The length of the longest sum, for a derived allowance. That takes all its runs too.
  double measure_terms();

  [[nodiscard]] bool was_probed() const { return allowance_ && allowance_->was_probed(); }
  [[nodiscard]] bool want_has_nan() const { return scale_.nans > 0; }
  [[nodiscard]] const Indexing& indexing() const { return indexing_; }
  [[nodiscard]] const Tensor& want() const { return want_; }
  [[nodiscard]] const Bound& bound() const { return allowance_ ? allowance_->bound() : stated_; }

 private:
  Ruling judge_derived(const Tensor& got);
  Ruling judge_stated(const Tensor& got);
  [[nodiscard]] Ruling apply_stated(const Tensor& got, const Tensor& want) const;
  [[nodiscard]] Ruling ruling_from(const Comparison& comparison, const Tensor& got,
                                   const Tensor& want) const;
  [[nodiscard]] Comparison of_first_wrong_step(const Tensor& got, const Tensor& want) const;
  // The parts of a stated tolerance that bound a whole array, or one step's.
  void apply_to_whole(const Comparison& comparison, std::size_t count,
                      std::optional<std::uint32_t> step, Ruling& ruling) const;
  [[nodiscard]] bool is_exact() const;
  [[nodiscard]] bool is_mostly_nan_by_accident() const;
  [[nodiscard]] bool update_is_below_allowance() const;
  // The reference's result in the precision under test, if it has a form for that.
  [[nodiscard]] Tensor native_want() const;
  void add_hints(const Tensor& got, std::size_t worst, Finding& mismatch) const;

  const Question& question_;
  std::size_t output_;
  const suite::Argument& argument_;
  Indexing indexing_;
  Tensor want_;
  Scale scale_;
  Bound stated_;
  std::optional<double> stated_resolution_;
  std::optional<Allowance> allowance_;
  // Some run has needed a wider allowance.
  bool has_failed_ = false;
  std::optional<NearTies> near_ties_;
};

}  // namespace sil::verdict
