// cuFFT: plans of up to three dimensions in float and double, with batches and strides.
#include <array>
#include <bit>
#include <limits>
#include <numbers>
#include <unsupported/Eigen/FFT>
#include <vector>

#include "target-agent/emulator/libraries/device_matrix.h"

namespace sil::emulator {
namespace {

constexpr Statuses kFftStatuses = {.bad_handle = 1, .bad_value = 4, .failed = 6};

// The values are those of cufftType.
enum FftType : std::uint8_t {
  kC2C = 0x29,
  kR2C = 0x2a,
  kC2R = 0x2c,
  kZ2Z = 0x69,
  kD2Z = 0x6a,
  kZ2D = 0x6c,
};
constexpr int kForward = -1;
constexpr int kInverse = 1;

// The last varies fastest. A transform of lower rank has ones in front.
using Extents = std::array<Index, 3>;
using Signal = std::vector<Complex>;

// The forward transform of one length.
class LineTransform {
 public:
  explicit LineTransform(Index length) : length_(length) {
    constexpr Index kLargestDirectFactor = 64;
    Index rest = length;
    for (Index factor = 2; factor <= kLargestDirectFactor; ++factor) {
      while (rest % factor == 0) rest /= factor;
    }
    if (rest > 1) prepare_chirp();
  }

  Signal operator()(const Signal& line) {
    if (length_ == 1) return line;
    if (chirp_.empty()) return direct(line);
    Signal padded(filter_.size());
    for (Index at = 0; at < length_; ++at) padded[at] = line[at] * chirp_[at];
    padded = direct(padded);
    for (std::size_t at = 0; at < padded.size(); ++at)
      padded[at] = std::conj(padded[at] * filter_[at]);
    padded = direct(padded);
    Signal result(length_);
    for (Index at = 0; at < length_; ++at)
      result[at] = std::conj(padded[at]) * chirp_[at] / static_cast<double>(padded.size());
    return result;
  }

 private:
  Signal direct(const Signal& line) {
    Signal result(line.size());
    fft_.fwd(result.data(), line.data(), static_cast<Index>(line.size()));
    return result;
  }

  // Eigen's time grows with the square of a prime factor. Bluestein's method turns such a length
  // into a convolution whose length is a power of two.
  void prepare_chirp() {
    Signal filter(std::bit_ceil(static_cast<std::size_t>(2 * length_)));
    for (Index at = 0; at < length_; ++at) {
      const double turn =
          static_cast<double>(at * at % (2 * length_)) / static_cast<double>(length_);
      chirp_.push_back(std::polar(1.0, -std::numbers::pi * turn));
      filter[at] = filter[(filter.size() - at) % filter.size()] = std::conj(chirp_.back());
    }
    filter_ = direct(filter);
  }

  Index length_;
  Eigen::FFT<double> fft_;
  Signal chirp_;
  Signal filter_;
};

// Transforms all the lines of `length` values that lie `step` apart. Neither direction scales.
void transform_axis(Signal& values, Index length, Index step, int direction) {
  if (length == 1) return;
  const auto turned = [&](Complex value) {
    return direction == kForward ? value : std::conj(value);
  };
  LineTransform transform(length);
  Signal line(length);
  for (Index outer = 0; outer < std::ssize(values); outer += length * step) {
    for (Index first = outer; first < outer + step; ++first) {
      for (Index at = 0; at < length; ++at) line[at] = turned(values[first + at * step]);
      line = transform(line);
      for (Index at = 0; at < length; ++at) values[first + at * step] = turned(line[at]);
    }
  }
}

// Cuts rows to the half of the spectrum that a real signal needs, or mirrors them to the whole.
Signal with_row_length(const Signal& values, Index from, Index to) {
  Signal result;
  for (Index row = 0; row < std::ssize(values); row += from) {
    for (Index at = 0; at < to; ++at)
      result.push_back(at < from ? values[row + at] : std::conj(values[row + to - at]));
  }
  return result;
}

// Where the values of one side lie, in its own elements.
struct FftLayout {
  Extents room;
  Index step;
  Index distance;
};

struct FftPlan {
  [[nodiscard]] bool has_real_input() const { return type == kR2C || type == kD2Z; }
  [[nodiscard]] bool has_real_output() const { return type == kC2R || type == kZ2D; }
  [[nodiscard]] Index spectrum_row() const {
    return has_real_input() || has_real_output() ? size[2] / 2 + 1 : size[2];
  }

