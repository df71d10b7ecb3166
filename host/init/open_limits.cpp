#include "host/init/open_limits.h"

#include <algorithm>

#include "host/init/symbolic/probes.h"

namespace sil::init {
namespace {

class LimitCloser {
 public:
  explicit LimitCloser(Model& model) : model_(model) {}

  void run(const std::vector<Polynomial>& ends) {
    // What an array's size or strides tell comes before what must be made up.
    for (const bool may_invent : {false, true}) {
      for (std::size_t i = 0; i < ends.size(); ++i) close(model_.arrays[i], ends[i], may_invent);
    }
    for (ModelArray& array : model_.arrays) {
      const auto limit = limits_.find(open_limit(array.name).symbol_name());
      if (limit != limits_.end()) array.limit = limit->second;
      if (array.size.is_known()) continue;
      array.size = likely_size();
      array.is_size_guessed = true;
    }
  }

 private:
  // In rows * width - width + limit, the index runs along a row.
  static Polynomial row_length(const Polynomial& end, const Polynomial& stride) {
    Polynomial length;
    for (const Term& term : end.terms()) {
      const Polynomial rows = exact_quotient(0 - Polynomial::of(term), stride);
      if (term.coefficient < 0 && rows.is_known() && rows != 1 && !has_open_limit(rows) &&
          (!length.is_known() || !rows.constant()))
        length = rows;
    }
    return length;
  }

  // The first integer that nothing else depends on.
  Polynomial spare_integer() {
    std::set<std::string> used = model_.sizes();
    for (const auto& [name, limit] : limits_) used.merge(limit.symbols());
    for (const ModelInteger& integer : model_.integers) {
      if (integer.is_free() && !integer.largest && !used.contains(integer.name))
        return integer.value;
    }
    return {};
  }

  Polynomial likely_size() {
    Polynomial largest;
    for (const ModelArray& other : model_.arrays) {
      if (!other.size.symbols().empty() &&
          (!largest.is_known() || never_exceeds(largest, other.size)))
        largest = other.size;
    }
    if (largest.is_known()) return largest;
    Polynomial product = spare_integer();
    if (!product.is_known()) return model_.add_integer("n");
    limits_[""] = product;
    const Polynomial second = spare_integer();
    return second.is_known() ? product * second : product;
  }

  void close(ModelArray& array, const Polynomial& open_end, bool may_invent) {
    for (const std::string& name : open_end.symbols()) {
      if (!is_open_limit(name) || limits_.contains(name)) continue;
      const Polynomial end = substituted(open_end, limits_);
      const Polynomial stride = substituted(end, {{name, 1}}) - substituted(end, {{name, 0}});
      const bool is_data = std::ranges::any_of(model_.arrays, [&](const ModelArray& each) {
        return open_limit(each.name) == symbol(name);
      });
      Polynomial limit = row_length(end, stride);
      if (!limit.is_known() && array.size.constant() != 1)
        limit = exact_quotient(array.size + stride - substituted(end, {{name, 1}}), stride);
      if (!model_.can_spell(limit) && may_invent && (is_data || !array.size.is_known())) {
        limit = is_data ? Polynomial() : stride != 1 ? spare_integer() : likely_size();
        if (!limit.is_known())
          limit = model_.add_count(is_data ? name.substr(1) + "_limit" : "rows");
        array.is_size_guessed = !is_data;
      }
      if (model_.can_spell(limit)) limits_[name] = limit;
    }
    const Polynomial end = substituted(open_end, limits_);
    if (model_.can_spell(end) &&
        (!array.size.is_known() || (array.size != array.allocated && array.size.constant())))
      array.size = end;
  }

  Model& model_;
  Substitution limits_;
};

}  // namespace

void close_limits(Model& model, const std::vector<Polynomial>& ends) {
  LimitCloser(model).run(ends);
}

}  // namespace sil::init
