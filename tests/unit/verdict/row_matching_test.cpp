#include "host/verdict/row_matching.h"

#include <gmock/gmock.h>

#include <cstring>
#include <numeric>
#include <random>

namespace sil::verdict {
namespace {

// Rows have few distinct integers and first floats, so that no one column orders them.
TEST(RowMatching, ShuffledRowsAreFoundAgainThroughNoise) {
  os::SharedArena arena(std::size_t{64} << 20);
  std::mt19937 random(5);
  std::uniform_real_distribution<double> unit(-1, 1);
  for (const double noise : {0.0, 1e-7, 1e-4}) {
    for (const std::size_t rows : {1, 2, 37, 5000}) {
      std::vector<std::size_t> origin(rows);
      std::iota(origin.begin(), origin.end(), 0);
      std::shuffle(origin.begin(), origin.end(), random);
      const Columns labels{{arena, Scalar::i32, rows}, {arena, Scalar::i32, rows}, true};
      const Columns points{{arena, Scalar::f64, 3 * rows}, {arena, Scalar::f64, 3 * rows}};
      const auto label = [](const Tensor& of, std::size_t row) {
        return reinterpret_cast<int*>(of.at(row));
      };
      const auto point = [](const Tensor& of, std::size_t row) {
        return reinterpret_cast<double*>(of.at(3 * row));
      };
      for (std::size_t row = 0; row < rows; ++row) {
        *label(labels.want, row) = *label(labels.got, origin[row]) = static_cast<int>(random() % 3);
        for (int axis = 0; axis < 3; ++axis) {
          const double value = axis == 0               ? static_cast<double>(random() % 2)
                               : row == 1 && axis == 1 ? NAN
                                                       : unit(random);
          point(points.want, row)[axis] = value;
          point(points.got, origin[row])[axis] = value * (1 + noise * unit(random));
        }
      }
      EXPECT_EQ(match_rows({labels, points}, rows), origin) << rows << " rows, noise " << noise;
    }
  }
}

TEST(RowMatching, NoRowIsUsedTwice) {
  os::SharedArena arena(std::size_t{1} << 20);
  const Columns columns{{arena, Scalar::u8, 4}, {arena, Scalar::u8, 4}, true};
  std::memcpy(columns.got.at(0), "baac", 4);
  std::memcpy(columns.want.at(0), "abbc", 4);
  const std::vector<std::size_t> pairing = match_rows({columns}, 4);
  EXPECT_THAT(pairing, ::testing::UnorderedElementsAre(0, 1, 2, 3));
  EXPECT_EQ(pairing[3], 3);
}

}  // namespace
}  // namespace sil::verdict
