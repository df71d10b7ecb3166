#include "target-agent/build/method.h"

#include <gmock/gmock.h>

namespace sil::build {
namespace {

Method method_of(v1::BuildRequest::Kind kind, const char* source, bool is_for_gpu) {
  v1::BuildRequest request;
  request.set_kind(kind);
  request.add_sources(source);
  return method_for(request, is_for_gpu);
}

TEST(Method, OnlyAGpusKernelsBecomeACubin) {
  EXPECT_EQ(method_of(v1::BuildRequest::KERNELS, "/k.cu", true).form, GlueForm::cubin);
  EXPECT_FALSE(method_of(v1::BuildRequest::KERNELS, "/k.cu", true).makes_shared_object());
  EXPECT_TRUE(method_of(v1::BuildRequest::KERNELS, "/k.cu", false).makes_shared_object());
  EXPECT_TRUE(method_of(v1::BuildRequest::ENTRIES, "/libk.so", true).makes_shared_object());
}

TEST(Method, ADeviceImageNeedsNoCompilerOnAGpu) {
  const Method method = method_of(v1::BuildRequest::KERNELS, "/k.ptx", true);
  EXPECT_EQ(method.form, GlueForm::none);
  ASSERT_NE(method.toolchain, nullptr);
  EXPECT_THAT(method.toolchain->programs(), ::testing::IsEmpty());
  EXPECT_EQ(method_of(v1::BuildRequest::KERNELS, "/k.ptx", false).toolchain, nullptr);
}

TEST(Method, AReferenceIsNeverCalledAsMex) {
  v1::Function function;
  function.set_name("mexFunction");
  EXPECT_TRUE(is_called_as_mex(function, GlueForm::host_functions));
  EXPECT_FALSE(is_called_as_mex(function, GlueForm::references));
}

}  // namespace
}  // namespace sil::build
