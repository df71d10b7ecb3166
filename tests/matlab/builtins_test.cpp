// Every built-in and operator of the subset, in each class that it takes.
#include "tests/matlab/against_octave.h"

namespace sil::testing {
namespace {

using Builtins = AgainstOctave;
SIL_ON_EACH_TARGET(Builtins);

const Words kMatrices = {"n = 5, m = 7", "n = 1, m = 6", "n = 4, m = 1", "n = 1, m = 1",
                         "n = 70, m = 33"};
const Words kWithEmpties = {"n = 5, m = 7", "n = 1, m = 6", "n = 4, m = 1", "n = 1, m = 1",
                            "n = 0, m = 3", "n = 3, m = 0", "n = 0, m = 0"};
const char* const kOddNumbers =
    "[0, 0.5, -0.5, 1.5, 2.5, -2.5, 1, -1, 3, -3, 0.1, 0.3, 127.5, -128.5, 255.5, 1e10, -1e10, "
    "nan, inf, -inf]";

Compared exact(Compared function) {
  function.is_exact = true;
  return function;
}

TEST_P(Builtins, OfRealNumbers) {
  std::vector<Compared> all;
  for (const std::string type : {"float", "double"}) {
    all.push_back(expressions("smooth_" + type,
                              {{"in " + type + " x[n][m]", "uniform(-3, 3)"},
                               {"in " + type + " p[n][m]", "uniform(0.1, 9)"}},
                              kMatrices, R"(
      sqrt(p) ## exp(x) ## log(p) ## log2(p) ## log10(p) ## sin(x) ## cos(x) ## tan(x / 3) ## atan(x)
      atan2(x, p - 5) ## hypot(x, p) ## p .^ x ## x .^ 3 ## x .^ -2 ## 2 .^ x ## p .^ 0.5 ## p(1) ^ x(1)
      p .\ x ## p(1) \ x ## x / p(1) ## angle(x) ## x * pi)"));
    all.push_back(
        exact(expressions("odd_" + type, {{"in " + type + " x[20]", kOddNumbers}}, {""}, R"(
      abs(x) ## sign(x) ## floor(x) ## ceil(x) ## round(x) ## fix(x) ## -x ## +x ## isnan(x) ## isinf(x)
      real(x) ## imag(x) ## conj(x) ## mod(x, x.') ## rem(x, x.') ## min(x, x.') ## max(x, x.') ## max(x, 0.1)
      x + x.' ## x - x.' ## x .* x.' ## x ./ x.' ## x .* x.' + 0.1 ## x .^ 2 ## x == x.' ## x ~= x.' ## x < x.'
      x <= x.' ## x > x.' ## x >= x.' ## x == 0.1 ## x(1:17) & x(1:17).' ## x(1:17) | 0 ## ~x(1:17)
      int8(x) ## uint8(x) ## int16(x) ## uint16(x) ## int32(x) ## uint32(x) ## single(x) ## double(x)
      logical(x(1:17)) ## cast(x, 'int16') ## eps(x) ## 10 .^ abs(fix(x(1:10))) ## floor(log10(10 .^ (x(7) * (0:9)))))")));
  }
  expect_agreement(all);
}

// The base and the sides come from an input, so that no compiler works these out.
TEST_P(Builtins, AreExactWhereTheResultIsWhole) {
  std::vector<Compared> all;
  for (const std::string type : {"float", "double"}) {
    all.push_back(exact(expressions(
        "whole_" + type, {{"in " + type + " k[9]", "[1, 2, 3, 5, 6, 7, 9, 10, 11]"}}, {""}, R"(
      k .^ (0:6) ## (-k) .^ (0:6) ## (k / 8) .^ (0:6) ## k(2) .^ (-1080:1030) ## (k .^ 2) .^ (k(1) / 2) ## log2(k(2) .^ (-149:127))
      log10(k(8) .^ (0:10)) ## hypot(3 * k * (1:99), 4 * k * (1:99)) ## abs(complex(20 * k * (1:99), -21 * k * (1:99))) ## hypot(k, 0)
      hypot(k * 2^100 * 3, k * 2^102) ## exp(k - k) ## log(k ./ k) ## cos(k - k) ## sin(k(1) * pi / 2) ## cos(k(1) * pi) ## atan2(k - k, -k)
      atan2(k, k - k) ## atan2(k, k) ## atan(k(1)) ## sqrt(complex(-k .^ 2)))")));
  }
  expect_agreement(all);
}

TEST_P(Builtins, OfIntegers) {
  std::vector<Compared> all;
  for (const auto& [type, numbers] : std::map<std::string, std::string>{
           {"int8_t", "[0, 1, -1, 2, 3, -7, 7, 100, -100, 127, -128, 64]"},
           {"uint8_t", "[0, 1, 2, 3, 5, 7, 16, 100, 128, 200, 254, 255]"},
           {"int16_t", "[0, 1, -1, 2, 3, -7, 7, 200, -200, 32767, -32768, 16384]"},
           {"uint16_t", "[0, 1, 2, 3, 5, 7, 256, 1000, 32768, 50000, 65534, 65535]"},
           {"int", "[0, 1, -1, 2, 3, -7, 7, 70000, -70000, 2147483647, -2147483648, 16777217]"},
           {"uint32_t",
            "[0, 1, 2, 3, 5, 7, 65536, 70000, 2147483648, 4000000000, 4294967295, 16777217]"}}) {
    all.push_back(exact(expressions(
        "of_" + type, {{"in " + type + " k[12]", numbers}, {"in double x[20]", kOddNumbers}}, {""},
        R"(
      k + k' ## k - k' ## k .* k' ## k ./ k' ## k + x' ## x' - k ## k .* x' ## k ./ x' ## x' ./ k ## k .* single(x')
      k + 100 - 100 ## k / 2 ## k * 0.75 ## k .^ 2 ## k .^ 3 ## k + true ## -k ## abs(k) ## sign(k) ## floor(k) ## round(k)
      mod(k, k([1, 4:end])') ## mod(k, 3) ## rem(k, 3) ## rem(k, max(k', 1)) ## min(k, k') ## max(k, 2.5) ## k < k' ## k == x' ## k > single(x')
      k >= int8(3) ## ~k ## k & k' ## isnan(k) ## bitand(k, k(end:-1:1)) ## bitor(k, 5) ## bitshift(k, -2) ## bitshift(abs(k) / 8, 2)
      int8(k) ## uint16(k) ## int32(k) ## single(k) ## double(k) ## logical(k) ## sum(k) ## mean(k) ## prod(k(2:7))
      max(k) ## min([k, k], [], 2) ## any(k) ## all(k) ## [k; 2.5; 1e12] ## k(2):k(4) ## k(2) + (1:3))")));
  }
  all.push_back(exact(expressions(
      "of_others",
      {{"in bool t[n][m]", "uniform(0, 1)"}, {"in uint16_t k[n][m]", "uniform(0, 65535)"}},
      kMatrices, R"(
      t + t ## -t ## t * 2.5 ## t * single(2) ## abs(t) ## max(t, ~t) ## min(t, 0.5) ## sum(t) ## mean(t(:)) ## max(t) ## cumsum(t)
      [t, t] ## [t; 2 * t] ## t == 1 ## bitand(double(k), 255) ## bitor(double(k), 65536) ## bitshift(double(k), 20)
      bitshift(double(k), -3) ## bitshift(k, 9) ## bitand(t, ~t) ## 0x1F + uint8(k) ## 1d2 + .5e1 + 2.)")));
  expect_agreement(all);
}

TEST_P(Builtins, OfComplexNumbers) {
  std::vector<Compared> all;
  for (const std::string type : {"cuComplex", "cuDoubleComplex"}) {
    all.push_back(expressions("of_" + type,
                              {{"in " + type + " z[n][m]", "uniform(-2, 2)"},
                               {"in " + type + " w[n][m]", "uniform(0.5, 2)"},
                               {"in double x[n][m]", "uniform(0.5, 2)"}},
                              kMatrices, R"(
      z + w ## z - x ## x - z ## z .* w ## z .* x ## z ./ w ## x ./ w ## z / 3 ## -z ## z' ## z.' ## z .^ 2 ## z .^ 3 ## w .^ -1
      w .^ x ## w .^ z ## 2 .^ z ## abs(z) ## sign(z) ## sqrt(z) ## exp(z) ## log(z) ## log2(w) ## log10(w) ## sin(z) ## cos(z) ## tan(w)
      atan(w) ## real(z) ## imag(z) ## conj(z) ## angle(z) ## hypot(z, x) ## isnan(z) ## isinf(z) ## z == w ## z ~= z ## complex(x, 2)
      x + 2i ## x * 1j ## sqrt(complex(-x)) ## sum(z) ## prod(w(1:min(end, 5), :), 1) ## mean(z, 2) ## cumsum(z, 2) ## any(z) ## [z, x]
      z * w' ## z.' * w ## z(:)' * w(:) ## x' * z ## conv2(z, w(1:min(end, 3), :), 'same') ## filter([1 2i], [2 0.5], z) ## double(z) ## single(w))"));
    all.push_back(
        exact(expressions("rounded_" + type, {{"in " + type + " z[9]", "uniform(-20, 20)"}}, {""},
                          "floor(z) ## ceil(z) ## round(z) ## fix(z)")));
  }
  expect_agreement(all);
}

TEST_P(Builtins, ThatMeasureAndCreate) {
  expect_agreement({exact(expressions(
      "sizes",
      {{"in float x[n][m]", "uniform(-9, 9)"},
       {"in uint8_t v[n][m][q]", "uniform(0, 255)"},
       {"double k", "3"}},
      {"n = 4, m = 5, q = 2", "n = 1, m = 1, q = 3", "n = 0, m = 3, q = 1", "n = 6, m = 2, q = 1"},
      R"(
      size(x) ## size(v) ## size(x, 1) ## size(v, k) ## size(x, 7) ## numel(v) ## length(x) ## length(v) ## ndims(x) ## ndims(v) ## isempty(x)
      isempty([]) ## size([]) ## prod(size(v)) ## max(size(x)) ## zeros(size(v)) ## ones(k) ## ones(k, 2, 'int16') ## zeros([2 k], 'single')
      zeros(size(x), 'like', v) ## ones(2, 1, k, 'like', x) ## inf(1, k) ## Inf('single') ## nan(k, 1) ## NaN ## true(2, k) ## false(size(x))
      true ## eye(k) ## eye(2, k, 'uint8') ## eye(size(x)) ## pi ## eps ## eps('single') ## size(zeros(-1, k)) ## 1:k ## k:-1:1 ## size(1:0)
      0:0.1:0.3 ## 1:-0.25:0 ## 0.5:k ## single(0):0.25:1 ## (1:k)' ## size(k:1) ## 2:2:numel(v) ## -2^2 ## 2^-1 ## -2^-2^2 ## 1 - 2 - 3 ## ~1 == 0
      [1 -2] ## [1 - 2 -3] ## [k' k'] ## [k (2)] ## [~1 ~ 0] ## [1, 2; 3, 4]' ## 1:2 + 1 ## 2 * 3 ^ 2 ## 1 < 2 < 3 ## 1 | 0 & 0 ## k.^[1 2].' ## 1./k)"))});
}

TEST_P(Builtins, ThatRearrange) {
  const std::vector<Compared::Input> inputs = {{"in int16_t x[n][m]", "uniform(-999, 999)"},
                                               {"in double v[n][m][3]", "uniform(-9, 9)"}};
  expect_agreement(
      {exact(expressions("shapes", inputs, kMatrices, R"(
      x' ## x(:) ## x(:)' ## reshape(x, [], 1) ## reshape(v, size(v, 2), []) ## reshape(v, [3, size(x)]) ## reshape(x', size(x))
      repmat(x, 2) ## repmat(x, 2, 3) ## repmat(x(:, 1), [1 2 2]) ## repmat(7, 2, 1) ## permute(v, [3 1 2]) ## permute(v, [2 1 3])
      permute(x, [2 1]) ## permute(x, [1 3 2]) ## cat(1, x, x) ## cat(2, v, v + 1) ## cat(3, x, v) ## cat(3, 1, 2) ## [x, x; x, -x] ## [x; []]
      [zeros(1, 0), x(:)'] ## [1 2 3; 4 5 6] ## [single(1.5), int8(3), 200] ## fftshift(x) ## fftshift(v) ## fftshift(v, 2) ## fftshift(1:5)
      bsxfun(@plus, x, x(1, :)) ## bsxfun(@max, v, v(:, 1, 2)) ## bsxfun(@times, v(:, 1, 1), v(1, :, 1)) ## bsxfun(@lt, v, 0))")),
       exact(expressions("parts", inputs, kMatrices, R"(
      x(1) ## x(end) ## x(end, 1) ## x(:, end) ## x(1, :) ## x(end:-1:1, :) ## x(1:2:end, 1:3:end) ## x(1:end) ## x([1 end]) ## x([1; end])
      x([1 1; end 1]) ## x([end 1], [1 1 end]) ## x(:, :) ## x(:, :, 1) ## v(:, :, 2) ## v(1, 1, :) ## v(:, end) ## v(end, :) ## v(2:3)
      v(1, :, [3 1]) ## x(ceil(end / 2), min(end, 2)) ## x(uint8(1), single(1)) ## x(ones(2, 3)) ## v(x(end) * 0 + 2) ## x() ## v(1, 1, 1, 1))")),
       exact(expressions("empties", {{"in double x[n][m]", "uniform(1, 9)"}}, kWithEmpties, R"(
      size(x') ## size(x(:)) ## size(x(:, 2:end)) ## size([x; x]) ## size([x, []]) ## size(x + 1) ## size(x([])) ## size(repmat(x, 0, 2))
      size(sum(x)) ## size(sum(x, 2)) ## sum(floor(x)) ## prod(ones(size(x))) ## any(x) ## all(x) ## isnan(mean(x(:))) ## size(cumsum(x))
      floor(x') * floor(x) ## size(x(2:end, :) - x(1:end - 1, :)))"))});
}

TEST_P(Builtins, ThatReduce) {
  Words sizes = kMatrices;
  sizes.insert(sizes.end(), {"n = 9001, m = 2", "n = 3, m = 2500"});
  Compared places{.name = "places",
                  .inputs = {{"in uint8_t k[n][m]", "uniform(0, 9)"}},
                  .outputs = {"a", "b", "c", "d", "e", "f", "g", "h"},
                  .body = R"(x = single(k);
x(k < 3) = NaN;
[a, b] = max(x);
[c, d] = min(x, [], 2);
[e, f] = max(k(:));
[~, g] = min(k > 4, [], 1);
[~, h] = max(-inf(size(k)), [], 2);)",
                  .cases = sizes,
                  .is_exact = true};
  expect_agreement({expressions("sums",
                                {{"in float x[n][m]", "uniform(0.5, 1.5)"},
                                 {"in double v[n][m][3]", "uniform(-1, 1)"}},
                                sizes, R"(
      sum(x) ## sum(x, 1) ## sum(x, 2) ## sum(x, 3) ## sum(x(:)) ## sum(sum(x)) ## sum(v) ## sum(v, 2) ## sum(v, 3) ## sum(x') ## mean(x) ## mean(v, 3)
      prod(v, 3) ## prod(x(1:min(end, 9), 1:min(end, 9))) ## max(x) ## min(v) ## max(v, [], 3) ## min(x, [], 2) ## any(v > 0.9) ## all(v > -0.9, 2)
      any([0 NaN]) ## all([1 NaN]) ## cumsum(x) ## cumsum(x, 2) ## cumsum(v, 3) ## cumsum(x(:)) ## x - mean(x(:)) ## x ./ sum(x, 2))"),
                    places});
}

TEST_P(Builtins, ThatFilterAndMultiply) {
  const Words sizes = {"n = 9, m = 7, k = 3, j = 2", "n = 2, m = 3, k = 4, j = 5",
                       "n = 1, m = 8, k = 1, j = 4", "n = 40, m = 1, k = 6, j = 1"};
  const std::vector<Compared::Input> inputs = {{"in float x[n][m]", "uniform(-1, 1)"},
                                               {"in double h[k][j]", "uniform(0.1, 1)"}};
  expect_agreement({expressions("filters", inputs, sizes, R"(
      conv2(x, h) ## conv2(x, h, 'same') ## conv2(x, h, 'valid') ## conv2(x, [1 2; 3 4], 'same') ## conv2(x, ones(3) / 9, 'full')
      conv2(x, [1 -1], 'valid') ## conv2(h(:, 1), h(1, :), x, 'same') ## conv2(h(:, 1), h(1, :), x) ## filter(h(:), 1, x) ## filter(h(1, :), 2, x, [], 2)
      filter(1, [1 -0.5], x) ## filter(h(:), [2 0.3 0.1], x) ## filter([1 1], [1 0.2], x, [], 2) ## filter(2, 4, x) ## filter([1 2 3], [1 0.1], x(:), [1; 2]))"),
                    expressions("products", inputs, sizes, R"(
      x * x' ## x' * x ## h * h.' ## x(:)' * x(:) ## x(:, 1) * h(1, :) ## 2 * x ## x * x(1, :)' ## [1 2; 3 4] * [h(1); 1] ## (x > 0) * x'
      x' * ones(size(x, 1), 2) ## h(1:min(end, 1), 1:min(end, 1)) * x ## x * h(1:min(end, 1), 1:min(end, 1)))"),
                    {.name = "state",
                     .inputs = inputs,
                     .outputs = {"y", "z"},
                     .body = "[y, z] = filter([1 2 3], [1 0.5], x(:));",
                     .cases = sizes}});
}

TEST_P(Builtins, ThatNeedAGpu) {
  if (!on_gpu()) GTEST_SKIP() << "needs cuFFT and cuSOLVER";
  std::vector<Compared> all;
  for (const std::string type : {"float", "double", "cuComplex", "cuDoubleComplex"}) {
    all.push_back(expressions("of_" + type,
                              {{"in " + type + " x[n][m]", "uniform(-1, 1)"},
                               {"in " + type + " a[n][n]", "uniform(-1, 1)"},
                               {"double k", "11"}},
                              {"n = 8, m = 5", "n = 1, m = 7", "n = 13, m = 1", "n = 100, m = 3"},
                              R"(
      fft(x) ## ifft(x) ## fft(x, 16) ## fft(x, k, 2) ## ifft(x, 3, 1) ## fft(a, [], 2) ## real(ifft(fft(x))) ## fft(cat(3, x, 2 * x, -x), [], 3)
      fft(cat(3, x, 2 * x), 4, 2) ## abs(fftshift(fft(x(:)))) ## (a + size(a, 1) * eye(size(a))) \ x ## [1 2; 3 4] \ [x(1); 1] ## a' * x ## a.' * a')"));
  }
  expect_agreement(all);
}

}  // namespace
}  // namespace sil::testing
