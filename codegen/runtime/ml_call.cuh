// The host's side of one call: memory, inputs, outputs and errors. All work is on the default
// stream.
#pragma once

#include <algorithm>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "ml_complex.cuh"

namespace ml {

// What the C functions return.
enum Status { kDone, kRunTimeError, kWrongSize, kCudaError, kOutOfMemory };

struct Error {
  Status status;
  std::string text;
};

inline void check(cudaError_t code) {
  if (code == cudaSuccess) return;
  throw Error{code == cudaErrorMemoryAllocation ? kOutOfMemory : kCudaError,
              std::string("CUDA: ") + cudaGetErrorString(code)};
}

inline void check_library(int code, const char* library) {
  if (code != 0) throw Error{kCudaError, library + (" failed with status " + std::to_string(code))};
}

// The first check that fails in any kernel leaves its number here.
struct FaultWord {
  FaultWord() {
    check(cudaMalloc(reinterpret_cast<void**>(&word), sizeof(int)));
    check(cudaMemset(word, 0, sizeof(int)));
  }
  FaultWord(const FaultWord&) = delete;
  ~FaultWord() { cudaFree(word); }

  int* word = nullptr;
};

// What a function keeps from call to call, since cudaMalloc and a library's start take far longer
// than most kernels.
class Session {
 public:
  std::mutex mutex;

  void begin_call() {
    int device = 0;
    check(cudaGetDevice(&device));
    if (device != device_) clear();
    device_ = device;
    ++calls_;
  }

  // It keeps only what the last call used.
  void end_call() {
    free_idle([&](const Block& block) { return block.last_call != calls_; });
  }

  void clear() {
    kept_.clear();
    free_memory();
  }

  // Libraries keep their handles.
  void free_memory() {
    fault_.reset();
    free_idle([](const Block& /*any*/) { return true; });
  }

  int* fault_word() {
    if (!fault_) fault_ = std::make_unique<FaultWord>();
    return fault_->word;
  }

  void* take(size_t bytes) {
    const auto found = std::find_if(idle_.rbegin(), idle_.rend(),
                                    [&](const Block& block) { return block.bytes == bytes; });
    void* start = nullptr;
    if (found != idle_.rend()) {
      start = found->start;
      idle_.erase(std::next(found).base());
      return start;
    }
    if (idle_.size() < kMostIdle && cudaMalloc(&start, bytes) == cudaSuccess) return start;
    free_idle([](const Block& /*any*/) { return true; });
    cudaGetLastError();
    check(cudaMalloc(&start, bytes));
    return start;
  }

  void give_back(void* start, size_t bytes) {
    if (ML_ON_GPU) {
      idle_.push_back({start, bytes, calls_});
    } else {
      cudaFree(start);  // So that checkers see any later use.
    }
  }

  // The session's one T, which is made when it is first needed.
  template <class T>
  T& kept() {
    static const char key = 0;
    std::shared_ptr<void>& one = kept_[&key];
    if (!one) one = std::make_shared<T>();
    return *static_cast<T*>(one.get());
  }

 private:
  struct Block {
    void* start;
    size_t bytes;
    unsigned long long last_call;
  };
  static constexpr size_t kMostIdle = 64;

  template <class Test>
  void free_idle(const Test& is_freed) {
    const auto freed = std::partition(idle_.begin(), idle_.end(),
                                      [&](const Block& block) { return !is_freed(block); });
    for (auto block = freed; block != idle_.end(); ++block) cudaFree(block->start);
    idle_.erase(freed, idle_.end());
  }

  int device_ = 0;
  unsigned long long calls_ = 0;
  std::vector<Block> idle_;
  std::unique_ptr<FaultWord> fault_;
  std::map<const void*, std::shared_ptr<void>> kept_;
};

// Device memory. Work that is queued may still use it after its end, since whatever has it next is
// queued later.
template <class T>
class Array {
 public:
  Array() = default;
  Array(Session& session, Index count) {
    if (count < 0 || count > Index(1) << 40) throw Error{kOutOfMemory, "an array is too large"};
    const size_t bytes = sizeof(T) * static_cast<size_t>(ml::max(count, 1LL));
    memory_ = {static_cast<T*>(session.take(bytes)), {&session, bytes}};
  }

  T* data() const { return memory_.get(); }
  void release() { memory_.reset(); }

 private:
  struct Return {
    Session* session;
    size_t bytes;
    void operator()(T* start) const { session->give_back(start, bytes); }
  };
  std::unique_ptr<T, Return> memory_;
};

class Call {
 public:
  // `errors` has the text of each check, by its number.
  Call(Session& shared, const char* const* errors) : session(shared), errors_(errors) {}
  Call(const Call&) = delete;
  virtual ~Call() = default;

  Session& session;

