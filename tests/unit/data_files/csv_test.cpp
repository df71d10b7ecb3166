#include "host/data/csv.h"

#include "tests/unit/data_files/arrays.h"

namespace sil::testing {
namespace {

using ::testing::HasSubstr;

std::string column(const std::string& file, const std::string& name = "speed") {
  return outcome_of([&] { return data::read_csv(file, name); });
}

TEST(Csv, EachFormThatSpreadsheetsSaveGivesWhatACleanFileGives) {
  for (const char* file : {
           "time,speed\n0,1.5\n1,-2\n2,1250.25\n",
           "time;speed\n0;1,5\n1;-2\n2;1250,25",
           "time;speed\n0;1.5\n1;-2\n2;1250.25\n",
           "time\tspeed\r\n0\t1,5\r\n1\t-2\r\n2\t1.250,25\r\n",
           "time,speed\r0,1.5\r1,-2\r2,\"1,250.25\"\r",
           "time,speed\n0,\"1,5\"\n1,-2\n2,\"1250,25\"\n",
           "\xEF\xBB\xBFspeed,time\n1.5,0\n-2,1\n1250.25,2\n",
           "Speed,,\nRate,100,\n\ntime,SPEED,\n0,1.5,\n1,-2,\n2,1250.25,\n",
           "Speed\n\nspeed;note\n1,5;\"a;b\nc\"\n;\n\n-2;\n1 250,25;x\n;\n",
           "sep=;\nspeed;time\n+1,5;0\n\u22122;1\n1,25025E+03;2\n",
           "speed\n1,5\n-2\n1250,25\n",
           "# speed , \"time\"\n 1.5 , 0\n-2,1\n1250.25,2\n,3\n",
       }) {
    EXPECT_EQ(column(file), "[3]: 1.5 -2 1250.25") << file;
  }
}

TEST(Csv, AMarkBeforeThreeDigitsIsSettledByTheOtherCells) {
  EXPECT_EQ(column("time,speed\n0,1.234\n"), "[1]: 1.234");
  EXPECT_EQ(column("time;speed\n0;1,234\n"), "[1]: 1.234");
  EXPECT_EQ(column("time;speed\n0,5;1.234\n"), "[1]: 1234");
  EXPECT_EQ(column("time;speed\n0;1.234\n1;0.125\n"), "[2]: 1.234 0.125");
  EXPECT_THAT(column("time;speed\n0;1.234\n"),
              HasSubstr("\"1.234\" on line 2, where the mark may"));
  EXPECT_THAT(column("time,speed\n0,\"1,234\"\n"),
              HasSubstr("\"1,234\" on line 2, where the mark may"));
}

TEST(Csv, WhatCouldBeMisreadIsRefusedWithItsLine) {
  const std::vector<std::pair<std::string, std::string>> examples = {
      {"time,sped\n0,1\n", "has no column speed; line 1 has time, sped"},
      {"0,1\n1,2\n", "has no header"},
      {"speed,Speed,speed\n1,2,3\n", "2 columns called speed"},
      {"time,speed\n0,1,5\n", "2 columns, but 3 on line 2"},
      {"speed,time\n1,0\n2", "2 columns, but 1 on line 3; is it cut short?"},
      {"time,speed\n0,1\n1,\n2,3\n", "an empty cell on line 3"},
      {"time,speed\ns,m/s\n0,1\n", "\"m/s\" on line 2, which is not a number"},
      {"time,speed\n0,50%\n", "\"50%\" on line 2"},
      {"time,speed\n0,1\n1,2\nTotal,3\n", "\"Total\" on line 4, which looks like a total"},
      {"time;speed\n0;1,5\n1;2.5\n", "mixes decimal points and decimal commas"},
      {"time,speed\n", "has no numbers below line 1"},
      {std::string("\xFF\xFEs\0p\0", 6), "UTF-16"},
  };
  for (const auto& [file, message] : examples)
    EXPECT_THAT(column(file), HasSubstr(message)) << file;
}

TEST(Csv, WithoutANameItIsAMatrixAndIntegersStayExact) {
  EXPECT_EQ(column("a,b\n1,2\n3,nan\n", ""), "[2][2]: 1 2 3 nan");
  EXPECT_EQ(column("1,5;2\n3;TRUE\n", ""), "[2][2]: 1.5 2 3 1");
  const data::Array ids =
      as_elements(data::read_csv("id\n9007199254740993\n", "id"), {Scalar::i64}, false);
  EXPECT_EQ(*reinterpret_cast<const std::int64_t*>(ids.data()), 9007199254740993);
  EXPECT_EQ(outcome_of([] {
              return as_elements(data::read_csv("id\n1\n2.5\n", "id"), {Scalar::i32}, false);
            }),
            "has 2.5 at [1], which int cannot hold");
}

TEST(Csv, Fuzz) {
  for (const char* name : {"speed", ""}) {
    fuzz("sep=;\nLog\ntime;\"speed\";x\r\n0;1.250,5;\"a\"\"b\"\n1;-2e3;\n", 5000,
         [&](const std::string& file) { return data::read_csv(file, name); });
  }
}

}  // namespace
}  // namespace sil::testing