  // The planes of the input or the output, in order.
  [[nodiscard]] std::vector<DeviceMatrix> planes(bool is_input, const void* start,
                                                 bool is_in_place) const {
    const bool is_real = is_input ? has_real_input() : has_real_output();
    const Numbers pairs = type >= kZ2Z ? Numbers::kComplexDouble : Numbers::kComplexFloat;
    const Numbers numbers = is_real ? real_of(pairs) : pairs;
    const Index row = is_real ? size[2] : spectrum_row();
    const Index padded = is_real && is_in_place ? 2 * spectrum_row() : row;
    const FftLayout layout =
        (is_input ? input : output)
            .value_or(FftLayout{{size[0], size[1], padded}, 1, size[0] * size[1] * padded});
    const Index row_distance = layout.step * layout.room[2];
    std::vector<DeviceMatrix> all;
    for (Index member = 0; member < batch; ++member) {
      for (Index plane = 0; plane < size[0]; ++plane) {
        const Index offset = member * layout.distance + plane * layout.room[1] * row_distance;
        all.push_back({is_input ? "its input" : "its output", numbers,
                       static_cast<const std::byte*>(start) + offset * bytes_of(numbers), row,
                       size[1], layout.step, row_distance});
      }
    }
    // Each plane's own check would blame a start that lies past the end.
    const DeviceMatrix& last = all.back();
    const Index span = (last.rows - 1) * last.row_step + (last.columns - 1) * last.column_step + 1;
    require_on_device(last.name, start,
                      static_cast<const std::byte*>(last.start) -
                          static_cast<const std::byte*>(start) + span * bytes_of(numbers));
    return all;
  }

  void run(void* from, void* to, int direction) const {
    Signal values;
    const std::vector<DeviceMatrix> inputs = planes(true, from, from == to);
    const std::vector<DeviceMatrix> outputs = planes(false, to, from == to);
    for (const DeviceMatrix& plane : inputs) {
      const Dense<Complex> loaded = plane.load<Complex>();
      values.insert(values.end(), loaded.data(), loaded.data() + loaded.size());
    }
    const Index row = spectrum_row();
    if (!has_real_output()) {
      transform_axis(values, size[2], 1, direction);
      if (row != size[2]) values = with_row_length(values, size[2], row);
    }
    transform_axis(values, size[1], row, direction);
    transform_axis(values, size[0], size[1] * row, direction);
    if (has_real_output()) {
      values = with_row_length(values, row, size[2]);
      transform_axis(values, size[2], 1, direction);
      // cuFFT's manual says that this transform always overwrites its input.
      constexpr double kNan = std::numeric_limits<double>::quiet_NaN();
      const Dense<Complex> spoiled = Dense<Complex>::Constant(row, size[1], {kNan, kNan});
      for (const DeviceMatrix& plane : inputs) plane.store(spoiled);
    }
    const Complex* next = values.data();
    for (const DeviceMatrix& plane : outputs) {
      plane.store(Dense<Complex>(Dense<Complex>::Map(next, plane.rows, plane.columns)));
      next += plane.rows * plane.columns;
    }
  }

