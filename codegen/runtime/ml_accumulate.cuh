// cumsum, in place, of lines of `length` elements that lie `before` apart.
#pragma once

#include "ml_kernel.cuh"

namespace ml {

template <class T>
__device__ inline void accumulate_here(T* sums, Index before, Index length, Index after) {
  for (Index later = 0; later < after; ++later) {
    T* page = sums + later * length * before;
    for (Index at = before; at < length * before; ++at) page[at] = page[at - before] + page[at];
  }
}

template <class T>
struct Pieces {
  T* sums;
  Index before;
  Index length;
  Index after;
  Index piece_length;
  Index count;
  // Of each piece, laid out as the lines are. Null if a line is one piece.
  T* totals;
};

template <class T>
__global__ void accumulate_pieces(Pieces<T> job) {
  for (const Index which : along_x(job.before * job.count * job.after)) {
    const Index piece = remainder(quotient(which, job.before), job.count);
    T* line = job.sums + remainder(which, job.before) +
              quotient(which, job.before * job.count) * job.length * job.before;
    const Index end = ml::min((piece + 1) * job.piece_length, job.length);
    Index along = piece * job.piece_length;
    T sum = line[along * job.before];
    while (++along < end) line[along * job.before] = sum = sum + line[along * job.before];
    if (job.totals != nullptr) job.totals[which] = sum;
  }
}

template <class T>
__global__ void add_earlier_pieces(Pieces<T> job) {
  for (const Index at : along_x(job.before * job.length * job.after)) {
    const Index piece = quotient(remainder(quotient(at, job.before), job.length), job.piece_length);
    const Index later = quotient(at, job.before * job.length);
    if (piece > 0)
      job.sums[at] =
          job.totals[remainder(at, job.before) + (piece - 1 + later * job.count) * job.before] +
          job.sums[at];
  }
}

template <class T>
void accumulate(Call& call, T* sums, Index before, Index length, Index after) {
  constexpr Index kPieceLength = 64;
  constexpr Index kEnoughLines = 16384;
  const Index lines = before * after;
  if (lines * length == 0) return;
  if (lines >= kEnoughLines || length <= 4 * kPieceLength)
    return launch(accumulate_pieces<T>, Grid(double(lines)),
                  Pieces<T>{sums, before, length, after, length, 1, nullptr});
  const Index count = (length + kPieceLength - 1) / kPieceLength;
  const Array<T> totals(call.session, lines * count);
  const Pieces<T> job{sums, before, length, after, kPieceLength, count, totals.data()};
  launch(accumulate_pieces<T>, Grid(double(lines * count)), job);
  accumulate(call, totals.data(), before, count, after);
  launch(add_earlier_pieces<T>, Grid(double(lines * length)), job);
}

}  // namespace ml
