#pragma once

#include <map>
#include <optional>

#include "host/examine/examination.h"
#include "host/plan/selection.h"

namespace sil::examine {

// Decides whether the passes of a test's cases show that the code is right, and how small a fault
// they would have shown.
class EvidenceCount {
 public:
  explicit EvidenceCount(const plan::PlannedTest& planned);

  // Of a case without findings. It may measure the result's resolution.
  void add(Examination& examination, CaseResult& result);

  // For a test without findings. It becomes inconclusive, or gets notes on what was no evidence.
  void conclude(TestResult& test) const;

  // Cases that passed before their allowance was whole get the resolution of one that did not.
  void share_resolutions(TestResult& test) const;

 private:
  // Where a case lies, for one output.
  struct Place {
    std::string output;
    std::size_t combination = 0;
    unsigned distribution = 0;
    // It grows with each range.
    double size = 0;
  };
  struct Unsettled {
    Place place;
    std::string case_id;
    std::string reason;
  };

  [[nodiscard]] bool is_made_up_for(const Place& place) const;

  // The first evidence of this many bytes has its resolution measured. None if it is absent.
  std::optional<std::uint64_t> bytes_to_measure_;
  std::map<std::string, double> resolutions_;
  // For each output, why its check could not have failed, until a case comes in which it could.
  std::map<std::string, std::optional<std::string>> vacuity_;
  // Of the cases that the suite asks for in so many words.
  std::string last_core_case_;
  std::size_t idle_core_cases_ = 0;
  std::optional<std::string> first_reason_;
  // By output, combination and distribution: the size of the largest case that was evidence.
  std::map<std::tuple<std::string, std::size_t, unsigned>, double> largest_evidence_;
  std::vector<Unsettled> unsettled_;
};

}  // namespace sil::examine
