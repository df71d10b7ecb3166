#include "host/target/source_files.h"

#include <gmock/gmock.h>

#include <random>

#include "host/target/prototype.h"
#include "proto/wire/chunks.h"
#include "target-agent/os/files.h"

namespace sil::target {
namespace {

using ::testing::ElementsAre;
using ::testing::Key;

TEST(SourceFiles, FindsIncludesHoweverTheyAreSpaced) {
  EXPECT_THAT(includes_of("\xEF\xBB\xBF#include \"a.h\"\r\n  #\tinclude<b/c.h> // x\n#include M\n"
                          "int include;\n#include \"open"),
              ElementsAre(Include{"a.h", true}, Include{"b/c.h", false}));
}

TEST(SourceFiles, TellsADefinitionFromAMention) {
  EXPECT_EQ(mention_of("void f(int (*g)(int)) noexcept\n{", "ns::f<float>"), 2);
  EXPECT_EQ(mention_of("void f(); int g() { if (f()) {} }", "f"), 1);
  EXPECT_EQ(mention_of("void ff() {} void f_2() {}", "f"), 0);
}

TEST(SourceFiles, FollowsIncludesThroughCyclesAndInSearchOrder) {
  const os::TemporaryFolder folder;
  const auto at = [&](const char* name) { return folder.path() / name; };
  os::write_file(at("src/a.cu"), "#include \"b.h\"\n#include <c.h>\n#include <vector>\n");
  os::write_file(at("src/b.h"), "#include \"../src/a.cu\"\n");
  for (const char* name : {"src/c.h", "inc/b.h", "inc/c.h"}) os::write_file(at(name), "");
  EXPECT_THAT(SourceFiles().closure({at("src/a.cu")}, {at("inc")}),
              ElementsAre(Key(at("inc/c.h")), Key(at("src/a.cu")), Key(at("src/b.h"))));
}

TEST(SourceFiles, FollowsAnIncludeOfAMacroToWhateverThatMayName) {
  const os::TemporaryFolder folder;
  const auto at = [&](const char* name) { return folder.path() / name; };
  os::write_file(at("a.cu"), "#include \"config.h\"\n#include FIRST\n#include SECOND\n");
  os::write_file(at("config.h"), "# define FIRST  \"first.h\"\n");
  os::write_file(at("first.h"), "#include \"inner.h\"\n");
  for (const char* name : {"inner.h", "second.h", "unused.h"}) os::write_file(at(name), "");
  EXPECT_THAT(SourceFiles().closure({at("a.cu")}, {}, {"SECOND=\"second.h\"", "N=2"}),
              ElementsAre(Key(at("a.cu")), Key(at("config.h")), Key(at("first.h")),
                          Key(at("inner.h")), Key(at("second.h"))));
  EXPECT_THAT(SourceFiles().closure({at("config.h")}, {}), ElementsAre(Key(at("config.h"))));
}

TEST(SourceFiles, AnyTextIsSafeToScan) {
  const std::vector<std::string> words = {"#", "include", "\"", "<", ">", "\n",
                                          " ", "f",       "(",  ")", "{", "define"};
  std::mt19937 random(4);
  for (int trial = 0; trial < 20000; ++trial) {
    std::string text;
    for (unsigned i = random() % 16; i > 0; --i) text += words[random() % words.size()];
    for (const Include& include : includes_of(text)) {
      ASSERT_NE(text.find(include.name), std::string::npos);
    }
    for (const Include& include : files_defined_in(text)) {
      ASSERT_NE(text.find(include.name), std::string::npos);
    }
    ASSERT_TRUE(mention_of(text, "f") == 0 || text.find('f') != std::string::npos);
  }
}

TEST(Chunks, ArraysComeBackWhateverTheirSizes) {
  std::mt19937 random(5);
  std::vector<std::string> sent;
  for (const std::size_t size : {0, 5, 1 << 20, 0, (5 << 20) + 1, 3}) {
    std::string& array = sent.emplace_back(size, 'a');
    for (std::size_t i = 0; i < size; i += 97) array[i] = static_cast<char>(random());
  }
  std::vector<std::string> received;
  std::vector<std::span<const std::byte>> from;
  std::vector<std::span<std::byte>> to;
  received.reserve(sent.size());
  for (const std::string& array : sent) {
    from.push_back(std::as_bytes(std::span(array)));
    to.push_back(std::as_writable_bytes(std::span(received.emplace_back(array.size(), 'b'))));
  }
  std::vector<std::string> pieces;
  std::string piece;
  wire::send_chunks(from, piece, [&] { return pieces.push_back(piece), true; });
  EXPECT_EQ(pieces.size(), 7);
  std::size_t next = 0;
  wire::receive_chunks(to, [&] { return std::string_view(pieces.at(next++)); });
  EXPECT_TRUE(received == sent);
  EXPECT_THROW(wire::receive_chunks(std::span(to).first(2), [] { return "too long"; }),
               std::invalid_argument);
}

}  // namespace
}  // namespace sil::target
