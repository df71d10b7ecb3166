#include <gmock/gmock.h>

#include <chrono>
#include <random>

#include "host/init/hand_written.h"
#include "host/init/references.h"
#include "host/init/symbolic/atoms.h"
#include "host/init/symbolic/probes.h"
#include "host/init/writing.h"
#include "host/support/input_error.h"

namespace sil::init {
namespace {

// The suite for the function of this name.
std::string drafted(const std::string& source, const std::string& name = "k") {
  const Inventory inventory = inventory_of(source);
  const Function& function = inventory.functions.at(inventory.by_name.find(name)->second);
  Draft draft = draft_of(function, inventory, Sites(inventory));
  const std::array sources = {&inventory};
  if (const auto found = reference_for(function, draft, sources))
    draft.reference = "k.cu:" + found->call;
  return suite_text({&draft, 1}, {}, "r.cpp");
}

void expect_parts(const std::string& suite, std::initializer_list<const char*> parts) {
  for (const char* part : parts) EXPECT_THAT(suite, ::testing::HasSubstr(part));
}

TEST(Polynomials, SimplifyAndSpellThemselves) {
  const Polynomial n = symbol("n");
  const Polynomial b = symbol("b");
  EXPECT_EQ(quotient(n + b - 1, b).text(), "ceil_div(n, b)");
  EXPECT_EQ((quotient(n - 1, 64) + 1).text(), "ceil_div(n, 64)");
  EXPECT_EQ(tidied(quotient(n, b) + comparison(modulo(n, b), "!=", 0)).text(), "ceil_div(n, b)");
  EXPECT_EQ(tidied(choice(comparison(n, ">", 99), 99, n)).text(), "min(99, n)");
  EXPECT_EQ(exact_quotient((n + 1) * (b + 2), n + 1).text(), "b + 2");
  EXPECT_FALSE(exact_quotient(n + 1, b).is_known());
  EXPECT_FALSE((power_of_two(50) * power_of_two(50)).is_known());
}

TEST(Launches, AreRestatedInTheKernelsParameters) {
  expect_parts(
      drafted(R"(
    int blocks_for(int a, int b) { return a % b != 0 ? a / b + 1 : a / b; }
    template <class T, int kSide> __global__ void k(T* to, const T* from, int across, int down) {
      int x = blockIdx.x * kSide + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
      if (x >= across || y >= down) return;
      to[x * down + y] = from[y * across + x];
    }
    static void start(double* a, double* b, int w, int h) {
      dim3 threads(32, 4), blocks;
      blocks.x = blocks_for(w, threads.x);
      blocks.y = ceil(h / (float)threads.y);
      k<double, 32><<<blocks, threads, threads.x * sizeof(double)>>>(a, b, w, h);
    })"),
      {R"("k<double, 32>")", R"x(["ceil_div(across, 32)", "ceil_div(down, 4)"])x", "[32, 4]",
       "shared    = 256", "out double to[across][down]", "in double from[down][across]"});
}

TEST(Launches, DeriveWhatTheCallerComputes) {
  expect_parts(drafted(R"(
    __global__ void k(int total, float* y, const float* bias, int channels, const float* mask) {
      for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < total; i += gridDim.x * blockDim.x)
        y[i] += bias[i % channels];
    }
    void start(float* y, float* bias, int batch, int c) {
      k<<<min(64, (batch * c + 127) / 128), 128>>>(batch * c, y, bias, c, nullptr);
    })"),
               {R"(total = "batch * channels")", "min(64, ceil_div(batch * channels, 128))",
                "inout float y[batch][channels]", "bias[channels]", "const float* mask = nullptr"});
}

TEST(Launches, FreeASizeThatIsAMacroAndKeepOneThatIsBuiltIn) {
  const std::string program = R"(
    int main() { float* d; cudaMalloc((void**)&d, 4096 * sizeof(float)); k<<<4096 / 64, 64>>>(d, 4096); })";
  expect_parts(
      drafted("__global__ void k(float* y, int n) { y[blockIdx.x * 64 + threadIdx.x] = n; }" +
              program),
      {R"("n / 64")", "out float y[n]", R"("n % 64 == 0")", R"(n = "64..4096")"});
  expect_parts(drafted(R"(
    __global__ void k(float* y, int n) { if (threadIdx.x < n) y[blockIdx.x * 96 + threadIdx.x] = 0; }
    int main() { float* d; cudaMalloc(&d, 96 * 96 * 4); k<<<96, 128>>>(d, 96); })"),
               {"y[9216]", "n = 96"});
}

