#include "tests/matlab/against_octave.h"

#include <fmt/format.h>

#include <boost/algorithm/string.hpp>
#include <regex>

namespace sil::testing {
namespace {
namespace fs = std::filesystem;

const std::map<std::string, std::string> kClasses = {
    {"bool", "logical"},     {"int8_t", "int8"},           {"uint8_t", "uint8"},
    {"int16_t", "int16"},    {"uint16_t", "uint16"},       {"int", "int32"},
    {"uint32_t", "uint32"},  {"float", "single"},          {"double", "double"},
    {"cuComplex", "single"}, {"cuDoubleComplex", "double"}};

struct Declared {
  std::string type;
  std::string name;
  // "[n][m]", or nothing for a scalar.
  std::string sizes;
};

Declared declared(const Compared::Input& input) {
  static const std::regex kDeclaration(R"((?:in )?(\w+) (\w+)(.*))");
  std::smatch parts;
  std::regex_match(input.declaration, parts, kDeclaration);
  return {parts[1], parts[2], parts[3]};
}

Words split(const std::string& text, const char* separators) {
  Words words;
  boost::split(words, text, boost::is_any_of(separators));
  for (std::string& word : words) boost::trim(word);
  std::erase(words, "");
  return words;
}

// In Octave, a value that is like those the suite draws.
std::string example_of(const Compared::Input& input) {
  const Declared parts = declared(input);
  std::string value = input.source;
  if (!parts.sizes.empty()) {
    const std::string sizes = fmt::format("{}, 1", fmt::join(split(parts.sizes, "[]"), ", "));
    value = value.starts_with('[')
                ? fmt::format("reshape({}, {})", value, sizes)
                : fmt::format("{}, {})", value.substr(0, value.size() - 1), sizes);
  }
  if (parts.type.ends_with("Complex")) value = fmt::format("complex({0}, {0})", value);
  return fmt::format("{}({})", kClasses.at(parts.type), value);
}

std::string c_type_of(const std::string& matlab, bool is_complex) {
  for (const auto& [type, its_class] : kClasses) {
    if (its_class == matlab && type.ends_with("Complex") == is_complex) return type;
  }
  throw std::runtime_error("Octave gave a " + matlab);
}

// `forms` has a line for each case, with five words for each output.
std::string test_of(const Compared& function, const std::vector<Words>& forms) {
  Words args;
  Words params;
  Words inputs;
  for (const Compared::Input& input : function.inputs) {
    const Declared parts = declared(input);
    args.push_back('"' + input.declaration + '"');
    const bool is_quoted = !parts.sizes.empty() && !input.source.starts_with('[');
    (parts.sizes.empty() ? params : inputs)
        .push_back(parts.name + " = " + (is_quoted ? '"' + input.source + '"' : input.source));
  }
  Words cases = function.cases;
  Words tolerances;
  for (std::size_t i = 0; i < function.outputs.size(); ++i) {
    if (function.is_exact)
      tolerances.push_back("tolerance." + function.outputs[i] + "_out = \"exact\"");
    bool is_complex = false;
    for (std::size_t each = 0; each < cases.size(); ++each) {
      const std::string* form = &forms[each].at(5 * i);
      is_complex |= form[1] == "1";
      cases[each] += fmt::format("{0}r{1} = {2}, c{1} = {3}, p{1} = {4}",
                                 cases[each].empty() ? "" : ", ", i, form[2], form[3], form[4]);
    }
    args.push_back(fmt::format("\"out {0} {1}_out[r{2}][c{2}][p{2}]\"",
                               c_type_of(forms[0][5 * i], is_complex), function.outputs[i], i));
  }
  return fmt::format(R"([tests.{0}]
source = "{0}.m"
entry = "{0}"
reference = "{0}.m:{0}"
args = [{1}]
params = {{ {2} }}
inputs = {{ {3} }}
cases = [{{ {4} }}]
{5}
)",
                     function.name, fmt::join(args, ", "), fmt::join(params, ", "),
                     fmt::join(inputs, ", "), fmt::join(cases, " }, { "),
                     fmt::join(tolerances, "\n"));
}

std::string file_of(const Compared& function) {
  Words names;
  for (const Compared::Input& input : function.inputs) names.push_back(declared(input).name);
  return fmt::format("function [{}] = {}({})\n{}\nend\n{}", fmt::join(function.outputs, ", "),
                     function.name, fmt::join(names, ", "), function.body,
                     function.local_functions);
}

}  // namespace

