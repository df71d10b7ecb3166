#include "host/reference/recording.h"

#include <fmt/core.h>

#include "common/base/digest.h"
#include "common/numbers/statistics.h"
#include "host/data/npy.h"
#include "host/target/errors.h"
#include "host/verdict/allowance.h"
#include "host/verdict/elementwise.h"
#include "host/verdict/near_ties.h"

namespace sil::reference {
namespace {
namespace fs = std::filesystem;
using data::Unusable;
using suite::Purpose;
using verdict::Arithmetic;

// The folder in the archive for what a function gives for these inputs.
std::string key_of(Purpose purpose, const plan::Case& planned, const Tensors& inputs) {
  Hasher digest;
  for (const Tensor& input : inputs) {
    digest.add_field(
        input ? std::string_view(reinterpret_cast<const char*>(input.at(0)), input.bytes().size())
              : "");
  }
  return fmt::format("{}/{}-{}/", key_of(purpose), planned.id, digest.finish().substr(0, 32));
}

Arithmetic native_of(const verdict::Model& model) {
  return model.supports(Arithmetic::in_double) ? Arithmetic::in_double : Arithmetic::in_float;
}

const std::array<std::pair<std::string, Tensor verdict::Probed::*>, 4> kProbedParts = {
    {{".allowance", &verdict::Probed::allowance},
     {".drifted", &verdict::Probed::drifted},
     {".lowest", &verdict::Probed::lowest},
     {".highest", &verdict::Probed::highest}}};

class Recorded final : public Callee {
 public:
  Recorded(const suite::Test& test, Purpose purpose, const RecordingFolder::Found& found,
           os::SharedArena& arena)
      : test_(test), purpose_(purpose), arena_(arena), file_(found.file), seed_(found.seed) {
    if (file_.empty()) refuse(found.problem);
    reading([&] { archive_.emplace(file_); });
  }

  Answer call(const plan::Case& planned, const Tensors& inputs) override {
    const std::string key = key_of(purpose_, planned, inputs);
    Tensors outputs = read_all(planned, key, purpose_ == Purpose::prepare ? "input" : "want");
    if (outputs.empty()) {
      refuse(fmt::format(
          "its recording {} is stale: it lacks the inputs of case {}, and was made with --seed {}",
          file_.string(), planned.id, seed_));
    }
    return {std::move(outputs)};
  }

  // What is exact or has a stated tolerance may also be as the reference has it in the declared
  // types.
  [[nodiscard]] bool supports(Arithmetic arithmetic) const override {
    return arithmetic == Arithmetic::in_float || arithmetic == Arithmetic::in_double;
  }

  std::optional<Tensors> evaluate(const plan::Case& planned, const Tensors& inputs,
                                  Arithmetic arithmetic) override {
    if (!supports(arithmetic)) return std::nullopt;
    Tensors outputs = read_all(planned, key_of(purpose_, planned, inputs),
                               arithmetic == Arithmetic::in_float ? "in_float" : "in_double");
    return outputs.empty() ? std::nullopt : std::optional(std::move(outputs));
  }

  std::optional<verdict::Probed> recorded(const plan::Case& planned, const Tensors& inputs,
                                          std::size_t output) override {
    const std::string stem = key_of(purpose_, planned, inputs) + test_.arguments[output].name;
    if (archive_->has(stem + ".with_rounding.npy"))
      return {{.allowance = allowance_from_terms(planned, inputs, output)}};
    verdict::Probed probed;
    for (const auto& [suffix, part] : kProbedParts) {
      if (archive_->has(stem + suffix + ".npy")) probed.*part = read(stem + suffix + ".npy");
    }
    return probed;
  }

 private:
  [[noreturn]] void refuse(const std::string& message) const {
    throw target::TestStopped(
        blame(test_, purpose_,
              {.kind = FindingKind::reference_error,
               .message = message,
               .hints = {"`sil record` makes it anew, where the reference can run."}}));
  }

  template <class Work>
  void reading(const Work& work) const {
    try {
      work();
    } catch (const Unusable& unusable) {
      refuse(fmt::format("its recording {} {}", file_.string(), unusable.what()));
    }
  }

  Tensor read(const std::string& name) {
    Tensor tensor;
    reading([&] {
      const data::Array array = data::read_npy(archive_->read(name));
      tensor = Tensor(arena_, array.scalar, array.bytes.size() / size_of(array.scalar));
      std::memcpy(tensor.at(0), array.data(), array.bytes.size());
    });
    return tensor;
  }

  Shape read_box(const std::string& name, const plan::Case& planned, std::size_t output) {
    const Tensor lengths = read(name).copy_as(Scalar::u64);
    Shape box(lengths.count());
    std::memcpy(box.data(), lengths.at(0), lengths.bytes().size());
    Shape whole = planned.arguments[output].shape;
    whole.resize(test_.declared[test_.arguments[output].declared].rank);
    if (!std::ranges::equal(box, whole, std::less_equal<>()))
      refuse(
          fmt::format("its recording {} has a size beyond the array in {}", file_.string(), name));
    return box;
  }

