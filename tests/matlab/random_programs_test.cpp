// Programs that are composed at random, of operations whose results are exact.
#include <fmt/format.h>

#include <random>

#include "tests/matlab/against_octave.h"

namespace sil::testing {
namespace {

class Composer {
 public:
  explicit Composer(unsigned seed)
      : random_(seed), other_class_(one_of({"single", "int16", "uint8"})) {}

  Compared compose(const std::string& name) {
    Compared function{
        .name = name,
        .inputs = {{"in int8_t x[n][m]", "uniform(-30, 30)"},
                   {"in int8_t y[n][m]", "uniform(-30, 30)"}},
        .cases = {"n = 5, m = 4", "n = 1, m = 3", "n = 2, m = 1", "n = 1, m = 1", "n = 11, m = 9"},
        .local_functions = kLocalFunctions,
        .is_exact = true};
    function.body = fmt::format(
        "[n, m] = size(x);\na = double(x); b = {}(y); c = a(:, end); r = a(1, :); s = 3; t = "
        "a(end);\n",
        other_class_);
    function.body += statements(5, 3);
    // What is no output may be a loop's own.
    for (const std::string variable : {"a", "b", "c", "r", "s", "t"}) {
      if (variable != "a" && chance(variable < "c" ? 20 : 50)) continue;
      function.outputs.push_back(variable + "_end");
      // A third shows the class.
      function.body += fmt::format("{0}_end = double({0} / 3);\n", variable);
    }
    return function;
  }

 private:
  static constexpr const char* kLocalFunctions = R"(function v = bumped(v, by)
v(1) = double(v(1)) + double(by);
if by > 5, return; end
v = v - 1;
end
)";
  // As the variables a and b, c, r, and s and t are.
  enum Form { kMatrix, kColumn, kRow, kScalar };

  bool chance(unsigned percent) { return random_() % 100 < percent; }
  std::string one_of(const Words& words) { return words[random_() % words.size()]; }
  Form any_form() { return static_cast<Form>(random_() % 4); }

  std::string variable(Form form) {
    if (form == kMatrix && !only_matrix_.empty() && chance(95)) return only_matrix_;
    return one_of(form == kMatrix   ? Words{"a", "b"}
                  : form == kScalar ? Words{"s", "t"}
                                    : Words{form == kColumn ? "c" : "r"});
  }

  // `counter` is "i" for rows and "j" for columns.
  std::string subscript(const std::string& counter) {
    const std::string size = counter == "i" ? "n" : "m";
    if (!open_.contains(counter) || chance(8))
      return one_of({"1", "end", "ceil(end / 2)", "mod(double(fix(s)), " + size + ") + 1"});
    if (chance(75)) return counter;
    return one_of({"max(" + counter + " - 1, 1)", "min(" + counter + " + 1, end)",
                   size + " + 1 - " + counter});
  }

  std::string part(Form form) {
    const std::string matrix = variable(kMatrix);
    const std::string row = subscript("i");
    const std::string column = subscript("j");
    switch (form) {
      case kMatrix: return matrix + one_of({"(end:-1:1, :)", "(:, [2:end, 1])", "(:, :)"});
      case kColumn: return matrix + "(:, " + column + ")";
      case kRow: return matrix + "(" + row + ", :)";
      default:
        return one_of({matrix + "(" + row + ", " + column + ")",
                       matrix + "(" + row + ", " + column + ")", "c(" + row + ")",
                       "r(" + column + ")"});
    }
  }

  std::string reduction(Form form, unsigned depth) {
    const std::string terms = fmt::format(
        "mod(double({}), 13)", expression(form == kScalar ? any_form() : kMatrix, depth));
    if (form == kMatrix)
      return chance(50) ? "cumsum(" + terms + ", 2)" : "conv2(" + terms + ", [1 2; 0 -1], 'same')";
    if (form == kScalar) return one_of({"sum(sum(", "max(min(", "0 + any(all("}) + terms + "))";
    const std::string dimension = form == kRow ? "1" : "2";
    if (chance(25)) return form == kRow ? "ones(1, n) * " + terms : terms + " * (1:m)'";
    return chance(50) ? "sum(" + terms + ", " + dimension + ")"
                      : "max(" + terms + ", [], " + dimension + ")";
  }

  std::string expression(Form form, unsigned depth) {
    if (depth == 0 || chance(15)) {
      if (form != kScalar || chance(75)) return chance(45) ? variable(form) : part(form);
      Words numbers = {"2", "7", "n"};
      numbers.insert(numbers.end(), open_.begin(), open_.end());
      return one_of(numbers);
    }
    if (chance(12)) return "(" + reduction(form, depth - 1) + ")";
    std::string one = expression(form, depth - 1);
    if (chance(20)) return one_of({"abs(", "(-", "floor(0.5 * ", "sign("}) + one + ")";
    if (chance(6)) return "bumped(" + one + ", " + expression(kScalar, 0) + ")";
    std::string other = expression(chance(50)        ? form
                                   : form == kMatrix ? any_form()
                                                     : kScalar,
                                   depth - 1);
    if (chance(50)) std::swap(one, other);
    if (chance(20)) return one_of({"min(", "max("}) + one + ", " + other + ")";
    if (chance(15)) return "(0 + (" + one + one_of({" < ", " == ", " >= "}) + other + "))";
    return "(" + one + one_of({" + ", " - ", " .* "}) + other + ")";
  }

