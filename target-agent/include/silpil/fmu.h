// Steps a co-simulation FMU of FMI 2 or 3, for the plant that the host writes for it. A failure is
// printed and ends the process, which has one run.
#pragma once

#include <dlfcn.h>

#include <cmath>
#include <cstdarg>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <type_traits>
#include <vector>

namespace sil_fmu {

struct Settings {
  int version;
  const char* library;
  const char* name;
  const char* token;
  // A URI in FMI 2, and a path in FMI 3.
  const char* resources;
  double start_time;
  double step_size;
};

class Model {
 public:
  explicit Model(const Settings& settings)
      : settings_(settings), library_(::dlopen(settings.library, RTLD_NOW | RTLD_LOCAL)) {
    if (library_ == nullptr) fail(::dlerror());
    if (settings.version == 2) {
      constexpr int kCoSimulation = 1;
      static const Callbacks kCallbacks;
      instance_ = call<void*>("Instantiate", settings.name, kCoSimulation, settings.token,
                              settings.resources, &kCallbacks, 0, 0);
    } else {
      // It is not visible, and has no logging, event mode, early return or intermediate updates.
      instance_ =
          call<void*>("InstantiateCoSimulation", settings.name, settings.token, settings.resources,
                      false, false, false, false, kNone, std::size_t{0}, kNone, &log_3, kNone);
    }
    if (instance_ == nullptr) fail("the FMU could not be instantiated");
  }

  void enter_initialization() {
    if (settings_.version == 3)
      return order("EnterInitializationMode", false, 0.0, settings_.start_time, false, 0.0);
    order("SetupExperiment", 0, 0.0, settings_.start_time, 0, 0.0);
    order("EnterInitializationMode");
  }

  void exit_initialization() { order("ExitInitializationMode"); }

  void advance() {
    const double time = settings_.start_time + settings_.step_size * static_cast<double>(steps_++);
    if (settings_.version == 2) return order("DoStep", time, settings_.step_size, 1);
    bool has_event = false;
    bool ends = false;
    bool is_early = false;
    double reached = 0;
    order("DoStep", time, settings_.step_size, true, &has_event, &ends, &is_early, &reached);
    if (ends) fail("the FMU has ended the simulation");
  }

  // `type` is as the names of FMI's functions have it, and `Stored` as they pass it.
  template <class Stored, class Number>
  void set(const std::string& type, std::uint32_t variable, const Number* numbers,
           std::size_t count) {
    std::vector<Stored> values(count);
    for (std::size_t i = 0; i < count; ++i) values[i] = converted<Stored>(numbers[i]);
    // FMI 2 ignores the last argument.
    order("Set" + type, &variable, std::size_t{1}, values.data(), count);
  }

  template <class Stored, class Number>
  void get(const std::string& type, std::uint32_t variable, Number* numbers, std::size_t count) {
    std::vector<Stored> values(count);
    order("Get" + type, &variable, std::size_t{1}, values.data(), count);
    for (std::size_t i = 0; i < count; ++i) numbers[i] = converted<Number>(values[i]);
  }

 private:
  static constexpr void* kNone = nullptr;

  static void log_2(void* /*environment*/, const char* /*name*/, int /*status*/,
                    const char* /*category*/, const char* format, ...) {
    va_list values;
    va_start(values, format);
    std::vprintf(format, values);
    va_end(values);
    std::puts("");
  }

  static void log_3(void* /*environment*/, int /*status*/, const char* /*category*/,
                    const char* message) {
    std::puts(message);
  }

  struct Callbacks {
    decltype(&log_2) log = &log_2;
    void* (*allocate)(std::size_t, std::size_t) = &std::calloc;
    void (*release)(void*) = &std::free;
    void* step_finished = nullptr;
    void* environment = nullptr;
  };

  template <class To, class From>
  static To converted(From number) {
    if constexpr (std::is_integral_v<To> && std::is_floating_point_v<From>)
      return static_cast<To>(std::llround(number));
    return static_cast<To>(number);
  }

  [[noreturn]] static void fail(const std::string& message) {
    std::puts(message.c_str());
    std::exit(1);
  }

  template <class Result, class... Arguments>
  Result call(const std::string& function, Arguments... arguments) {
    const std::string name = "fmi" + std::to_string(settings_.version) + function;
    void* address = ::dlsym(library_, name.c_str());
    if (address == nullptr) fail("the FMU has no " + name);
    return reinterpret_cast<Result (*)(Arguments...)>(address)(arguments...);
  }

  template <class... Arguments>
  void order(const std::string& function, Arguments... arguments) {
    constexpr int kWarning = 1;
    const int status = call<int>(function, instance_, arguments...);
    if (status > kWarning)
      fail("the FMU's " + function + " failed with status " + std::to_string(status));
  }

  Settings settings_;
  void* library_;
  void* instance_ = nullptr;
  std::uint64_t steps_ = 0;
};

}  // namespace sil_fmu