TEST(Bodies, GiveTheGridAndTheMultiplesWithoutALaunch) {
  expect_parts(drafted(R"(
    __global__ void k(const float* a, const float* b, float* c, int p, int q, int r, int pitch) {
      __shared__ float tile[8][9];
      int row = blockIdx.y * 8 + threadIdx.y, column = blockIdx.x * 8 + threadIdx.x;
      if (!(row < p && column < q)) return;
      a += row * r;
      for (int start = 0; start < r; start += 8, a += 8) tile[0][0] += a[threadIdx.x] * b[(start + threadIdx.y) * q + column];
      c[row * pitch + column] = tile[0][0];
    })"),
               {R"x(["ceil_div(q, 8)", "ceil_div(p, 8)"])x", "[8, 8]", "a[p][r]", "b[r][q]",
                "out float c[p][q]", R"(pitch = "q")", "r % 8 == 0"});
}

TEST(Bodies, AreFollowedThroughHelpersCastsAndDecompositions) {
  expect_parts(
      drafted(R"(
    __device__ float4 fetch(const float* at) { return *reinterpret_cast<const float4*>(at); }
    __global__ void k(int count, int images, int side, const float* x, float* y, float* first) {
      EACH_INDEX(i, count) {
        int image = i / side / side;
        y[i] = fetch(x + 4 * i).x;
        first[image] = 0;
      }
    })"),
      {R"(count = "images * side * side")", "x[images][side][side][4]", "out float first[images]"});
}

TEST(Bodies, TellTheGridThatALauncherOnlyPassesOn) {
  expect_parts(drafted(R"(
    __global__ void k(float* y, const float* optional, int across, int down) {
      int x = blockIdx.x * blockDim.x + threadIdx.x, row = blockIdx.y * blockDim.y + threadIdx.y;
      if (x < across && row < down) y[row * across + x] = optional ? optional[x] : 0;
    }
    void start(dim3 grid, dim3 block, float* y, float* z, int w, int h) { k<<<grid, block>>>(y, z, w, h); })"),
               {R"x(["ceil_div(across, 16)", "ceil_div(down, 16)"])x", "optional[across]"});
}

TEST(Bodies, AreFollowedThroughViews) {
  expect_parts(drafted(R"(
    class View {
     public:
      __device__ View(float* start, int length) : start_(start), length_(length) {}
      __device__ void put(int row, int column, float v) { start_[row * length_ + column] = v; }
     private:
      float* start_;
      int length_;
    };
    __global__ void k(float* y, int a, int b) {
      View view(y, b);
      if (blockIdx.x < a && threadIdx.x < b) view.put(blockIdx.x, threadIdx.x, 1);
    })"),
               {"out float y[a][b]"});
}

TEST(Bodies, CountTheStepsOfAPointerInNestedLoops) {
  expect_parts(drafted(R"(
    __global__ void k(float* y, int n, int a, int b) {
      int i = blockIdx.x * blockDim.x + threadIdx.x;
      if (i >= n) return;
      y += i;
      for (int p = 0; p < a; ++p)
        for (int q = 0; q < b; ++q) { *y = 0; y += n; }
    })"),
               {"out float y[a][b][n]"});
}

TEST(Entries, TypeAnUntypedPointerByTheFirstFormat) {
  expect_parts(drafted(R"(
    enum Format { kShorts, kDoubles };
    template <class T> __global__ void clear(T* y, int n) { if (threadIdx.x < n) y[threadIdx.x] = 0; }
    void k(void* y, int n, Format format) {
      if (format == kShorts) clear<<<1, n>>>((short*)y, n); else clear<<<1, n>>>((double*)y, n);
    })"),
               {"out short y[n]", R"(format = ["kShorts"])"});
}

