#include "host/reference/compiled_callee.h"

#include "common/base/parallel.h"
#include "host/reference/executor_pool.h"
#include "host/target/errors.h"
#include "host/target/helper_forms.h"
#include "host/target/paced_run.h"
#include "host/verdict/grade.h"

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
                 const target::Open& open, os::SharedArena& arena)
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
    target::Run run = run_for(Arithmetic::best);
    run.poison = kHugePoison;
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
        if (!run_.step() || ++done_ == planned_.steps.count())
          callee_.answer_of(planned_, run_.finish());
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
    const auto has_below_best = [&](target::Variant variant) {
      return variant < best_ && forms_.contains(variant);
    };
    // T does not widen the lanes of vectors and complex numbers, or the fields of structs.
    const auto stays_narrow = [&](const suite::Argument& argument) {
      return (argument.type.lanes > 1 || !argument.offsets.empty() ||
              test_.declared[argument.declared].holder) &&
             is_floating(argument.type.scalar);
    };
    switch (arithmetic) {
      case Arithmetic::best: return true;
      case Arithmetic::in_float: return has_below_best(target::Variant::in_float);
      case Arithmetic::in_double: return has_below_best(target::Variant::in_double);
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
    return probe(planned, inputs, run_for(arithmetic));
  }

  // A template shows its ties if it rounds one way in the precision under test.
  std::optional<Tensors> evaluate_jittered(const plan::Case& planned, const Tensors& inputs,
                                           const verdict::Jitter& jitter) override {
    const Arithmetic native =
        jitter.size < verdict::kFloatRoundoff ? Arithmetic::in_double : Arithmetic::in_float;
    if (jitter.aim != verdict::Jitter::Aim::ties || jitter.draw > 1 || !supports(native))
      return std::nullopt;
    target::Run run = run_for(native);
    run.rounding =
        jitter.draw == 0 ? target::Run::Rounding::upward : target::Run::Rounding::downward;
    return probe(planned, inputs, run);
  }

 private:
  std::optional<Tensors> probe(const plan::Case& planned, const Tensors& inputs,
                               const target::Run& run) {
    target::Job job = job_with(planned, inputs, run);
    job.timeout = probe_limit_for(latest_seconds_);
    job = test_.steps ? fresh_executor().run(std::move(job)) : probers_->run(std::move(job));
    const target::Fault* fault = job.results[0].certain_fault();
    if (fault == nullptr) return std::move(job.outputs[0]);
    if (fault->finding.kind == FindingKind::out_of_memory) throw std::bad_alloc();
    return std::nullopt;
  }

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
    target::HelperForms forms = target::forms_of(*executor_, test_, purpose_);
    forms_ = std::move(forms.by_variant);
    takes_returned_value_ = forms.takes_returned_value;
    // It is many times slower, and double is ample for judging floats.
    const bool has_doubles =
        std::any_of(test_.arguments.begin(), test_.arguments.end(),
                    [](const auto& argument) { return argument.type.scalar == Scalar::f64; });
    if (!has_doubles && forms_.size() > 1) forms_.erase(target::Variant::in_long_double);
    best_ = forms_.rbegin()->first;
  }

  [[nodiscard]] target::Run run_for(Arithmetic arithmetic) const {
    target::Run run;
    // A helper is shown outputs and scratch memory that nothing has written yet.
    run.poison = purpose_ == Purpose::reference ? kNanPoison : 0;
    run.placement = target::Run::Placement::back;
    run.alignment = 1;
    run.variant = arithmetic == Arithmetic::in_float    ? target::Variant::in_float
                  : arithmetic == Arithmetic::in_double ? target::Variant::in_double
                                                        : best_;
    if (arithmetic == Arithmetic::upward) run.rounding = target::Run::Rounding::upward;
    if (arithmetic == Arithmetic::downward) run.rounding = target::Run::Rounding::downward;
    return run;
  }

  [[nodiscard]] target::Job job_with(const plan::Case& planned, const Tensors& inputs,
                                     const target::Run& run) const {
    const target::HelperForm& form = forms_.at(run.variant);
    target::Job job = target::make_job(test_, form.convention, planned, inputs, {run}, arena_,
                                       form.output_scalars);
    job.timeout = time_limit_for(test_, planned);
    return job;
  }

  Answer answer_of(const plan::Case& planned, target::Job job) {
    if (job.results.empty()) job = fresh_executor().run(std::move(job));
    const target::RunResult& result = job.results[0];
    if (const target::Fault* fault = result.certain_fault()) {
      Finding finding = blame(test_, purpose_, fault->finding);
      finding.case_id = planned.id;
      if (!result.printed.empty()) finding.message += "\n" + result.printed;
      throw TestStopped(finding);
    }
    latest_seconds_ = result.seconds;
    return {std::move(job.outputs[0]), result.seconds, !result.faults.empty()};
  }

  const suite::Test& test_;
  Purpose purpose_;
  os::SharedArena& arena_;
  std::optional<target::Executor> executor_;
  std::optional<ExecutorPool> probers_;
  std::map<target::Variant, target::HelperForm> forms_;
  target::Variant best_ = target::Variant::as_written;
  bool takes_returned_value_ = false;
  bool has_run_ = false;
  double latest_seconds_ = 0;
};

}  // namespace

std::unique_ptr<Callee> open_compiled(const suite::Test& test, Purpose purpose,
                                      target::AgentClient& agent, const target::Open& open,
                                      os::SharedArena& arena) {
  return std::make_unique<CompiledCallee>(test, purpose, agent, open, arena);
}

}  // namespace sil::reference