  // Zero until the plan is made.
  int type = 0;
  Extents size{};
  Index batch = 1;
  // Empty for the basic layout, which depends on whether the transform is in place.
  std::optional<FftLayout> input;
  std::optional<FftLayout> output;
  cudaStream_t stream = nullptr;
};

Handles<FftPlan>& fft_plans() {
  // Never destroyed: the user's static destructors may destroy a plan.
  static auto& all = *new Handles<FftPlan>(sil_module::kCufftPlans);
  return all;
}

int fft_call(const char* name, int handle, const std::function<void(FftPlan&)>& body) {
  return library_call(kFftStatuses, name, [&](Device&) { body(fft_plans().at(handle)); });
}

struct FftSide {
  const int* room = nullptr;
  int step = 1;
  int distance = 0;
};

struct FftRequest {
  int type;
  int batch;
  std::vector<int> size;
  FftSide input;
  FftSide output;
};

std::vector<int> sizes_at(const int* first, int rank) {
  return first != nullptr && rank > 0 ? std::vector(first, first + rank) : std::vector<int>();
}

void make_plan(FftPlan& plan, const FftRequest& request) {
  const std::size_t rank = request.size.size();
  demand(rank >= 1 && rank <= 3, "its rank is not 1, 2 or 3");
  demand(request.batch > 0 && std::ranges::min(request.size) > 0, "a size is not positive");
  constexpr std::array kTypes = {kC2C, kR2C, kC2R, kZ2Z, kD2Z, kZ2D};
  demand(std::ranges::count(kTypes, request.type) > 0, "it is given no valid cufftType");
  const auto extents_at = [&](const int* first) {
    Extents extents = {1, 1, 1};
    std::copy_n(first, rank, extents.end() - rank);
    return extents;
  };
  plan = {request.type, extents_at(request.size.data()), request.batch, {}, {}, plan.stream};
  // Without both, cuFFT ignores all the strides and distances.
  if (request.input.room == nullptr || request.output.room == nullptr) return;
  const auto layout_of = [&](const FftSide& side) {
    demand(side.step > 0 && side.distance >= 0, "a stride is not positive");
    return FftLayout{extents_at(side.room), side.step, side.distance};
  };
  plan.input = layout_of(request.input);
  plan.output = layout_of(request.output);
}

int new_plan(const char* name, int* handle, const std::optional<FftRequest>& request) {
  return library_call(kFftStatuses, name, [&](Device&) {
    FftPlan plan;
    if (request) make_plan(plan, *request);
    *handle = static_cast<int>(fft_plans().add(plan));
  });
}

// No work area is used. Its size is not zero, since code allocates it and checks the pointer.
int give_work_size(const char* name, int handle, std::size_t* bytes,
                   const std::optional<FftRequest>& request) {
  return fft_call(name, handle, [&](FftPlan& plan) {
    if (request) make_plan(plan, *request);
    if (bytes != nullptr) *bytes = 1;
  });
}

FftType fft_type_of(Numbers in, Numbers out) {
  if (real_of(in) != real_of(out) || real_of(in) > Numbers::kDouble)
    refuse("a transform of other types than float and double");
  const bool is_double = real_of(in) == Numbers::kDouble;
  if (!is_complex(in)) return is_double ? kD2Z : kR2C;
  if (!is_complex(out)) return is_double ? kZ2D : kC2R;
  return is_double ? kZ2Z : kC2C;
}

int execute(const char* name, FftType type, int handle, void* from, void* to, int direction) {
  return fft_call(name, handle, [&](const FftPlan& plan) {
    demand(plan.type == type, "its plan is for another type of transform");
    demand(direction == kForward || direction == kInverse, "its direction is neither -1 nor 1");
    enqueue_library_work(plan.stream, name, [=] { plan.run(from, to, direction); });
  });
}

}  // namespace

#define SIL_FFT_PLANS(suffix, parameters, ...)                                \
  SIL_EXPORT(cufftPlan##suffix, new_plan, (int* plan, SIL_UNPACK parameters), \
             (plan, FftRequest{__VA_ARGS__}))                                 \
  SIL_EXPORT(cufftMakePlan##suffix, give_work_size,                           \
             (int plan, SIL_UNPACK parameters, std::size_t* bytes),           \
             (plan, bytes, FftRequest{__VA_ARGS__}))
SIL_FFT_PLANS(1d, (int x, int type, int batch), type, batch, {x})
SIL_FFT_PLANS(2d, (int x, int y, int type), type, 1, {x, y})
SIL_FFT_PLANS(3d, (int x, int y, int z, int type), type, 1, {x, y, z})
SIL_FFT_PLANS(Many,
              (int rank, const int* size, const int* in_room, int in_step, int in_distance,
               const int* out_room, int out_step, int out_distance, int type, int batch),
              type, batch, sizes_at(size, rank), {in_room, in_step, in_distance},
              {out_room, out_step, out_distance})

SIL_EXPORT(cufftCreate, new_plan, (int* plan), (plan, {}))
SIL_EXPORT(cufftGetSize, give_work_size, (int plan, std::size_t* bytes), (plan, bytes, {}))
SIL_EXPORT(cufftSetAutoAllocation, give_work_size, (int plan, int), (plan, nullptr, {}))
SIL_EXPORT(cufftSetWorkArea, give_work_size, (int plan, void*), (plan, nullptr, {}))

SIL_EXPORT(cufftExecC2C, execute, (int p, void* from, void* to, int way), (kC2C, p, from, to, way))
SIL_EXPORT(cufftExecZ2Z, execute, (int p, void* from, void* to, int way), (kZ2Z, p, from, to, way))
SIL_EXPORT(cufftExecR2C, execute, (int p, void* from, void* to), (kR2C, p, from, to, kForward))
SIL_EXPORT(cufftExecD2Z, execute, (int p, void* from, void* to), (kD2Z, p, from, to, kForward))
SIL_EXPORT(cufftExecC2R, execute, (int p, void* from, void* to), (kC2R, p, from, to, kInverse))
SIL_EXPORT(cufftExecZ2D, execute, (int p, void* from, void* to), (kZ2D, p, from, to, kInverse))

extern "C" int cufftXtMakePlanMany(int plan, int rank, const long long* size,
                                   const long long* in_room, long long in_step,
                                   long long in_distance, int in_type, const long long* out_room,
                                   long long out_step, long long out_distance, int out_type,
                                   long long batch, std::size_t* bytes) {
  const auto narrowed = [&](const long long* first) {
    return first != nullptr && rank > 0 ? std::vector<int>(first, first + rank)
                                        : std::vector<int>();
  };
  const std::vector<int> in = narrowed(in_room);
  const std::vector<int> out = narrowed(out_room);
  const auto side = [](const std::vector<int>& room, long long step, long long distance) {
    return FftSide{room.empty() ? nullptr : room.data(), static_cast<int>(step),
                   static_cast<int>(distance)};
  };
  return give_work_size(
      __func__, plan, bytes,
      FftRequest{fft_type_of(numbers_of(in_type), numbers_of(out_type)), static_cast<int>(batch),
                 narrowed(size), side(in, in_step, in_distance),
                 side(out, out_step, out_distance)});
}

extern "C" int cufftSetStream(int handle, cudaStream_t stream) {
  return fft_call(__func__, handle, [&](FftPlan& plan) { plan.stream = stream; });
}

extern "C" int cufftDestroy(int handle) {
  return library_call(kFftStatuses, __func__, [&](Device& state) {
    fft_plans().remove(handle);
    // It frees the plan's device memory, which waits.
    state.synchronize();
  });
}

}  // namespace sil::emulator
