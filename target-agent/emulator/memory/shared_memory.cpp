#include "target-agent/emulator/memory/shared_memory.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "target-agent/emulator/limits.h"
#include "target-agent/worker/placement.h"

namespace sil::emulator {

SharedMemory::SharedMemory() : dynamic_{"dynamic shared memory", kMaxSharedBytes, {Scalar::u8, 1}} {
  place(dynamic_);
}

SharedMemory::Variable& SharedMemory::declare(const std::string& name, std::size_t bytes,
                                              std::size_t element_bytes, bool in_function) {
  const ElementType type{Scalar::u8, static_cast<unsigned>(element_bytes)};
  place(variables_.emplace_back(Variable{"__shared__ " + name, bytes, type, in_function}));
  return variables_.back();
}

void SharedMemory::forget_variables() {
  in_use_.clear();
  variables_.clear();
}

void SharedMemory::place(Variable& variable) {
  variable.storage.place(variable.name, variable.type, variable.bytes, conditions_);
}

void SharedMemory::poison(Variable& variable) const {
  std::memset(variable.storage.bytes().data(), worker::leftover_poison(conditions_),
              variable.bytes);
  variable.region.mark_unset(worker::leftover_poison(conditions_));
}

void SharedMemory::begin_launch(std::size_t dynamic_bytes, const v1::Run& run) {
  conditions_.set_poison(run.poison());
  for (Variable* variable : in_use_) variable->in_use = false;
  in_use_.clear();
  static_bytes_ = 0;
  dynamic_.bytes = dynamic_bytes;
  use(dynamic_);
  for (Variable& variable : variables_) {
    if (!variable.in_function) use(variable);
  }
  static_bytes_ = 0;
}

void SharedMemory::use(Variable& variable) {
  place(variable);
  variable.region = {variable.storage.bytes(), variable.name, variable.type, Region::Kind::kShared};
  variable.region.has_own_pages = true;
  variable.spare_histories.clear();
  poison(variable);
  variable.in_use = true;
  in_use_.push_back(&variable);
  static_bytes_ += variable.bytes;
}

SharedMemory::Saved SharedMemory::save() {
  Saved saved;
  for (Variable* variable : in_use_) {
    const std::span<std::byte> bytes = variable->storage.bytes();
    Region& region = variable->region;
    saved.push_back(
        {{bytes.begin(), bytes.end()}, region.unset, std::exchange(region.history, {})});
    if (variable->spare_histories.empty()) continue;
    region.history = std::move(variable->spare_histories.back());
    variable->spare_histories.pop_back();
  }
  return saved;
}

void SharedMemory::restore(Saved saved) {
  for (std::size_t i = 0; i < in_use_.size(); ++i) {
    if (i < saved.size()) {
      std::ranges::copy(saved[i].bytes, in_use_[i]->storage.bytes().begin());
      Region& region = in_use_[i]->region;
      region.unset = std::move(saved[i].unset);
      std::swap(region.history, saved[i].history);
      if (!saved[i].history.pages.empty())
        in_use_[i]->spare_histories.push_back(std::move(saved[i].history));
    } else {
      poison(*in_use_[i]);
    }
  }
}

Region* SharedMemory::region_at(const void* address) {
  for (Variable* variable : in_use_) {
    if (variable->region.holds(address)) return &variable->region;
  }
  return nullptr;
}

const Region* SharedMemory::guarding(const void* address) const {
  for (const Variable* variable : in_use_) {
    if (variable->storage.explain_address(address)) return &variable->region;
  }
  return nullptr;
}

std::optional<v1::Fault> SharedMemory::check_canaries() const {
  for (const Variable* variable : in_use_) {
    if (auto fault = variable->storage.check_canaries()) {
      fault->clear_argument();
      return fault;
    }
  }
  return std::nullopt;
}

std::optional<v1::Fault> SharedMemory::explain_address(const void* address) const {
  for (const Variable* variable : in_use_) {
    if (auto fault = variable->storage.explain_address(address)) {
      fault->clear_argument();
      return fault;
    }
  }
  return std::nullopt;
}

}  // namespace sil::emulator
