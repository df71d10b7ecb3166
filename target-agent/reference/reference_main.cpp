// The worker that calls a CPU reference. It converts each array to the type that the chosen variant
// of the function takes, and its outputs to the type that was asked for.
#include <cfenv>
#include <chrono>
#include <cstring>
#include <deque>

#include "common/base/parallel.h"
#include "common/os/file_event.h"
#include "common/os/large_arrays.h"
#include "proto/wire/arguments.h"
#include "target-agent/reference/undefined_arithmetic.h"
#include "target-agent/worker/frame.h"
#include "target-agent/worker/host_array.h"
#include "target-agent/worker/shared_object.h"

namespace sil::worker {
namespace {

Scalar scalar_taken(const sil_module::Parameter& parameter, const Operand& operand) {
  const bool is_number = parameter.kind == v1::Parameter::NUMBER && !operand.argument.is_record();
  return is_number ? wire::from_wire(static_cast<v1::Scalar>(parameter.scalar))
                   : operand.type.scalar;
}

int rounding_mode(v1::Run::Rounding rounding) {
  if (rounding == v1::Run::UPWARD) return FE_UPWARD;
  return rounding == v1::Run::DOWNWARD ? FE_DOWNWARD : FE_TONEAREST;
}

// A byte pattern may be no valid long double, and would not survive conversion.
void poison(std::span<std::byte> array, Scalar scalar, const v1::Run& run) {
  std::memset(array.data(), static_cast<int>(run.poison()), array.size());
  if (scalar != Scalar::long_double) return;
  double pattern = 0;
  std::memset(&pattern, static_cast<int>(run.poison()), sizeof pattern);
  std::fill_n(reinterpret_cast<long double*>(array.data()), array.size() / sizeof(long double),
              pattern);
}

// Calls `work(first, count)` for parts of an array, so that each can be let go before the next.
template <class Work>
void in_slabs(std::size_t count, const Work& work) {
  constexpr std::size_t kSlab = std::size_t{1} << 24;
  for (std::size_t first = 0; first < count; first += kSlab)
    work(first, std::min(kSlab, count - first));
}

struct Numbers {
  Scalar scalar;
  std::byte* start;

  [[nodiscard]] std::span<std::byte> part(std::size_t first, std::size_t count) const {
    return {start + first * size_of(scalar), count * size_of(scalar)};
  }
};

void convert_on_all_cores(Numbers from, Numbers to, std::size_t first, std::size_t count) {
  constexpr std::size_t kPiece = std::size_t{1} << 18;
  parallel_for(count, kPiece, [&](std::size_t begin, std::size_t end) {
    convert(from.scalar, from.part(first + begin, 0).data(), to.scalar,
            to.part(first + begin, 0).data(), end - begin);
  });
}

class ReferenceBackend : public Backend {
 public:
  v1::Hello hello() override {
    v1::Hello hello;
    hello.mutable_device()->set_kind(v1::Device::CPU);
    return hello;
  }

  v1::Loaded load(const v1::Load& request, std::span<std::byte> /*memory*/) override {
    return object_.emplace(request).signatures();
  }

  v1::RunResult run(const Call& call) override {
    const sil_module::Function& function = object_.value().function(call.run.variant());
    const std::size_t count = call.operands.size();
    if (arrays_.size() < count) arrays_.resize(count);
    std::vector<Scalar> taken(count);
    Frame frame(call, function);
    for (std::size_t i = 0; i < count; ++i) {
      const Operand& operand = call.operands[i];
      const bool is_result = operand.role() == v1::Argument::RESULT;
      taken[i] = operand.argument.has_holder()
                     ? operand.type.scalar
                     : scalar_taken(
                           is_result ? function.signature.result : function.signature.parameters[i],
                           operand);
      if (operand.is_array()) {
        stage(operand, taken[i], call.run, arrays_[i]);
        frame.point(i, arrays_[i].bytes().data(), size_of(taken[i]) * operand.type.lanes);
      } else if (operand.role() == v1::Argument::VALUE) {
        convert(operand.type.scalar, operand.input.data(), taken[i], frame.value(i),
                scalars_in(operand));
      }
    }

    v1::RunResult result;
    const auto start = std::chrono::steady_clock::now();
    std::fesetround(rounding_mode(call.run.rounding()));
    forget_undefined_arithmetic();
    frame.invoke(result);
    if (has_met_undefined_arithmetic()) {
      v1::Fault& doubt = *result.add_faults() =
          wire::make_fault(v1::Fault::MISMATCH, "overflows an integer or makes a NaN");
      doubt.set_tentative(true);
    }
    std::fesetround(FE_TONEAREST);
    result.set_seconds(
        std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
    for (std::size_t i = 0; i < count; ++i) {
      const Operand& operand = call.operands[i];
      if (!operand.is_array()) continue;
      if (auto fault = arrays_[i].check_canaries()) *result.add_faults() = *std::move(fault);
      if (call.is_last && !wire::has_output(operand.argument)) os::let_go_of(arrays_[i].bytes());
    }
    for (std::size_t i = 0; i < count; ++i) {
      const Operand& operand = call.operands[i];
      if (!wire::has_output(operand.argument)) continue;
      if (operand.is_array()) {
        store({taken[i], arrays_[i].bytes().data()}, operand, call.is_last);
      } else {
        convert(taken[i], frame.returned(), wire::output_scalar_of(operand.argument),
                operand.output.data(), scalars_in(operand));
      }
    }
    os::log_loaded_libraries();
    result.set_completed(true);
    return result;
  }

  std::optional<v1::Fault> explain_address(const void* address) override {
    for (const HostArray& array : arrays_) {
      if (auto fault = array.explain_address(address)) return fault;
    }
    return std::nullopt;
  }

 private:
  static std::size_t scalars_in(const Operand& operand) {
    return operand.argument.elements() * operand.type.lanes;
  }

  static void stage(const Operand& operand, Scalar taken, const v1::Run& run, HostArray& array) {
    const std::size_t count = scalars_in(operand);
    if (operand.carries_over) {
      if (operand.argument.carried_scalar() == v1::SCALAR_UNSPECIFIED) return;
      const Scalar carried = wire::from_wire(operand.argument.carried_scalar());
      std::vector<std::byte> rounded(count * size_of(carried));
      convert(taken, array.bytes().data(), carried, rounded.data(), count);
      return convert(carried, rounded.data(), taken, array.bytes().data(), count);
    }
    array.place(operand.argument.name(), {taken, operand.type.lanes}, count * size_of(taken), run);
    if (operand.input.empty()) {
      poison(array.bytes(), taken, run);
    } else {
      const Numbers input{operand.type.scalar, const_cast<std::byte*>(operand.input.data())};
      in_slabs(count, [&](std::size_t first, std::size_t length) {
        convert_on_all_cores(input, {taken, array.bytes().data()}, first, length);
        os::let_go_of(input.part(first, length));
      });
    }
  }

  static void store(Numbers array, const Operand& operand, bool is_last) {
    const Numbers output{wire::output_scalar_of(operand.argument), operand.output.data()};
    in_slabs(scalars_in(operand), [&](std::size_t first, std::size_t count) {
      os::use_huge_pages(output.part(first, count));
      convert_on_all_cores(array, output, first, count);
      os::let_go_of(output.part(first, count));
      if (is_last) os::let_go_of(array.part(first, count));
    });
  }

  std::optional<SharedObject> object_;
  std::deque<HostArray> arrays_;
};

}  // namespace
}  // namespace sil::worker

int main() {
  sil::worker::ReferenceBackend backend;
  sil::worker::serve(backend);
}