TEST(Bodies, AllowForTheHaloOfATile) {
  expect_parts(drafted(R"(
    __global__ void k(ulong* y, int n, int halo) {
      int i = blockIdx.x * (256 - 2 * halo) + threadIdx.x;
      if (i < n) y[i] = 1;
    })"),
               {"out unsigned long y[n]", "ceil_div(n, 256 - 2 * halo)", R"(halo = "1..100")"});
}

TEST(Bodies, GiveIndicesInRange) {
  expect_parts(drafted(R"(
    __global__ void k(const float* scores, const int* labels, const int* words, const float* table,
                      float* y, int* bins, const unsigned char* bytes, int n, int classes) {
      int i = blockIdx.x * blockDim.x + threadIdx.x;
      if (i < n) y[i] = scores[i * classes + labels[i]] + table[3 * words[i] + 2], atomicAdd(bins + bytes[i], 1);
    })"),
               {"scores[n][classes]", R"x(labels = "uniform(0, classes - 1)")x",
                "table[words_limit][3]", "inout int bins[256]", R"x(bins = "const(0)")x"});
}

TEST(Bodies, MakeAnOutputThatIsNotWrittenInFullAnInputToo) {
  expect_parts(
      drafted(R"(
    __global__ void k(float* inner, float* some, float* twice, const float* x, int w, int h) {
      int i = blockIdx.x * blockDim.x + threadIdx.x, j = blockIdx.y;
      if (i >= w || j >= h) return;
      if (i > 0 && j > 0 && i < w - 1 && j < h - 1) inner[j * w + i] = x[(j + 1) * w + i + 1];
      if (x[j * w + i] > 0) some[j * w + i] = 1;
      twice[j * w + i] = 1;
      twice[j * w + i] *= 2;
    })"),
      {"inout float inner[h][w]", "inout float some[h][w]", "\"out float twice[h][w]", "x[h][w]"});
}

TEST(Entries, AreFollowedIntoTheirKernelsAndCopies) {
  expect_parts(drafted(R"(
    enum class Edge { clamp, wrap };
    struct Image { int w, h; float* data; };
    __global__ void fill(Image im, const float* row) { im.data[blockIdx.x * im.w + threadIdx.x] = row[threadIdx.x]; }
    int k(Image image, const float* row, Edge edge, void* stream) {
      float* copy;
      cudaMalloc(&copy, image.w * 4);
      cudaMemcpy(copy, row, image.w * sizeof(*row), cudaMemcpyHostToDevice);
      fill<<<image.h, image.w>>>(image, copy);
      return 0;
    })"),
               {"out float image.data[h][w]", "in float row[w]", R"({ image.data = "device" })",
                R"(edge = ["Edge::clamp", "Edge::wrap"])", "cudaStream_t stream",
                R"(image = { w = "w", h = "h" })"});
}

TEST(References, ArePickedOnlyOnGoodEvidence) {
  const auto beside = [](const std::string& function) {
    return drafted(function +
                       "__global__ void halve_kernel(const float* d_x, float* d_y, int n) {"
                       "if (threadIdx.x < n) d_y[threadIdx.x] = d_x[threadIdx.x] / 2; }",
                   "halve_kernel");
  };
  expect_parts(beside("void halveCPU(int len, float* to, float* from) { to[0] = from[0]; }"),
               {"k.cu:halveCPU(n, d_y, d_x)"});
  for (const char* other :
       {"void double_cpu(const float* x, float* y, int n) { y[0] = 0; }",
        "void halve_cpu(const int* x, int* y, int n) { y[0] = 0; }",
        "bool halve_ref(const float* x, const float* y, int n) { return true; }",
        "void halve(float* x, float* y, int n) { halve_kernel<<<1, n>>>(x, y, n); }"})
    expect_parts(beside(other), {"r.cpp:halve_kernel"});
}

