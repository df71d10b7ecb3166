#include "host/comparands/reader.h"

#include <cmath>

#include "common/os/files.h"
#include "host/code/compiler_flags.h"
#include "host/code/source_facts.h"
#include "host/comparands/comparisons.h"
#include "host/source/script_text.h"
#include "host/vectors/number.h"

namespace sil::comparands {
namespace {
namespace fs = std::filesystem;

constexpr std::size_t kMostScripts = 64;

// What a computed number is compared with seldom helps as an input. One that is very large or very
// small would only make its square overflow or vanish.
constexpr std::size_t kMostOfComputed = 8;
constexpr double kLargestOfComputed = 0x1p40;

bool is_script_file(const fs::path& file) {
  return file.extension() == ".py" || file.extension() == ".m";
}

// With the scripts beside them that they name.
std::string text_of_scripts(std::vector<fs::path> scripts) {
  std::string all;
  for (std::size_t i = 0; i < std::min(scripts.size(), kMostScripts); ++i) {
    const fs::path script = scripts[i];
    const std::string code = os::read_file(script);
    const std::string text =
        script.extension() == ".py" ? source::python_as_cxx(code) : source::matlab_as_cxx(code);
    cxx::Names words;
    for (const cxx::Token& token : cxx::tokenize(text).code) {
      if (!token.is_word() || !words.emplace(token.text).second) continue;
      const fs::path named = (script.parent_path() / token.text) += script.extension();
      if (std::error_code unknown;
          std::ranges::count(scripts, named) == 0 && fs::is_regular_file(named, unknown))
        scripts.push_back(named);
    }
    all += text + "\n";
  }
  return all;
}

std::vector<Comparison> comparisons_of(const suite::Test& test, const code::Build& build,
                                       std::string_view function, code::SourceFiles& files) try {
  std::vector<fs::path> scripts = build.sources;
  std::erase_if(scripts, std::not_fn(is_script_file));
  std::string text = text_of_scripts(scripts);
  if (scripts.empty()) {
    for (const std::string_view each : code::SourceFacts(build, files).texts()) text += each;
  }
  return comparisons_in(Program(std::move(text), function, scripts.empty()), test);
} catch (const std::system_error&) {
  return {};
}

std::vector<Comparison> comparisons_of(const suite::Test& test,
                                       const std::vector<std::string>& defines,
                                       code::SourceFiles& files) {
  using Product = code::Build::Product;
  code::Build build{.product = Product::references,
                    .include_folders = test.include,
                    .defines = test.with_macros(defines)};
  const suite::HostFunction& reference = test.helpers.at(suite::Purpose::reference);
  build.sources = {reference.file};
  std::vector<Comparison> all = comparisons_of(test, build, reference.function, files);

  const code::CompilerFlags flags = code::sort_flags(test.flags);
  build.product = test.kind == suite::Test::Kind::kernel ? Product::kernels : Product::entries;
  build.sources = test.sources;
  build.flags = flags.without_folders;
  build.include_folders.insert(build.include_folders.end(), flags.folders.begin(),
                               flags.folders.end());
  // What the code makes of a NaN can be judged only if the reference means to make something of it.
  for (const Comparison& each : comparisons_of(test, build, test.function, files)) {
    if (!std::isnan(each.constant)) all.push_back(each);
  }
  return all;
}

double nearest_float(Constants::Value value) {
  return vectors::rounded(static_cast<double>(value), Scalar::f32);
}

// Each is to equal an element as the arrays hold it.
std::vector<Number> numbers_for(const Comparison& comparison, const std::vector<Comparison>& all,
                                const suite::Test& test) {
  const Constants::Value value = comparison.constant;
  const auto real = static_cast<double>(value);
  const bool is_whole = value == std::trunc(value) && value >= -0x1p63L && value < 0x1p64L;
  std::vector<Number> numbers = {is_whole ? vectors::number_of(static_cast<vectors::Whole>(value))
                                          : real};
  const auto has_inputs = [&](bool of_float) {
    return std::ranges::any_of(test.arguments, [&](const suite::Argument& argument) {
      return is_input(argument.role) && (argument.type.scalar == Scalar::f32) == of_float;
    });
  };
  if (comparison.is_equality) {
    if (!has_inputs(true) || nearest_float(value) == real) return numbers;
    if (!has_inputs(false)) numbers.clear();
    numbers.emplace_back(nearest_float(value));
    return numbers;
  }
  // Where one side has 0.1f and the other 0.1, they may differ at 0.1f, and both be right.
  const bool is_rounded_twin = std::ranges::any_of(all, [&](const Comparison& other) {
    return static_cast<double>(other.constant) != real && nearest_float(other.constant) == real;
  });
  return is_rounded_twin ? std::vector<Number>() : numbers;
}

}  // namespace

plan::Comparands read(const suite::Test& test, const std::vector<std::string>& defines,
                      code::SourceFiles& files) {
  std::vector<Comparison> all = comparisons_of(test, defines, files);
  std::ranges::stable_sort(all, std::greater(), [](const Comparison& each) {
    return std::pair(each.is_of_element, each.is_equality);
  });
  plan::Comparands found;
  const auto add_new = [](auto& list, const auto& item) {
    if (std::ranges::count(list, item) > 0) return false;
    list.push_back(item);
    return true;
  };
  std::size_t of_computed = 0;
  for (const Comparison& each : all) {
    const Constants::Value size = std::fabs(each.constant);
    if (each.is_start) {
      add_new(found.starts, static_cast<double>(each.constant));
    } else if (each.parameter) {
      if (each.is_of_element) add_new(found.parameters, *each.parameter);
    } else if (std::isnan(size)) {
      found.expects_nan |= each.is_of_element && each.is_equality;
    } else if (each.is_of_element || (of_computed < kMostOfComputed && size < kLargestOfComputed &&
                                      size > 1 / kLargestOfComputed)) {
      for (const Number& number : numbers_for(each, all, test))
        of_computed += add_new(found.constants, number) && !each.is_of_element ? 1 : 0;
    }
  }
  return found;
}

}  // namespace sil::comparands
