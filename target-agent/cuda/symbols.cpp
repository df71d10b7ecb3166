#include "target-agent/cuda/symbols.h"

#include "target-agent/worker/host_array.h"

namespace sil::cuda {

void stage_symbol(Address variable, const worker::Operand& operand, const v1::Run& run,
                  Stream stream) {
  if (operand.carries_over || operand.bytes == 0) return;
  std::vector<std::byte> contents(operand.bytes);
  worker::fill(contents, operand, run);
  check(driver().cuMemcpyHtoDAsync(variable, contents.data(), contents.size(), stream),
        "set a symbol");
  check(driver().cuStreamSynchronize(stream), "set a symbol");
}

void collect_symbol(Address variable, const worker::Operand& operand, Stream stream,
                    v1::RunResult& result) {
  if (operand.bytes == 0) return;
  std::vector<std::byte> contents(operand.bytes);
  check(driver().cuMemcpyDtoHAsync(contents.data(), variable, contents.size(), stream),
        "read a symbol");
  check(driver().cuStreamSynchronize(stream), "read a symbol");
  worker::take(contents, operand, result);
}

}  // namespace sil::cuda
