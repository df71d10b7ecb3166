#include "host/reference/compiled_callee.h"

#include <fmt/core.h>

#include "common/base/parallel.h"
#include "host/reference/executor_pool.h"
#include "host/target/errors.h"
#include "host/target/paced_run.h"
#include "host/target/signature.h"

namespace sil::reference {
namespace {
using suite::Purpose;
using target::TestStopped;
using verdict::Arithmetic;

constexpr std::uint8_t kNanPoison = 0xFF;
constexpr std::uint8_t kHugePoison = 0x7B;

// Each lane is a process, with copies of the arrays.
constexpr double kSecondsWorthLanes = 0.5e-3;
constexpr unsigned kMostLanes = 8;
constexpr std::uint64_t kBytesInLanes = std::uint64_t{256} << 20;

class CompiledCallee final : public Callee {
 public:
  CompiledCallee(const suite::Test& test, Purpose purpose, target::AgentClient& agent,
                 const v1::Open& open, os::SharedArena& arena)
      : test_(test), purpose_(purpose), arena_(arena) {
    blaming([&] { executor_.emplace(agent, open, arena); });
    choose_variant();
    probers_.emplace(*executor_, [this, &agent, open] {
      std::unique_ptr<target::Executor> another;
      blaming([&] { another = std::make_unique<target::Executor>(agent, open, arena_); });
      return another;
    });
  }

  Answer call(const plan::Case& planned, const Tensors& inputs) override {
    return answer_of(planned, job_with(planned, inputs, run_for(Arithmetic::best)));
  }

  Answer call_again(const plan::Case& planned, const Tensors& inputs) override {
    v1::Run run = run_for(Arithmetic::best);
    run.set_poison(kHugePoison);
    return answer_of(planned, job_with(planned, inputs, run));
  }

  std::vector<Pending> start(std::span<const plan::Case> cases,
                             const std::vector<Tensors>& inputs) override {
    if (test_.steps) return Callee::start(cases, inputs);
    std::vector<target::Job> jobs;
    jobs.reserve(cases.size());
    for (std::size_t i = 0; i < cases.size(); ++i)
      jobs.push_back(job_with(cases[i], inputs[i], run_for(Arithmetic::best)));
    struct Batch {
      std::future<std::vector<target::Job>> running;
      std::vector<target::Job> finished;
    };
    const auto batch = std::make_shared<Batch>(Batch{executor_->submit(std::move(jobs))});
    std::vector<Pending> pending;
    pending.reserve(cases.size());
    for (std::size_t i = 0; i < cases.size(); ++i) {
      pending.emplace_back([this, batch, i, planned = &cases[i]] {
        if (batch->running.valid()) batch->finished = batch->running.get();
        return answer_of(*planned, std::move(batch->finished[i]));
      });
    }
    return pending;
  }

  std::unique_ptr<Stepper> begin(const plan::Case& planned, const Tensors& inputs) override {
    class Paced final : public Stepper {
     public:
      Paced(CompiledCallee& callee, const plan::Case& of_case, target::Job job)
          : callee_(callee), planned_(of_case), run_(callee.fresh_executor(), std::move(job)) {}
      [[nodiscard]] const Tensors& outputs() const override { return run_.outputs(); }
      void step() override {
        // A fault that spares the worker is told only at the end.
        if (!run_.step() || ++done_ == planned_.steps) callee_.answer_of(planned_, run_.finish());
      }

     private:
      CompiledCallee& callee_;
      const plan::Case& planned_;
      target::PacedRun run_;
      std::uint32_t done_ = 0;
    };
    return std::make_unique<Paced>(*this, planned,
                                   job_with(planned, inputs, run_for(Arithmetic::best)));
  }

  [[nodiscard]] bool takes_returned_value() const override { return takes_returned_value_; }

  [[nodiscard]] bool supports(Arithmetic arithmetic) const override {
    const auto has_below_best = [&](v1::Variant variant) {
      return variant < best_ && forms_.contains(variant);
    };
    // T does not widen the lanes of vectors and complex numbers, or the fields of structs.
    const auto stays_narrow = [](const suite::Argument& argument) {
      return (argument.type.lanes > 1 || !argument.offsets.empty()) &&
             is_floating(argument.type.scalar);
    };
    switch (arithmetic) {
      case Arithmetic::best: return true;
      case Arithmetic::in_float: return has_below_best(v1::VARIANT_FLOAT);
      case Arithmetic::in_double: return has_below_best(v1::VARIANT_DOUBLE);
      case Arithmetic::wider: return false;
      default:
        return forms_.size() == 1 ||
               std::any_of(test_.arguments.begin(), test_.arguments.end(), stays_narrow);
    }
  }

  [[nodiscard]] unsigned lanes(const plan::Case& planned) const override {
    if (test_.steps || latest_seconds_ < kSecondsWorthLanes) return 1;
    const std::uint64_t room = std::min<std::uint64_t>(kBytesInLanes, os::memory_size() / 256);
    return std::clamp<std::uint64_t>(room / (planned.total_bytes + 1), 1,
                                     std::min(core_count(), kMostLanes));
  }

  std::optional<Tensors> evaluate(const plan::Case& planned, const Tensors& inputs,
                                  Arithmetic arithmetic) override {
    target::Job job = job_with(planned, inputs, run_for(arithmetic));
    job.request.set_timeout_ms(probe_limit_for(latest_seconds_).count());
    job = test_.steps ? fresh_executor().run(std::move(job)) : probers_->run(std::move(job));
    const v1::RunResult& result = job.results[0];
    if (result.faults().empty()) return std::move(job.outputs[0]);
    if (result.faults(0).kind() == v1::Fault::OUT_OF_MEMORY) throw std::bad_alloc();
    return std::nullopt;
  }

