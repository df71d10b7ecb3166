// Lets silpil call a generated function, whose wrapper takes only the Context.
#pragma once

#include <silpil/export.h>

#include "ml_call.cuh"

namespace ml {

class HarnessCall : public Call {
 public:
  // `outputs` has each output's place among the arguments.
  HarnessCall(Session& shared, const char* const* errors, sil_module::Context* context,
              const unsigned* outputs)
      : Call(shared, errors), context_(context), outputs_(outputs) {}

  Index size(unsigned argument, int dimension) const {
    return Index(context_->arguments[argument].shape[dimension]);
  }
  template <class T>
  const T* array(unsigned argument) const {
    return static_cast<const T*>(context_->arguments[argument].data);
  }
  template <class T>
  T value(unsigned argument) const {
    T copy;
    memcpy(&copy, context_->arguments[argument].data, sizeof copy);
    return copy;
  }

  void report(const Error& outcome) {
    // The protocol's Fault.Kind for each Status.
    constexpr int kKinds[] = {0, 7, 13, 6, 10};
    if (outcome.status != kDone)
      return context_->complain(context_, kKinds[outcome.status], context_->count,
                                outcome.text.c_str());
    for (const Misfit& misfit : misfits_)
      context_->deliver(context_, misfit.argument, misfit.bytes.data(), 3, misfit.shape);
  }

 private:
  // The harness judges an output of another shape than was declared.
  struct Misfit {
    unsigned argument;
    unsigned long shape[3];
    std::vector<char> bytes;
  };

  void* place_for(int number, const Index* shape, size_t bytes) override {
    const sil_module::Array& declared = context_->arguments[outputs_[number]];
    Misfit misfit{outputs_[number], {}, {}};
    bool fits = true;
    for (int d = 0; d < 3; ++d) {
      misfit.shape[d] = static_cast<unsigned long>(shape[d]);
      fits = fits && misfit.shape[d] == (d < declared.rank ? declared.shape[d] : 1);
    }
    if (fits) return declared.data;
    misfit.bytes.resize(bytes);
    misfits_.push_back(std::move(misfit));
    return misfits_.back().bytes.data();
  }

  bool is_on_device(const void* start) override {
    const sil_module::Array* all = context_->arguments;
    return std::any_of(all, all + context_->count, [&](const sil_module::Array& each) {
      return each.data == start && each.on_device;
    });
  }

  sil_module::Context* context_;
  const unsigned* outputs_;
  std::vector<Misfit> misfits_;
};

}  // namespace ml

namespace sil_module {

template <void (*kFunction)(Context*)>
struct Exported<void (*)(Context*), kFunction> {
  static void call(void** /*arguments*/, void* /*result*/, Context* context) noexcept {
    kFunction(context);
  }
  static constexpr Function get() { return {&call, {0, {kValue, kAny, 0, 0, 0, 0}, {}}}; }
};

}  // namespace sil_module
