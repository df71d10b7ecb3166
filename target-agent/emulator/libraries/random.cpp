// cuRAND's host interface. The toolkit's own library has generators that run on the host and give
// the numbers that those on a GPU give. Each of the user's generators is one of them.
#include <cstring>
#include <vector>

#include "target-agent/emulator/libraries/device_matrix.h"
#include "target-agent/emulator/libraries/toolkit_library.h"

namespace sil::emulator {
namespace {

constexpr Statuses kRandomStatuses = {.bad_handle = 101, .bad_value = 104, .failed = 201};

const ToolkitLibrary& curand() {
  static const ToolkitLibrary& library = *new ToolkitLibrary("libcurand.so", "libcurand.so.10");
  return library;
}

struct Generator {
  void* real;
  bool is_for_host;
  cudaStream_t stream = nullptr;
};

Handles<Generator>& generators() {
  // Never destroyed: the user's static destructors may destroy a generator.
  static auto& all = *new Handles<Generator>(sil_module::kCurandGenerators);
  return all;
}

// `body` returns the status of the real library.
int random_call(const char* name, const std::function<int()>& body) {
  int status = 0;
  const int own = library_call(kRandomStatuses, name, [&](Device&) { status = body(); });
  return own != 0 ? own : status;
}

int create_generator(const char* name, Handle* handle, int kind, bool is_for_host) {
  return random_call(name, [&] {
    void* real = nullptr;
    const int status = curand().call("curandCreateGeneratorHost", &real, kind);
    if (status == 0) *handle = generators().add({real, is_for_host});
    return status;
  });
}

template <class... Arguments>
int pass_to_generator(const char* name, Handle handle, Arguments... arguments) {
  return random_call(
      name, [&] { return curand().call(name, generators().at(handle).real, arguments...); });
}

// The numbers depend only on the calls before, so they are made now and delivered in stream order.
template <class Number, class... Arguments>
int generate(const char* name, Handle handle, Number* to, std::size_t count,
             Arguments... arguments) {
  return random_call(name, [&] {
    const Generator& generator = generators().at(handle);
    if (generator.is_for_host) return curand().call(name, generator.real, to, count, arguments...);
    if (count == 0) return 0;
    const std::size_t bytes = count * sizeof(Number);
    require_on_device("its output", to, bytes);
    std::vector<Number> made(count);
    const int status = curand().call(name, generator.real, made.data(), count, arguments...);
    if (status != 0) return status;
    enqueue_library_work(generator.stream, name, [=, numbers = std::move(made)] {
      require_on_device("its output", to, bytes);
      std::memcpy(to, numbers.data(), bytes);
      device().memory.note_write(to, nullptr, bytes);
    });
    return 0;
  });
}

}  // namespace

extern "C" int curandDestroyGenerator(Handle handle) {
  return random_call(__func__, [&] {
    void* real = generators().at(handle).real;
    generators().remove(handle);
    return curand().call("curandDestroyGenerator", real);
  });
}

extern "C" int curandSetStream(Handle handle, cudaStream_t stream) {
  return random_call(__func__, [&] {
    generators().at(handle).stream = stream;
    return 0;
  });
}

SIL_EXPORT(curandCreateGenerator, create_generator, (Handle * h, int kind), (h, kind, false))
SIL_EXPORT(curandCreateGeneratorHost, create_generator, (Handle * h, int kind), (h, kind, true))
SIL_EXPORT(curandGenerateSeeds, pass_to_generator, (Handle h), (h))

// The tables that the device's own quasi-random generators start from.
SIL_EXPORT(curandGetDirectionVectors32, curand().call, (void** table, int set), (table, set))
SIL_EXPORT(curandGetDirectionVectors64, curand().call, (void** table, int set), (table, set))
SIL_EXPORT(curandGetScrambleConstants32, curand().call, (void** table), (table))
SIL_EXPORT(curandGetScrambleConstants64, curand().call, (void** table), (table))

#define SIL_RANDOM_SETTING(name, Type) \
  SIL_EXPORT(curandSet##name, pass_to_generator, (Handle h, Type value), (h, value))
SIL_RANDOM_SETTING(PseudoRandomGeneratorSeed, std::uint64_t)
SIL_RANDOM_SETTING(GeneratorOffset, std::uint64_t)
SIL_RANDOM_SETTING(GeneratorOrdering, int)
SIL_RANDOM_SETTING(QuasiRandomGeneratorDimensions, unsigned)

// NOLINTBEGIN(bugprone-macro-parentheses): a type can't stand in parentheses.
#define SIL_RANDOM_PLAIN(name, Type) \
  SIL_EXPORT(name, generate, (Handle h, Type * to, std::size_t count), (h, to, count))
#define SIL_RANDOM_NORMAL(name, Type)                                                          \
  SIL_EXPORT(name, generate, (Handle h, Type * to, std::size_t count, Type mean, Type spread), \
             (h, to, count, mean, spread))
// NOLINTEND(bugprone-macro-parentheses)
SIL_RANDOM_PLAIN(curandGenerate, unsigned)
SIL_RANDOM_PLAIN(curandGenerateLongLong, std::uint64_t)
SIL_RANDOM_PLAIN(curandGenerateUniform, float)
SIL_RANDOM_PLAIN(curandGenerateUniformDouble, double)
SIL_RANDOM_NORMAL(curandGenerateNormal, float)
SIL_RANDOM_NORMAL(curandGenerateNormalDouble, double)
SIL_RANDOM_NORMAL(curandGenerateLogNormal, float)
SIL_RANDOM_NORMAL(curandGenerateLogNormalDouble, double)
SIL_EXPORT(curandGeneratePoisson, generate,
           (Handle h, unsigned* to, std::size_t count, double mean), (h, to, count, mean))

}  // namespace sil::emulator