  // Release 0.1 stored two terms of a wider rule, which can't be taken apart.
  Tensor allowance_from_terms(const plan::Case& planned, const Tensors& inputs,
                              std::size_t output) {
    const std::string key = key_of(purpose_, planned, inputs);
    const std::string stem = key + test_.arguments[output].name;
    const Tensor own = read(stem + ".with_rounding.npy");
    const Tensor want =
        verdict::Arrangement(test_, planned, read_all(planned, key, "want")).want()[output];
    const verdict::Grade grade(test_, output);
    const double roundoff = grade.is_mixed() ? verdict::kFloatRoundoff : grade.roundoff();
    const double share = grade.of_operations(roundoff);
    const double relative =
        share + 32 * roundoff * (std::sqrt(read(stem + ".fan_in.npy").value(0)) - 1);
    const verdict::Scale scale = verdict::scale_of(want);
    std::vector<double> ordinary;
    verdict::for_sample(want.count(), 16384, [&](std::size_t i) {
      if (std::fabs(want.value(i)) <= std::min(scale.ceiling, DBL_MAX))
        ordinary.push_back(own.value(i));
    });
    const double shared = share * scale.rms + quantile_of(std::move(ordinary), 0.5);
    return verdict::computed(
        [&](double term, double wanted) {
          return term + shared + relative * verdict::finite_size(wanted);
        },
        own, want);
  }

  // Empty if there are none.
  Tensors read_all(const plan::Case& planned, const std::string& key, const char* kind) {
    Tensors tensors;
    for (std::size_t i = 0; i < test_.arguments.size(); ++i) {
      const std::string stem = fmt::format("{}{}.{}", key, test_.arguments[i].name, kind);
      const std::string name = stem + ".npy";
      if (!archive_->has(name)) continue;
      tensors.resize(test_.arguments.size());
      tensors[i] = read(name);
      if (const std::string box = stem + ".box.npy"; archive_->has(box))
        tensors[i].set_box(read_box(box, planned, i));
      if (purpose_ == Purpose::prepare)
        tensors[i] = tensors[i].copy_as(test_.arguments[i].type.scalar);
    }
    return tensors;
  }

  const suite::Test& test_;
  Purpose purpose_;
  os::SharedArena& arena_;
  fs::path file_;
  std::optional<data::ZipReader> archive_;
  std::uint64_t seed_;
};

}  // namespace

Recorder::Recorder(const suite::Test& test, const fs::path& folder, std::uint64_t seed)
    : test_(test),
      folder_(test, folder),
      seed_(seed),
      draft_(folder),
      archive_(draft_.path() / "draft") {}

void Recorder::add(const std::string& name, const Tensor& tensor) {
  if (!names_.insert(name).second) return;
  archive_.add(name + ".npy",
               data::npy_of(tensor.scalar(), false, {tensor.count()}, tensor.bytes()));
  if (const Shape& box = tensor.box(); !box.empty()) {
    archive_.add(name + ".box.npy",
                 data::npy_of(Scalar::u64, false, {box.size()}, std::as_bytes(std::span(box))));
  }
}

void Recorder::add_prepared(const plan::Case& planned, const Tensors& drawn,
                            const Tensors& prepared) {
  const std::string key = key_of(Purpose::prepare, planned, drawn);
  for (std::size_t i = 0; i < prepared.size(); ++i) {
    if (prepared[i]) add(key + test_.arguments[i].name + ".input", prepared[i]);
  }
}

void Recorder::add_wanted(const verdict::Question& question, const Tensors& want) {
  const std::string key = key_of(Purpose::reference, question.planned, question.inputs);
  const bool all_are_derived = std::all_of(
      test_.arguments.begin(), test_.arguments.end(),
      [](const auto& argument) { return !is_output(argument.role) || is_derived(argument); });
  const Arithmetic native = native_of(question.model);
  std::optional<Tensors> in_native;
  if (!all_are_derived && question.model.supports(native))
    in_native = question.model.evaluate(question.planned, question.inputs, native);
  for (std::size_t i = 0; i < want.size(); ++i) {
    if (!want[i]) continue;
    const std::string stem = key + test_.arguments[i].name;
    add(stem + ".want", want[i]);
    if (in_native)
      add(stem + (native == Arithmetic::in_float ? ".in_float" : ".in_double"), (*in_native)[i]);
    if (test_.arguments[i].tolerance) continue;
    const Tensor& arranged = question.want(i);
    const verdict::Probed probed =
        is_derived(test_.arguments[i])
            ? verdict::Allowance(question, i, verdict::scale_of(arranged)).probed()
            : verdict::NearTies(question, i, arranged).probed();
    for (const auto& [suffix, part] : kProbedParts) {
      if (probed.*part) add(stem + suffix, probed.*part);
    }
  }
}

fs::path Recorder::finish(const os::Dependencies& used, const AddedCases& added) {
  archive_.add(RecordingFolder::kManifest, folder_.manifest_for(used, seed_, added));
  archive_.finish();
  return folder_.install(draft_.path() / "draft");
}

std::unique_ptr<Callee> open_recorded(const suite::Test& test, Purpose purpose,
                                      const RecordingFolder::Found& found, os::SharedArena& arena) {
  return std::make_unique<Recorded>(test, purpose, found, arena);
}

}  // namespace sil::reference
