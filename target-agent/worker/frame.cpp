#include "target-agent/worker/frame.h"

#include <fmt/core.h>

#include <cstring>
#include <map>

#include "common/numbers/axes.h"
#include "target-agent/worker/held_emx.h"

namespace sil::worker {
namespace {

Shape without_trailing_ones(std::span<const std::uint64_t> shape) {
  while (shape.size() > 1 && shape.back() == 1) shape = shape.first(shape.size() - 1);
  return {shape.begin(), shape.end()};
}

std::string signed_text(const Shape& shape) {
  std::string text;
  for (const std::uint64_t length : shape) text += fmt::format("[{}]", std::int64_t(length));
  return text;
}

}  // namespace

Frame::Frame(const Call& call, const sil_module::Function& function)
    : Context{},
      call_(call),
      function_(function),
      slots_(&memory_),
      addresses_(&memory_),
      arrays_(&memory_),
      element_bytes_(&memory_) {
  slots_.reserve(call.operands.size() + 1);
  addresses_.reserve(call.operands.size());
  arrays_.reserve(call.operands.size());
  element_bytes_.reserve(call.operands.size());
  for (const Operand& operand : call.operands) {
    const v1::Argument& argument = operand.argument;
    // A SIZE, or a value that goes by its address, is a pointer and then what that points to.
    slots_.emplace_back((operand.is_array() ? 0 : operand.bytes / sizeof(Slot)) + 2);
    addresses_.push_back(slots_.back().data());
    element_bytes_.push_back(operand.type.bytes());
    arrays_.push_back(
        {addresses_.back(), argument.name().c_str(), static_cast<unsigned char>(operand.role()),
         static_cast<unsigned char>(argument.scalar()),
         static_cast<unsigned char>(argument.lanes()), operand.is_in(v1::Argument::DEVICE),
         argument.shape_size(), argument.shape().data()});
    const std::size_t index = arrays_.size() - 1;
    if (operand.role() == v1::Argument::SIZE) fill_size(index);
    if (operand.role() == v1::Argument::VALUE) {
      if (argument.is_by_address()) point(index, &slots_.back()[1]);
      std::copy(operand.input.begin(), operand.input.end(), value(index));
    }
    if (wire::is_parameter(argument)) count = arrays_.size();
  }
  const bool returns =
      !call.operands.empty() && call.operands.back().role() == v1::Argument::RESULT;
  const std::size_t room = std::max<std::size_t>(function.signature.result.bytes,
                                                 returns ? call.operands.back().bytes : 0);
  slots_.emplace_back(room / sizeof(Slot) + 1);
  arguments = arrays_.data();
  deliver = [](Context* self, unsigned operand, const void* data, int rank,
               const std::uint64_t* shape) {
    static_cast<Frame*>(self)->accept(operand, data, {shape, static_cast<std::size_t>(rank)});
  };
  complain = [](Context* self, int kind, unsigned operand, const char* message) {
    static_cast<Frame*>(self)->add_fault(static_cast<v1::Fault::Kind>(kind), operand, message);
  };
}

void Frame::point(std::size_t operand, void* address) {
  std::memcpy(addresses_[operand], static_cast<const void*>(&address), sizeof address);
  arrays_[operand].data = address;
  const v1::Argument& argument = call_.operands[operand].argument;
  if (!argument.has_holder() || argument.holder().is_emx()) return;
  std::memcpy(value(argument.holder().argument()) + argument.holder().offset(),
              static_cast<const void*>(&address), sizeof address);
}

void Frame::point(std::size_t operand, void* address, std::size_t element_bytes) {
  point(operand, address);
  element_bytes_[operand] = element_bytes;
}

std::byte* Frame::value(std::size_t operand) const {
  return static_cast<std::byte*>(arrays_[operand].data);
}

// A column would have had one size.
bool Frame::is_row(std::size_t operand) const {
  return arrays_[operand - 1].rank == 1 && call_.operands[operand].argument.elements() == 2;
}

void Frame::fill_size(std::size_t operand) {
  const sil_module::Array& array = arrays_[operand - 1];
  const std::span sizes(reinterpret_cast<int*>(&slots_[operand][1]),
                        call_.operands[operand].argument.elements());
  std::fill(sizes.begin(), sizes.end(), array.role == v1::Argument::OUT ? -1 : 1);
  if (array.role != v1::Argument::OUT) {
    std::copy_n(array.shape, std::min<std::size_t>(array.rank, sizes.size()),
                sizes.begin() + (is_row(operand) ? 1 : 0));
  }
  point(operand, sizes.data());
}

void Frame::deliver_by_size(std::size_t operand) {
  const int* sizes = static_cast<const int*>(arrays_[operand].data);
  Shape shape(sizes, sizes + call_.operands[operand].argument.elements());
  if (is_row(operand) && shape[0] == 1) shape.erase(shape.begin());
  accept(operand - 1, arrays_[operand - 1].data, shape);
}

void Frame::invoke(v1::RunResult& result) {
  result_ = &result;
  std::map<std::size_t, HeldEmx> held;
  for (std::size_t i = count; i < arrays_.size(); ++i) {
    const v1::Argument::Holder& holder = call_.operands[i].argument.holder();
    if (holder.is_emx())
      held.try_emplace(i, arrays_[i], value(holder.argument()) + holder.offset(),
                       function_.release);
  }
  function_.call(addresses_.data(), slots_.back().data(), this);
  for (const auto& [operand, emx] : held) accept(operand, emx.data(), emx.shape());
  for (std::size_t i = 0; i < count; ++i) {
    if (call_.operands[i].role() == v1::Argument::SIZE) deliver_by_size(i);
  }
}

void Frame::accept(unsigned operand, const void* data, std::span<const std::uint64_t> shape) {
  const v1::Argument& argument = call_.operands[operand].argument;
  if (!wire::has_output(argument)) return;
  const Shape declared(argument.shape().begin(), argument.shape().end());
  Shape box = without_trailing_ones(shape);
  box.resize(std::max(box.size(), declared.size()), 1);
  const bool is_empty = std::count(box.begin(), box.end(), 0) > 0;
  const auto tell = [&](const Shape& filled) {
    if (!argument.may_shrink()) return;
    v1::RunResult::Box& told = *result_->add_boxes();
    told.set_argument(operand);
    told.mutable_shape()->Add(filled.begin(), filled.end());
  };
  if (is_empty && (argument.may_shrink() || argument.elements() == 0))
    return tell(Shape(declared.size(), 0));
  const bool fits = std::equal(box.begin(), box.end(), declared.begin(), declared.end(),
                               [&](std::uint64_t got, std::uint64_t room) {
                                 return argument.may_shrink() ? got <= room : got == room;
                               });
  if (!fits && !(declared.empty() && count_of(box) == 1)) {
    return add_fault(
        v1::Fault::MISMATCH, operand,
        fmt::format("came back as {}, not {}", signed_text(box), shape_text(declared)));
  }
  tell(box);
  const std::size_t size = element_bytes_[operand];
  auto* place = static_cast<std::byte*>(arrays_[operand].data);
  if (count_of(box) == argument.elements()) {
    if (data != place) std::memcpy(place, data, argument.elements() * size);
    return;
  }
  const auto* first = static_cast<const std::byte*>(data);
  const std::vector<std::byte> given(first, first + count_of(box) * size);
  std::memset(place, static_cast<int>(call_.run.poison()), argument.elements() * size);
  Shape strides = strides_of(declared, argument.is_column_major());
  if (argument.is_column_major()) {
    std::reverse(box.begin(), box.end());
    std::reverse(strides.begin(), strides.end());
  }
  for_each_place(box, strides, [&](std::uint64_t n, std::uint64_t at) {
    std::memcpy(place + at * size, &given[n * size], size);
  });
}

void Frame::add_fault(v1::Fault::Kind kind, unsigned operand, const std::string& message) {
  const std::string name =
      operand < arrays_.size() && (operand < count || call_.operands[operand].argument.has_holder())
          ? arrays_[operand].name
          : "";
  *result_->add_faults() =
      wire::make_fault(kind, name.empty() ? message : name + " " + message, name);
}

int Frame::returned_error() const {
  int code = 0;
  if (function_.signature.result.kind == v1::Parameter::CUDA_ERROR) {
    std::memcpy(&code, returned(), sizeof code);
  }
  return code;
}

void Frame::store_result() const {
  if (call_.operands.empty() || call_.operands.back().role() != v1::Argument::RESULT) return;
  const Operand& result = call_.operands.back();
  std::copy_n(returned(), std::min(result.bytes, result.output.size()), result.output.begin());
}

}  // namespace sil::worker
