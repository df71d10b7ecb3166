#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "host/tensor/tensor.h"
#include "host/verdict/arrangement.h"

namespace sil::verdict {

// Groups the numbers of an output with those that are like them, so that a range lends no allowance
// to the bearing beside it, nor a mask to the scores.
//
// A number that is small by chance must stay with the large ones, since it may come from terms that
// cancel. So places are grouped by how large they are for other inputs, and along short axes.
class Peers {
 public:
  // `others` are outputs for other inputs. Numbers where `change` is 0 depend on no input, and
  // count for nothing. `shape` is empty if it tells nothing.
  Peers(const Tensor& want, const std::vector<Tensor>& others, const Tensor& change,
        const Shape& shape);

  // How many outputs for other inputs it takes to tell the places of so many numbers apart.
  static std::size_t others_wanted(std::size_t count);

  // For each number, a quantile of the sizes that its peers have in `samples`.
  [[nodiscard]] Tensor quantiles(const std::vector<Tensor>& samples, double share) const;

  // Those of `others` that played no part in the grouping, and so may be samples.
  [[nodiscard]] const std::vector<Tensor>& unused() const { return unused_; }

 private:
  struct Grouping {
    std::size_t groups = 0;
    // `groups` or more for a number that is in none.
    std::function<std::size_t(std::size_t index)> group_of;
  };

  void group_by_size(const Tensor& want, const std::vector<Tensor>& others);

  // The numbers that stand for all.
  std::vector<std::size_t> sample_;
  std::vector<Grouping> groupings_;
  std::vector<Tensor> unused_;
};

}  // namespace sil::verdict