// Returns how many functions got a draft.
std::size_t draft_all(const std::string& text) {
  const Inventory inventory = inventory_of(text);
  const Sites sites(inventory);
  const std::array sources = {&inventory};
  std::size_t count = 0;
  for (const auto* list : {&inventory.functions, &inventory.members}) {
    for (const Function& function : *list) {
      try {
        if (!is_testable(function, inventory, sites)) continue;
        const Draft draft = draft_of(function, inventory, sites);
        reference_for(function, draft, sources);
        count += suite_text({&draft, 1}, {}, "r.cpp").empty() ? 0 : 1;
      } catch (const Undraftable& reason) {
        EXPECT_STRNE(reason.what(), "");
      } catch (const InputError& error) {
        EXPECT_THAT(error.what(), ::testing::HasSubstr("not UTF-8"));
      }
    }
  }
  return count;
}

TEST(Reading, SurvivesAnyTokensAndBytes) {
  const cxx::Tokens seed = cxx::tokenize(R"(
    template <class T> struct P { static constexpr int size = 16 / sizeof(T); }; const int N = 1 << 10;
    struct S { int w; float* p; }; enum E { a, b = a + 2 };
    class C { public: C(int n); void run(float* y); int n_; };
    __device__ int up(int& a, int b = 2) { if (a % b) return a / b + 1; return a >> 1; }
    template <int B> __global__ void k(S s, const int* at, float* y, int n, int m, int2 v, E e) {
      extern __shared__ float t[]; int i = blockIdx.x * B + threadIdx.x; float* p = &y[i & ~3];
      for (int j = n - 1; j >= 0 && i < min(n, m); j -= P<float>::size, p++) { *p = s.p[at[j] * s.w + i % m]; }
      do { t[i] = i ? y[up(i)] : 0; } while (++i < v.x);
      switch (e) { case a: atomicAdd(y + n / m, 1); break; default: asm("ld" : "=r"(i) : "l"(p)); } }
    void C::run(float* y) { k<8><<<n_, 8>>>({}, 0, y, n_, 1, {}, a); }
    void k_cpu(float* y, int n) { y[n] = 0; }
    void go(float* h, int n) { std::vector<int> v(n); float* d; cudaMalloc(&d, N * 4); assert(n % 4 == 0);
      dim3 g(ceil(n / 8.0), 100); cudaMemcpy(h, d, n * 4, kind); k<64><<<g, 64, n>>>({n, d}, v.data(), d, n * n, 100, make_int2(n, 2), b); })");
  std::mt19937 random(21);
  std::size_t count = 0;
  for (int round = 0; round < 600; ++round) {
    std::string text;
    const std::uint64_t rarity = 10 + random() % 200;
    for (const cxx::Token& token : seed.code) {
      if (random() % rarity == 0)
        text.append(seed.code[random() % seed.code.size()].text).append(" ");
      if (random() % (8 * rarity) == 0) text += static_cast<char>(random());
      if (random() % rarity != 0) text.append(token.text).append(token.is({"<", ">"}) ? "" : " ");
    }
    count += draft_all(text);
  }
  EXPECT_GT(count, 200);
}

TEST(Reading, BoundsItsWorkOnCodeThatGrows) {
  const auto repeated = [](const std::string& part, int times) {
    std::string text;
    while (times-- > 0) text += part;
    return text;
  };
  const auto start = std::chrono::steady_clock::now();
  for (const std::string& body :
       {repeated("(", 5000) + "n" + repeated(")", 5000) + ";", repeated("if (n < i) ", 3000) + ";",
        repeated("for (int j = 0; j < i; ++j) { y[j] = 0;", 300) + repeated("}", 300),
        repeated("i = i * (i + n) / (n + 1); y[i] = 0;", 2000), repeated("s.a = s; s.b = s;", 200)})
    EXPECT_EQ(draft_all("__global__ void k(float* y, int n) { S s; int i = threadIdx.x; *y = 0;" +
                        body + "}"),
              1);
  EXPECT_LT(std::chrono::steady_clock::now() - start, std::chrono::minutes(1));
}

}  // namespace
}  // namespace sil::init