 private:
  struct Form {
    v1::Signature signature;
    code::Convention convention;
  };

  template <class Work>
  void blaming(const Work& work) const {
    try {
      work();
    } catch (const TestStopped& stopped) {
      throw TestStopped(blame(test_, purpose_, stopped.finding));
    }
  }

  // Each run of steps has a process of its own, so that the function's statics start anew.
  target::Executor& fresh_executor() {
    if (test_.steps && std::exchange(has_run_, true)) blaming([&] { executor_->restart(); });
    return *executor_;
  }

  void choose_variant() {
    const std::string name =
        fmt::format("the {} {}", key_of(purpose_), test_.helpers.at(purpose_).function);
    std::string complaint =
        fmt::format("{}:{}: no form of {} takes `args`; a template must have one type parameter",
                    test_.suite, test_.line_of(key_of(purpose_)), name);
    bool is_first = true;
    for (const v1::Signature& signature : executor_->loaded().signatures()) {
      code::Convention convention = code::convention_of(test_, purpose_);
      takes_returned_value_ =
          purpose_ == Purpose::check &&
          static_cast<std::size_t>(signature.parameters_size()) > convention.count();
      if (takes_returned_value_) code::add_returned_value(test_, convention);
      const auto misfit = target::adapt(
          convention, test_, name, signature,
          purpose_ == Purpose::reference ? target::Fit::widening : target::Fit::loose);
      if (!misfit) forms_[signature.variant()] = {signature, std::move(convention)};
      if (misfit && std::exchange(is_first, false)) complaint = *misfit;
    }
    if (forms_.empty()) throw TestStopped({.kind = FindingKind::build_error, .message = complaint});
    // It is many times slower, and double is ample for judging floats.
    const bool has_doubles =
        std::any_of(test_.arguments.begin(), test_.arguments.end(),
                    [](const auto& argument) { return argument.type.scalar == Scalar::f64; });
    if (!has_doubles && forms_.size() > 1) forms_.erase(v1::VARIANT_LONG_DOUBLE);
    best_ = forms_.rbegin()->first;
  }

  [[nodiscard]] v1::Run run_for(Arithmetic arithmetic) const {
    v1::Run run;
    // A helper is shown outputs and scratch memory that nothing has written yet.
    run.set_poison(purpose_ == Purpose::reference ? kNanPoison : 0);
    run.set_placement(v1::Run::BACK);
    run.set_alignment(1);
    run.set_variant(arithmetic == Arithmetic::in_float    ? v1::VARIANT_FLOAT
                    : arithmetic == Arithmetic::in_double ? v1::VARIANT_DOUBLE
                                                          : best_);
    if (arithmetic == Arithmetic::upward) run.set_rounding(v1::Run::UPWARD);
    if (arithmetic == Arithmetic::downward) run.set_rounding(v1::Run::DOWNWARD);
    return run;
  }

  // Wanted values keep their digits. Inputs that a helper makes have their declared types.
  [[nodiscard]] target::Job job_with(const plan::Case& planned, const Tensors& inputs,
                                     const v1::Run& run) const {
    const Form& form = forms_.at(run.variant());
    std::vector<Scalar> scalars;
    for (const suite::Declared& argument : form.convention.parameters) {
      const auto index = static_cast<int>(scalars.size());
      const v1::Parameter& parameter = argument.role == suite::Role::result
                                           ? form.signature.result()
                                           : form.signature.parameters(index);
      if (purpose_ != Purpose::reference || !is_floating(argument.type.scalar) ||
          parameter.kind() != v1::Parameter::NUMBER) {
        scalars.push_back(argument.type.scalar);
      } else {
        scalars.push_back(parameter.scalar() >= v1::SCALAR_F64 ? Scalar::f64 : Scalar::f32);
      }
    }
    target::Job job =
        target::make_job(test_, form.convention, planned, inputs, {run}, arena_, scalars);
    job.request.set_timeout_ms(time_limit_for(test_, planned).count());
    return job;
  }

  Answer answer_of(const plan::Case& planned, target::Job job) {
    if (job.results.empty()) job = fresh_executor().run(std::move(job));
    const v1::RunResult& result = job.results[0];
    if (!result.faults().empty()) {
      Finding finding = blame(test_, purpose_, target::finding_from(result.faults(0)));
      finding.case_id = planned.id;
      if (!result.printed().empty()) finding.message += "\n" + result.printed();
      throw TestStopped(finding);
    }
    latest_seconds_ = result.seconds();
    return {std::move(job.outputs[0]), result.seconds()};
  }

  const suite::Test& test_;
  Purpose purpose_;
  os::SharedArena& arena_;
  std::optional<target::Executor> executor_;
  std::optional<ExecutorPool> probers_;
  std::map<v1::Variant, Form> forms_;
  v1::Variant best_ = v1::VARIANT_AS_WRITTEN;
  bool takes_returned_value_ = false;
  bool has_run_ = false;
  double latest_seconds_ = 0;
};

}  // namespace

std::unique_ptr<Callee> open_compiled(const suite::Test& test, Purpose purpose,
                                      target::AgentClient& agent, const v1::Open& open,
                                      os::SharedArena& arena) {
  return std::make_unique<CompiledCallee>(test, purpose, agent, open, arena);
}

}  // namespace sil::reference