  // Runs `work`, and waits for the outputs.
  template <class Work>
  Error run(const Work& work) {
    const std::lock_guard<std::mutex> lock(session.mutex);
    Error outcome{kDone, ""};
    try {
      cudaGetLastError();
      session.begin_call();
      work();
      await();
      for (const Staged& output : results_) copy(output.theirs, output.ours, output.bytes);
      if (!results_.empty()) await();
    } catch (const Error& error) {
      outcome = error;
    } catch (const std::bad_alloc&) {
      outcome = {kOutOfMemory, "out of memory"};
    }
    if (outcome.status != kDone) abandon();
    staging_.clear();
    session.end_call();
    return outcome;
  }

  template <class T>
  const T* input(const T* given, Index rows, Index columns, Index pages) {
    const size_t bytes = bytes_of<T>(rows, columns, pages);
    if (bytes == 0) return given;
    if (given == nullptr) throw Error{kWrongSize, "an input is a null pointer"};
    if (is_usable<T>(given)) {
      in_use_.push_back({reinterpret_cast<uintptr_t>(given), bytes});
      return given;
    }
    void* ours = stage(bytes);
    copy(ours, given, bytes);
    return static_cast<const T*>(ours);
  }

  template <class T>
  T* output(int number, Index rows, Index columns, Index pages) {
    const size_t bytes = bytes_of<T>(rows, columns, pages);
    const Index shape[3] = {rows, columns, pages};
    void* theirs = place_for(number, shape, bytes);
    if (bytes == 0) return nullptr;
    if (theirs == nullptr) throw Error{kWrongSize, "there is no memory for an output"};
    const Span span{reinterpret_cast<uintptr_t>(theirs), bytes};
    const auto overlaps = [&](const Span& used) {
      return used.start < span.start + span.bytes && span.start < used.start + used.bytes;
    };
    if (is_usable<T>(theirs) && std::none_of(in_use_.begin(), in_use_.end(), overlaps)) {
      in_use_.push_back(span);
      return static_cast<T*>(theirs);
    }
    results_.push_back({theirs, stage(bytes), bytes});
    return static_cast<T*>(results_.back().ours);
  }

  // Waits for the device.
  template <class T>
  T read(const T* element) {
    T value;
    raise_fault();
    copy(&value, element, sizeof value);
    return value;
  }

  // For a kernel that has checks.
  int* faults() {
    int* word = session.fault_word();
    may_have_fault_ = true;
    return word;
  }

  // A kernel's failure came first, and may be the cause.
  [[noreturn]] void fail(int check_number) {
    raise_fault();
    throw Error{kRunTimeError, errors_[check_number]};
  }

  void await() {
    if (may_have_fault_) return raise_fault();
    check(cudaStreamSynchronize(nullptr));
  }

  static void copy(void* to, const void* from, size_t bytes) {
    if (bytes > 0) check(cudaMemcpy(to, from, bytes, cudaMemcpyDefault));
  }

 protected:
  // Where the output of this shape goes, on the host or the device. May throw Error.
  virtual void* place_for(int number, const Index* shape, size_t bytes) = 0;

  virtual bool is_on_device(const void* start) {
#ifdef __CUDACC__
    cudaPointerAttributes attributes;
    // Before CUDA 11, ordinary memory is an error.
    if (cudaPointerGetAttributes(&attributes, start) != cudaSuccess)
      return cudaGetLastError(), false;
    return attributes.type == cudaMemoryTypeDevice || attributes.type == cudaMemoryTypeManaged;
#else
    return start != nullptr;
#endif
  }

 private:
  struct Span {
    uintptr_t start;
    size_t bytes;
  };
  struct Staged {
    void* theirs;
    void* ours;
    size_t bytes;
  };

  template <class T>
  static size_t bytes_of(Index rows, Index columns, Index pages) {
    if (!is_shape(rows, columns, pages))
      throw Error{kWrongSize, "a size is negative, or an array has more than 10^9 elements"};
    return sizeof(T) * static_cast<size_t>(rows * columns * pages);
  }

  template <class T>
  bool is_usable(const void* start) {
    return reinterpret_cast<uintptr_t>(start) % alignof(T) == 0 && is_on_device(start);
  }

  void* stage(size_t bytes) {
    staging_.emplace_back(session, Index(bytes));
    return staging_.back().data();
  }

  // The next call must not find this one's work, or its fault.
  void abandon() {
    if (may_have_fault_) cudaMemset(session.fault_word(), 0, sizeof(int));
    cudaStreamSynchronize(nullptr);
  }

  void raise_fault() {
    if (!may_have_fault_) return;
    int* word = faults();
    may_have_fault_ = false;
    int number = 0;
    copy(&number, word, sizeof number);
    if (number == 0) return;
    check(cudaMemset(word, 0, sizeof number));
    throw Error{kRunTimeError, errors_[number]};
  }

  const char* const* errors_;
  bool may_have_fault_ = false;
  std::vector<Span> in_use_;
  std::vector<Staged> results_;
  std::vector<Array<char>> staging_;
};

}  // namespace ml
