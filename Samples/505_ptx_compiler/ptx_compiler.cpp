// The PTX Compiler API: make machine code with no driver, then load it where there is a GPU.
//
// Build: nvcc -std=c++17 -I../../Common ptx_compiler.cpp -cudart none -lnvptxcompiler_static
//   -lpthread -ldl -o ptx_compiler
// Needs: ptxcompiler dl

#include <nvPTXCompiler.h>

#include <string>
#include <string_view>
#include <vector>

#include "driver_loader.h"
#include "helper.h"

// if (i < n) data[i] = 3 * data[i] + 1, written by hand for a GPU with no limit on registers.
constexpr std::string_view kPtx = R"(.version 7.0
.target sm_50
.address_size 64
.visible .entry triple_plus_one(.param .u64 data, .param .u64 n) {
  .reg .u32 %block, %width, %thread, %value;
  .reg .u64 %i, %n, %address;
  .reg .pred %outside;
  mov.u32 %block, %ctaid.x;
  mov.u32 %width, %ntid.x;
  mov.u32 %thread, %tid.x;
  cvt.u64.u32 %i, %thread;
  mad.wide.u32 %i, %block, %width, %i;
  ld.param.u64 %n, [n];
  setp.ge.u64 %outside, %i, %n;
  @%outside ret;
  ld.param.u64 %address, [data];
  cvta.to.global.u64 %address, %address;
  mad.lo.u64 %address, %i, 4, %address;
  ld.global.u32 %value, [%address];
  mad.lo.u32 %value, %value, 3, 1;
  st.global.u32 [%address], %value;
  ret;
})";

// Gives a cubin: an ELF file of machine code for one architecture, such as 90 for sm_90.
std::string compile_for(int architecture) {
  nvPTXCompilerHandle compiler = nullptr;
  CHECK(nvPTXCompilerCreate(&compiler, kPtx.size(), kPtx.data()));
  const std::string target = primer::format("--gpu-name=sm_%d", architecture);
  const char* flags[] = {target.c_str()};
  const nvPTXCompileResult compiled = nvPTXCompilerCompile(compiler, std::size(flags), flags);

  size_t size = 0;
  if (compiled != NVPTXCOMPILE_SUCCESS) {
    CHECK(nvPTXCompilerGetErrorLogSize(compiler, &size));
    std::string log(size + 1, '\0');  // the size leaves out the final NUL
    CHECK(nvPTXCompilerGetErrorLog(compiler, log.data()));
    std::fputs(log.c_str(), stdout);
  }
  CHECK(compiled);

  CHECK(nvPTXCompilerGetCompiledProgramSize(compiler, &size));
  std::string cubin(size, '\0');
  CHECK(nvPTXCompilerGetCompiledProgram(compiler, cubin.data()));
  CHECK(nvPTXCompilerDestroy(&compiler));
  primer::expect(cubin.compare(1, 3, "ELF") == 0, "the compiler's output is not an ELF file");
  return cubin;
}

int main(int argc, char** argv) {
  primer::Options options(argc, argv, "Compile PTX with no driver, then run it if there is a GPU");
  size_t n = options.size("size", 100'003, "elements in the vector");
  options.finish();

  // The first half is an ordinary library at work. The driver has not even been opened.
  for (const int architecture : {75, 80, 90}) {
    std::printf("sm_%d: a cubin of %zu bytes\n", architecture, compile_for(architecture).size());
  }

  const Driver& driver = load_driver();
  CUdevice device = 0;
  CUcontext context = nullptr;
  int major = 0;
  int minor = 0;
  CHECK(driver.cuInit(0));
  CHECK(driver.cuDeviceGet(&device, options.device()));
  CHECK(driver.cuDeviceGetAttribute(&major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device));
  CHECK(driver.cuDeviceGetAttribute(&minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device));
  CHECK(driver.cuDevicePrimaryCtxRetain(&context, device));
  CHECK(driver.cuCtxSetCurrent(context));

  const int architecture = 10 * major + minor;
  std::printf("this GPU takes sm_%d\n", architecture);
  CUmodule module = nullptr;
  const CUresult loaded = driver.cuModuleLoadData(&module, compile_for(architecture).data());
  const bool refused = loaded == CUDA_ERROR_NO_BINARY_FOR_GPU || loaded == CUDA_ERROR_NOT_SUPPORTED;
  if (refused && primer::emulated()) {
    CHECK(driver.cuDevicePrimaryCtxRelease(device));
    primer::skip("compiled, but not loaded: the emulator runs PTX, not machine code");
  }
  CHECK(loaded);
  CUfunction kernel = nullptr;
  CHECK(driver.cuModuleGetFunction(&kernel, module, "triple_plus_one"));

  const size_t bytes = primer::bytes<unsigned>(n);
  size_t available = 0;
  size_t total = 0;
  CHECK(driver.cuMemGetInfo(&available, &total));
  primer::require_memory(bytes, available);
  auto data = primer::random_integers<unsigned>(n, options.seed(), 0, 1'000'000);
  std::vector<unsigned> expected(n);
  for (size_t i = 0; i < n; ++i) expected[i] = 3 * data[i] + 1;

  CUdeviceptr d_data = 0;
  CHECK(driver.cuMemAlloc(&d_data, bytes));
  CHECK(driver.cuMemcpyHtoD(d_data, data.data(), bytes));
  void* arguments[] = {&d_data, &n};
  const unsigned threads = 256;
  const auto blocks = static_cast<unsigned>((n + threads - 1) / threads);
  CHECK(driver.cuLaunchKernel(kernel, blocks, 1, 1, threads, 1, 1, 0, nullptr, arguments, nullptr));
  CHECK(driver.cuMemcpyDtoH(data.data(), d_data, bytes));

  CHECK(driver.cuMemFree(d_data));
  CHECK(driver.cuModuleUnload(module));
  CHECK(driver.cuDevicePrimaryCtxRelease(device));
  return primer::verdict(primer::all_equal(data, expected));
}
