#pragma once

#include <map>
#include <memory>

#include "host/verdict/extent.h"

namespace sil::verdict {

// The positions that an output's numbers had before it was cut to its extent. Null if it is whole.
using Places = std::shared_ptr<const std::vector<std::size_t>>;

// Applies `compare`: it cuts outputs to their extents, and puts rows that may come in any order
// into that of the wanted ones. The test and the case must outlive it.
class Arrangement {
 public:
  // `want` is empty for outputs that only a check judges. Throws BadExtent.
  Arrangement(const suite::Test& test, const plan::Case& planned, const Tensors& want);

  [[nodiscard]] const Tensors& want() const { return want_; }
  // Of the wanted values.
  [[nodiscard]] Places places(std::size_t output) const;

  // As the extents of `outputs` say. Throws BadExtent.
  [[nodiscard]] Places places_in(const Tensors& outputs, std::size_t output) const;

  // One of `outputs`, ready to be held against what is wanted. Throws BadExtent, also for an extent
  // other than the wanted one.
  [[nodiscard]] Tensor arranged(const Tensors& outputs, std::size_t output) const;

 private:
  [[nodiscard]] Places places_of(const Extents& extents, std::size_t output) const;
  [[nodiscard]] Tensor reordered(const Tensors& outputs, std::size_t output,
                                 const Extents& extents) const;

  const suite::Test& test_;
  const plan::Case& planned_;
  Tensors want_;
  // By what is declared, and by argument.
  std::map<std::size_t, Extents> extents_;
  std::map<std::size_t, Places> places_;
};

// All of it if `places` is null.
Tensor gathered(const Tensor& tensor, const Places& places);

}  // namespace sil::verdict