  // Small and whole. Octave would give an array the class of what is assigned to a part of it.
  std::string small_double(Form form) {
    return fmt::format("mod(double({}), 41) - 20", expression(form, 2));
  }

  std::string assignment() {
    const Form form = open_.size() == 2 && chance(70) ? kScalar : any_form();
    if (chance(open_.empty() ? 35 : 60)) {
      const std::string target = part(form);
      return target + " = " + small_double(chance(85) ? form : kScalar) + ";\n";
    }
    const std::string target = variable(form);
    if (chance(12)) return target + " = " + (chance(50) ? variable(form) : part(form)) + ";\n";
    if (form == kMatrix && chance(30)) {
      const std::string mask = expression(kMatrix, 1) + " > 2";
      return fmt::format("{0}({1}) = double({2}({1})) - 4;\n", target, mask, variable(kMatrix));
    }
    if (chance(20)) return fmt::format("{} = mod({}, 41);\n", target, expression(form, 2));
    return fmt::format("{} = {}({});\n", target, target == "b" ? other_class_ : "",
                       small_double(form));
  }

  std::string condition() {
    std::string text = expression(kScalar, 1);
    text += one_of({" > 2", " < 5", " ~= 0"});
    if (chance(25)) text += one_of({" && ", " || "}) + "t < 4";
    return text;
  }

  std::string loop(unsigned depth) {
    const std::string counter = open_.contains("i")   ? "j"
                                : open_.contains("j") ? "i"
                                                      : one_of({"i", "j"});
    const std::string size = counter == "i" ? "n" : "m";
    const std::string range =
        one_of({"1:" + size, "1:" + size, "2:" + size, size + ":-1:1", "1:2:" + size});
    open_.insert(counter);
    std::string body = chance(20) ? "if " + condition() + ", continue; end\n" : "";
    if (chance(10)) body = fmt::format("if {}, break; end\n", condition());
    body += statements(2, depth);
    open_.erase(counter);
    return fmt::format("for {} = {}\n{}end\n", counter, range, body);
  }

  // Its iterations have variables of their own, and most often leave each other's columns alone.
  std::string loop_of_columns() {
    const std::string target = variable(kMatrix);
    open_.insert("j");
    only_matrix_ = target == "a" ? "b" : "a";
    std::string text = "for j = " + one_of({"1:m", "2:m", "m:-1:1"}) + "\n";
    const bool is_by_element = chance(50);
    if (is_by_element) open_.insert("i");
    const Form form = is_by_element ? kScalar : kColumn;
    if (is_by_element) text += "for i = " + one_of({"1:n", "1:2:n"}) + "\n";
    text += "p = " + expression(kColumn, 1) + ";\nq = 0;\n";
    if (chance(50)) text += "p(2:end) = p(1:end - 1);\n";
    if (chance(50)) text += "for k = 1:n\nq = q + p(k);\nif q > 9, break; end\np(k) = k;\nend\n";
    if (chance(40))
      text += "if " + condition() + ", p = " + (chance(50) ? "p(end:-1:1)" : "[p; 1]") + "; end\n";
    const std::string row = is_by_element ? subscript("i") : ":";
    const std::string place = row + ", " + subscript("j");
    const std::string read = chance(70) ? place : row + ", " + subscript("j");
    text += fmt::format("{0}({1}) = {2} + double(max(p)) - double(q) + double({0}({3}));\nend\n",
                        target, place, small_double(form), read);
    text += target + " = mod(" + target + ", 41);\n";
    open_.clear();
    only_matrix_.clear();
    return is_by_element ? text.insert(text.rfind("end\n"), "end\n") : text;
  }

  std::string statements(unsigned most, unsigned depth) {
    std::string text;
    for (unsigned count = most / 2 + random_() % (most / 2 + 1); count > 0; --count) {
      if (open_.empty() && chance(35)) {
        text += loop_of_columns();
      } else if (depth > 0 && open_.size() < 2 && chance(45)) {
        text += loop(depth - 1);
      } else if (depth > 0 && chance(20)) {
        text += "if " + condition() + "\n";
        text += statements(2, depth - 1);
        text += (chance(50) ? "else\n" + statements(2, depth - 1) : "") + "end\n";
      } else if (depth > 0 && chance(8)) {
        text += fmt::format("w{0} = 0;\nwhile w{0} < 2\nw{0} = w{0} + 1;\n{1}end\n", depth,
                            statements(2, depth - 1));
      } else {
        text += assignment();
      }
    }
    return text;
  }

  std::mt19937 random_;
  std::string other_class_;
  // The counters of the loops around.
  std::set<std::string> open_;
  // The one to read, while the other is being written.
  std::string only_matrix_;
};

using RandomPrograms = AgainstOctave;
SIL_ON_EACH_TARGET(RandomPrograms);

// SIL_TEST_FIRST_PROGRAM tries others.
TEST_P(RandomPrograms, AgreeWithOctave) {
  constexpr unsigned kPrograms = 30;
  const char* chosen = std::getenv("SIL_TEST_FIRST_PROGRAM");
  const unsigned first = chosen != nullptr ? std::stoul(chosen) : 0;
  std::vector<Compared> all;
  for (unsigned seed = first; seed < first + kPrograms; ++seed)
    all.push_back(Composer(seed).compose(fmt::format("program{}", seed)));
  expect_agreement(all);
}

}  // namespace
}  // namespace sil::testing
