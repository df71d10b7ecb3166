// Control flow, copies and assignment, where a translation that looks right often is not.
#include "tests/matlab/against_octave.h"

namespace sil::testing {
namespace {

using Language = AgainstOctave;
SIL_ON_EACH_TARGET(Language);

// Of a matrix x of whole doubles and a matrix u of uint8.
Compared program(const std::string& name, Words outputs, const std::string& body,
                 const std::string& local_functions = "") {
  return {name,
          {{"in int16_t k[n][m]", "uniform(-20, 20)"},
           {"in uint8_t u[n][m]", "uniform(0, 255)"},
           {"double radius", "1"}},
          std::move(outputs),
          "x = double(k);\n[n, m] = size(x);\n" + body,
          {"n = 6, m = 5", "n = 1, m = 4", "n = 3, m = 1", "n = 45, m = 38"},
          local_functions,
          true};
}

TEST_P(Language, TheRightSideIsReadFirstAndCopiesAreApart) {
  expect_agreement({program("shifts", {"a", "b", "c", "d", "e"}, R"(
a = x; a(2:end) = a(1:end-1);
b = x; b(end:-1:1, :) = b;
c = x; old = c; later = c + 1; c(1) = 99; c = c + old + later;
d = x; d(:, [1 end]) = d(:, [end 1]);
e = x; t = e'; e(t(:) > 0) = 0;)"),
                    program("masks", {"a", "b", "c", "d", "e", "f"}, R"(
a = x; a(a < 0) = 0;
b = x; b(b > 0) = sqrt(b(b > 0));
m = u > 99; c = u; c(m) = c(m) / 2 + twice(u(m));
d = x; d(x(:, 1) > 0, :) = -1;
e = x; flipped = e(end:-1:1, :); e(m) = flipped(m);
f = u; f(true) = 300; f(false) = 7; s = x(1); s(s < 99) = -s(s < 99); f(end) = s;)",
                            "function y = twice(x)\ny = 2 * x;\nend\n"),
                    program("scatters", {"a", "b", "c", "d", "z"}, R"(
places = mod(abs(x(:)), 4) + 1;
a = zeros(4, 1); a(places) = x(:);
b = zeros(1, 4); b(places) = 1;
c = zeros(1, 4); for i = 1:numel(x), c(places(i)) = c(places(i)) + 1; end
d = zeros(n, m, 2, 'uint8'); d(:, :, 2) = x * 9.5; d(1, :) = 3; d(:, 1, 1) = x(:, 1)';
z = zeros(n, 1); z(end) = 1 + 2i;)"),
                    program("callers", {"a", "b", "c", "d"}, R"(
a = x + 1; a(1) = 0;
b = changed(a) + a;
[c, a(:, 1)] = both(a);
p = x; q = -x;
for i = 1:3, t = p; p = q; q = t; q(1) = q(1) + i; end
d = [p, q];)",
                            R"(function v = changed(v)
v(end) = 77;
end
function [first, second] = both(v)
first = v(:, 1); second = 2 * first;
end
)")});
}

TEST_P(Language, LoopsRunInParallelOnlyWhereThatChangesNothing) {
  expect_agreement({program("stencils", {"a", "b", "c", "d"}, R"(
a = zeros(n, m);
for i = 2:n-1, for j = 2:m-1, a(i, j) = x(i-1, j) + x(i+1, j) - x(i, j-1) * x(i, j+1); end, end
b = x;
for j = 1:m, for i = 2:n, b(i, j) = b(i-1, j) + b(i, j); end, end
c = zeros(n, m);
for i = 1+radius:n-radius
  for j = 1:m
    patch = x(i-radius:i+radius, max(1, j-1):min(m, j+1));
    c(i, j) = max(patch(:)) - sum(patch(:));
  end
end
d = x;
for i = 1:n, pivot = d(i, 1); for j = 1:m, d(i, j) = d(i, j) - pivot; end, end)"),
                    program("windows", {"a", "b", "c", "d", "e"}, R"(
a = zeros(n * m, 1);
for j = 1:m, a((j-1)*n + 1:j*n) = x(:, j) * j; end
b = zeros(n + 2, 1);
for i = 1:n, b(i:i+2) = b(i:i+2) + x(i); end
c = zeros(2 * n, 1);
for i = 1:n, c(2*i-1) = i; c(2*i) = -i; end
d = x;
for i = 1:n, d(i, 1) = d(n + 1 - i, 1); end
e = zeros(1, m);
for j = m:-1:1, column = x(:, j); column(1) = j; work = cumsum(column); e(j) = work' * column + numel([work; column]); end)"),
                    program("guards", {"a", "b", "c", "d", "e"}, R"(
a = ones(n, m);
for j = 1:m, for i = 1:n, if x(i, j) > 3, a(i, j) = 5; elseif x(i, j) < -3, a(i, j) = j; end, end, end
b = ones(n * m, 1);
for k = 1:n * m, if x(k) > 0, b(k) = 2; b(end) = k; end, end
c = ones(n);
for j = 1:n, for i = 1:n, if x(i) > 0, c(i, j) = 2; else, c(j, i) = 3; end, end, end
d = zeros(n, m); e = d;
for j = 1:m
  for i = 1:n
    s = 0; t = 0;
    for q = j - 2:j + 2
      if q < 1 || q > m, continue; end
      for p = i - 1:i + 1
        if p >= 1 && p <= n, s = s + x(p, q); end
        t = t + x(min(max(p, 1), n), q);
      end
    end
    d(i, j) = s; e(i, j) = t;
  end
end)"),
                    program("jumps", {"a", "b", "c", "last", "d"}, R"(
a = zeros(1, m);
for j = 1:m
  for i = 1:n
    if x(i, j) < 0, continue; elseif x(i, j) > 15, break; end
    a(j) = a(j) + x(i, j);
  end
end
b = first_above(x, 10);
c = x;
while any(abs(c(:)) > 2), c = fix(c / 2); end
for last = 1:n, if x(last) > 5, break; end, end
d = 0; i = n;
while i > 0 && x(i) < 15, d = d + 1; i = i - 1; end
if i > 0 & x(i) > 0, d = -d; end
if [], d = 1000; end
if x > -99, d = d + 0.5; end)",
                            R"(function at = first_above(v, limit)
for at = 1:numel(v)
  if v(at) > limit, return; end
end
at = 0;
end
)")});
}

TEST_P(Language, VariablesChangeClassAndShape) {
  expect_agreement({program("classes", {"a", "b", "c", "d"}, R"(
a = 0;
for i = 1:numel(u), a = a + u(i) / 16; end
b = zeros(n, m);
for i = 1:numel(x)
  if x(i) > 0, t = 0.1; elseif x(i) > -9, t = single(0.1); else, t = u(i); end
  b(i) = double(t * 3);
end
c = total(single(x)) / 3;
d = x;
for i = 1:2, d = d / 3; d = single(d); end)",
                            R"(function s = total(v)
s = 0;
for i = 1:numel(v), s = s + v(i); end
end
)"),
                    program("shapes", {"a", "b", "sum", "c", "z"}, R"(
a = [];
for j = 1:m, a = [a, x(:, j) + j]; end
b = x;
while size(b, 1) > 1, b = b(1:2:end, :); end
sum = max(x(:)); max = sum + 1; sum = sum * max;
if n > 2, c = x'; else, c = 5; end
c = c + 1;
z = 1;
for i = 1:3, z = z * 1i + x(1); end
z = z + 100i;)")});
}

TEST_P(Language, FilesAreReadAsMatlabReadsThem) {
  expect_agreement({program("layout", {"a", "b", "c", "int"}, R"(%#codegen
%{
a = 'not code';
  %{
  nested
  %}
%}
a = [1, 2, ... the rest is a comment
     3 % and so is this
     4 5 6;];
b = x ' ; c = [x' x']; c = c(end, [1 end]) ;
for (i = 1:2) new = i; NAN = new; end
if (n > 1) int = NAN; else int = ignore(1, 2); end
)",
                            "function y = ignore(~, y)\nend\n")});
}

}  // namespace
}  // namespace sil::testing
