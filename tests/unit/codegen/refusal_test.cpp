#include <random>

#include "tests/unit/codegen/generating.h"

namespace sil::codegen {
namespace {
using ::testing::HasSubstr;

class Refusals : public Generating {
 protected:
  // "LINE: cause | hint".
  [[nodiscard]] std::string of_file(const std::string& text) const {
    try {
      (void)from_file(text);
      return "accepted";
    } catch (const Refusal& refusal) {
      return std::to_string(refusal.at.line) + ": " + refusal.what() + " | " + refusal.hint;
    }
  }

  [[nodiscard]] std::string of(const std::string& statement) const {
    return of_file("function y = f(x, v, s)\ny = x;\n" + statement + "\nend\n");
  }
};

TEST_F(Refusals, NameTheConstructItsLineAndAWayOut) {
  for (const auto& [statement, construct] : std::vector<std::pair<std::string, std::string>>{
           {"c = {1, 2};", "cell arrays"},
           {"c = cell(1, 2);", "`cell` (cell arrays)"},
           {"y = x(1).a;", "struct arrays"},
           {"t.a = 1;", "field t.a"},
           {"t = 'text';", "'text' as data"},
           {"y = x + \"text\";", "'text' as data"},
           {"t = table(v);", "`table`"},
           {"y = sparse(x);", "`sparse`"},
           {"eval('y = 1');", "`eval`"},
           {"y = feval('sin', x);", "`feval`"},
           {"global g", "`global`"},
           {"persistent p;", "`persistent`"},
           {"try, y = 1; catch, end", "`try`"},
           {"switch s, case 1, end", "`switch`"},
           {"parfor i = 1:2, end", "`parfor`"},
           {"y = f(x, v, s);", "recursion"},
           {"y = nargin;", "`nargin`"},
           {"g = @(t) t;", "anonymous"},
           {"g = @sin;", "handle"},
           {"y = bsxfun(@f, x, x);", "handle"},
           {"y(end + 1) = 1;", "growing the array y"},
           {"y(:, end + 1) = v;", "growing"},
           {"z = []; for i = 1:s, z(i) = i; end, y = z;", "growing the array z"},
           {"z(3) = 1;", "growing the array z"},
           {"y(1, :) = [];", "deleting"},
           {"coder.varsize('y');", "`coder.varsize`"},
           {"y = find(x);", "`find`"},
           {"if false, disp(x); end", "`disp`"},
           {"hold on", "command syntax"},
           {"tic;", "`tic`"},
           {"y = rand(2);", "`rand`"},
           {"y = gpucoder.sort(x);", "`gpucoder.sort`"},
           {"y = imfilter(x, v);", "`imfilter`"},
           {"y = int8(x) + int16(x);", "between int8 and int16"},
           {"y = int64(x);", "`int64`"},
           {"arguments\n x\n end", "arguments blocks"},
           {"y = double(x * 1i > 0);", "ordering of complex"},
           {"y = max(x * 1i);", "ordering of complex"},
           {"y = cumsum(int8(x));", "cumsum of integers"},
           {"y = x(x > 0);", "selecting by a mask"},
           {"y = sum(x(x > 0));", "selecting by a mask"},
           {"y(x > 0) = x(x < 0);", "assigning by a mask"},
           {"y = x(v > 0, :);", "by a mask"},
           {"y = x / [1 2; 3 4];", "`/` with a matrix"},
           {"y = [1 2; 3 4] ^ 2;", "`^` with a matrix"},
           {"y = [1 2 3; 4 5 6] \\ v;", "not square"},
           {"y = zeros(2, 2, 2, 2);", "three dimensions"},
           {"y = sum(x, s);", "dimension for sum"},
           {"y = sum(x, 'all');", "'all'"},
           {"y = max(x, [], 1, 'includenan');", "'includenan'"},
           {"y = round(x, 2);", "round with 2"},
           {"for t = x, end", "not a range"},
           {"y += 1;", "+="},
           {"y = size(x)(1);", "indexing the result"},
           {"y = 2 * i;", "imaginary unit"},
           {"[a, b] = sin(x);", "2 results of sin"}}) {
    EXPECT_THAT(of(statement),
                ::testing::AllOf(::testing::StartsWith("3: not in the MATLAB subset: "),
                                 HasSubstr(construct), ::testing::EndsWith(".")))
        << statement;
  }
}

TEST_F(Refusals, OfMistakesSayWhatIsWrong) {
  EXPECT_THAT(of("y = (x + ;"), HasSubstr("3: syntax error at `;`"));
  EXPECT_THAT(of("y = x \xE2\x80\x93 1;"),
              HasSubstr("3: syntax error at a character that is not ASCII"));
  EXPECT_THAT(of("y = z + 1; z = 2;"), HasSubstr("3: z is used before it is assigned"));
  EXPECT_THAT(of("y = single(x);"),
              HasSubstr("3: the output y is single, but y is declared as double"));
  EXPECT_THAT(of("y = x * 1i;"), HasSubstr("the output y is complex double"));
  EXPECT_THAT(of("break;"), HasSubstr("3: `break` and `continue` belong in a loop"));
  EXPECT_THAT(of_file("function y = f(x)\ny = x;"),
              HasSubstr("f has 1 inputs and 1 outputs, but `args` gives 3 and 1"));
  EXPECT_THAT(of_file("function y = f(x, v, s)\n"), HasSubstr("y is never assigned"));
  EXPECT_THAT(of_file("function y = f(x, v, s)\nif s\nfor i = 1:2\n"), HasSubstr("ends too early"));
  EXPECT_THAT(of_file("function y = f(x, varargin)\ny = x;"), HasSubstr("`varargin`"));
  EXPECT_THAT(of_file("function y = f(x, v, s)\nfunction g\nend\nend"),
              HasSubstr("nested functions"));
  EXPECT_THAT(of_file("y = 1;"), HasSubstr("1: not in the MATLAB subset: scripts"));
  EXPECT_THAT(of_file("classdef f\nend"), HasSubstr("`classdef`"));
  EXPECT_THAT(of_file("% nothing"), HasSubstr("no function"));
  EXPECT_THAT(of_file(std::string("\xFF\xFE"
                                  "f\0u\0",
                                  6)),
              HasSubstr("save it as UTF-8"));
}

TEST_F(Refusals, ComeQuicklyPastTheLimits) {
  const auto repeated = [](const std::string& text, std::size_t times) {
    std::string all;
    while (times-- > 0) all += text;
    return all;
  };
  EXPECT_THAT(of("y = " + repeated("(", 5000) + "x" + repeated(")", 5000)),
              HasSubstr("nested too deeply"));
  EXPECT_THAT(of(repeated("if s\n", 5000) + repeated("end\n", 5000)),
              HasSubstr("nested too deeply"));
  EXPECT_THAT(of("y = x" + repeated(" + x", 5000)), HasSubstr("too long"));
  EXPECT_THAT(of(repeated("% comment\n", 200'000)), HasSubstr("larger than 1 MiB"));
  std::string doubling = "function y = f(x, v, s)\ny = g0(x);\n";
  for (int i = 0; i < 30; ++i)
    doubling += "function y = g" + std::to_string(i) + "(x)\ny = g" + std::to_string(i + 1) + "(g" +
                std::to_string(i + 1) + "(x));\n";
  EXPECT_THAT(of_file(doubling + "function y = g30(x)\ny = x;\n"), HasSubstr("too large"));
  EXPECT_EQ(of(repeated("y = real(complex(y, y));\n", 300)), "accepted");
  EXPECT_EQ(of(repeated("y = y + y;\n", 300)), "accepted");
  EXPECT_EQ(of(repeated("y = y(end:-1:1, :)';\n", 300)), "accepted");
  EXPECT_EQ(of("k = numel(x);\n" + repeated("k = max(k, 3) + min(k, s) - k;\n", 300) + "y = k;"),
            "accepted");
}

TEST_F(Refusals, AreNotForHowAFileWasSaved) {
  const auto code = [&](const std::string& start, const std::string& end) {
    return from_file(start + "function y = f(x, v, s)" + end +
                     "% Gr\xF6\xDF"
                     "e" +
                     end + "\ty = [x ..." + end + " v];" + end)
        .files;
  };
  EXPECT_EQ(code("\xEF\xBB\xBF", "\r\n"), code("", "\n"));
  EXPECT_EQ(code("", "\r"), code("", "\n"));
}

TEST_F(Refusals, AreAllThatDamagedFilesGive) {
  const std::string whole = R"(function y = f(x, v, s)
[n, m] = size(x); y = zeros(n, m); t = 0;
for j = 1:m
  w = [v(end:-1:1) -x(:, j)]' * v; % a comment
  if w(1) > s && ~isempty(v), continue; elseif s, t = t + single(w(2)); end
  while t < 3, t = g(t) .^ 2; end
  y(:, j) = conv2(v, [1; 2], 'same') + max(v, [], 1) * double(t);
end
y(y < 0) = reshape(sum(cat(3, 1, 2), 3), [], 1) / 2;
function r = g(~)
r = filter(1, [1 2], numel(repmat(eye(2), 1, 2)));
)";
  const std::vector<std::string> pieces = {
      "(", ")",   "[",     "]",    ",",    ";",   ":",      "'",          "~",  "end",
      " ", "\n",  "=",     "x",    "s",    "0",   "-1",     "[]",         "1i", ".",
      "*", "'a'", "@plus", "true", "1e99", "NaN", "return", "coder.ceval"};
  std::mt19937 random(1);
  std::size_t accepted = 0;
  ASSERT_EQ(of_file(whole), "accepted");
  for (int round = 0; round < 1500; ++round) {
    std::string text = whole;
    for (unsigned edits = 1 + random() % 2; edits > 0; --edits) {
      const std::size_t at = random() % text.size();
      const std::size_t length = random() % 3;
      text.replace(at, length, pieces[random() % pieces.size()]);
    }
    accepted += of_file(text) == "accepted" ? 1 : 0;
  }
  EXPECT_GT(accepted, 50U);
}

}  // namespace
}  // namespace sil::codegen