Compared expressions(const std::string& name, std::vector<Compared::Input> inputs, Words cases,
                     const std::string& list) {
  Compared function{.name = name, .inputs = std::move(inputs), .cases = std::move(cases)};
  for (const std::string& expression : split(list, "#\n")) {
    // Each output is named after its line.
    function.outputs.push_back(fmt::format("line{}", function.outputs.size() + 2));
    function.body += fmt::format("{} = {};\n", function.outputs.back(), expression);
  }
  return function;
}

void AgainstOctave::SetUp() {
  SIL_NEEDS_OCTAVE();
  if (std::getenv("SIL_TEST_EXPORT") == nullptr) OnEachTarget::SetUp();
}

std::vector<std::vector<Words>> AgainstOctave::forms_of(
    const std::vector<Compared>& functions) const {
  std::string script = R"(1;
function x = uniform(low, high, varargin)
  x = low + (high - low) * rand(varargin{:});
end
rand('seed', 1);
forms = fopen('forms.txt', 'w');
)";
  for (const Compared& function : functions) {
    Words examples;
    for (const Compared::Input& input : function.inputs) examples.push_back(example_of(input));
    for (const std::string& sizes : function.cases) {
      script += fmt::format(R"({};
results = cell(1, {});
[results{{:}}] = {}({});
for each = results
  fprintf(forms, '%s %d %d %d %d ', class(each{{1}}), iscomplex(each{{1}}), size(each{{1}}, 1:3));
end
fprintf(forms, '\n');
)",
                            boost::replace_all_copy(sizes, ",", ";"), function.outputs.size(),
                            function.name, fmt::join(examples, ", "));
    }
  }
  write("ask_forms.m", script + "fclose(forms);\n");
  prepare_with({"octave-cli", "--norc", "--quiet", "ask_forms.m"});
  const Words lines = split(os::read_file(path("forms.txt")), "\n");
  std::vector<std::vector<Words>> forms;
  std::size_t next = 0;
  for (const Compared& function : functions) {
    forms.emplace_back();
    for (std::size_t i = 0; i < function.cases.size(); ++i)
      forms.back().push_back(split(lines.at(next++), " "));
  }
  return forms;
}

void AgainstOctave::expect_agreement(const std::vector<Compared>& functions) {
  for (const Compared& function : functions) write(function.name + ".m", file_of(function));
  const auto forms = forms_of(functions);
  std::string suite;
  for (std::size_t i = 0; i < functions.size(); ++i) suite += test_of(functions[i], forms[i]);
  write("sil.toml", suite);
  if (const char* folder = std::getenv("SIL_TEST_EXPORT")) {
    const std::string test = ::testing::UnitTest::GetInstance()->current_test_info()->name();
    const fs::path copy = fs::path(folder) / test.substr(0, test.find('/'));
    const os::Finished recorded = os::run(command("sil", {"record"}), std::chrono::minutes(9));
    ASSERT_TRUE(recorded.status.succeeded()) << recorded.output;
    fs::remove_all(path(".cache"));
    fs::create_directories(copy);
    return fs::copy(path(), copy,
                    fs::copy_options::recursive | fs::copy_options::overwrite_existing);
  }
  const Ran ran = sil();
  ASSERT_FALSE(ran.results.is_null()) << ran.output;
  for (const Compared& function : functions) {
    EXPECT_EQ(ran.verdict(function.name), "pass") << file_of(function);
  }
  EXPECT_EQ(ran.code, 0) << ran.output;
}

}  // namespace sil::testing
