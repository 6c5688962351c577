// A seeded differential test: every form in instruction_forms.h runs on all pairs of edge operands
// and on random ones, and each line of forms prints a digest of all its results.
//
// To find what differs, run it with --dump FILE on a GPU and on the emulator, and compare the
// files.
#include <cuda.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string>
#include <vector>

#include "digest.h"
#include "instruction_forms.h"

namespace {

constexpr unsigned kEdges = 32;
constexpr unsigned kCases = 2 * kEdges * kEdges;

// The registers that a form may use. a, b and c are operands; d is zero, and becomes the result.
const char* const kPrologue = R"(
  .reg .b16 ha, hb, hc, hd;
  .reg .b32 ra, rb, rc, rd, sa, sb, sc, sd, ta, tb, i, n;
  .reg .b64 la, lb, lc, ld, md, in, out;
  .reg .pred pa, pb, pd, qd;
  mov.u32 i, %ctaid.x; mov.u32 n, %tid.x; mad.lo.u32 i, i, 64, n;
  ld.param.u64 in, [operands]; mad.wide.u32 in, i, 24, in;
  ld.param.u64 out, [results]; mad.wide.u32 out, i, 8, out;
  ld.u64 la, [in]; ld.u64 lb, [in+8]; ld.u64 lc, [in+16];
  mov.b64 {ra, sa}, la; mov.b64 {rb, sb}, lb; mov.b64 {rc, sc}, lc;
  cvt.u16.u32 ha, ra; cvt.u16.u32 hb, rb; cvt.u16.u32 hc, rc;
  setp.lt.s32 pa, ra, 0; setp.lt.s32 pb, rb, 0;
)";
const char* const kClear = R"(
  mov.b16 hd, 0; mov.b32 rd, 0; mov.b32 sd, 0; mov.b64 ld, 0; mov.pred pd, 0; mov.pred qd, 0;
)";
const char* const kStore = R"(;
  mov.b64 md, {rd, sd}; xor.b64 ld, ld, md; cvt.u64.u16 md, hd; xor.b64 ld, ld, md;
  @pd xor.b64 ld, ld, 0x1000000000000000; @qd xor.b64 ld, ld, 0x2000000000000000;
  st.u64 [out], ld; add.u64 out, out, 16384;
)";
static_assert(kCases * sizeof(uint64_t) == 16384);

// "a<b,c><,d>" gives ab, abd, ac and acd.
void expand(const std::string& pattern, std::vector<std::string>& forms) {
  const size_t open = pattern.find('<');
  if (open == std::string::npos) return forms.push_back(pattern);
  const size_t close = pattern.find('>');
  for (size_t start = open + 1; start <= close;) {
    const size_t end = std::min(pattern.find(',', start), close);
    expand(pattern.substr(0, open) + pattern.substr(start, end - start) + pattern.substr(close + 1),
           forms);
    start = end + 1;
  }
}

uint64_t integer_edge(unsigned index) {
  static const uint64_t edges[kEdges / 2] = {
      0,    1,      2,        7,          16,         31,          32,        63,
      0x80, 0x7fff, 0x800000, 0x7fffffff, 0xffffffff, 0x100000000, INT64_MAX, 0x123456789abcdef0};
  return index % 2 ? ~edges[index / 2] : edges[index / 2];
}

// Zeros, subnormals, ties, the bounds of the integer types and of half, the largest, infinity, NaN.
uint64_t real_edge(unsigned index, int exponent_bits, int fraction_bits) {
  const uint64_t unit = uint64_t{1} << fraction_bits;
  const uint64_t infinity = ((uint64_t{1} << exponent_bits) - 1) * unit;
  const uint64_t one = infinity / unit / 2 * unit;
  const auto power = [&](int n) { return std::min(one + n * unit, infinity - unit); };
  const uint64_t edges[kEdges / 2] = {0,
                                      1,
                                      unit - 1,
                                      unit,
                                      power(-1),
                                      one,
                                      one + 1,
                                      power(1) - 1,
                                      power(1) + unit / 4,
                                      power(16) - 1,
                                      power(31),
                                      power(32),
                                      power(63),
                                      infinity - 1,
                                      infinity,
                                      infinity + unit / 2};
  return edges[index / 2] | uint64_t{index % 2} << (exponent_bits + fraction_bits);
}

// Half of the random numbers are near one, where sums cancel and round in interesting ways.
uint64_t real(unsigned edge, Random& random, int exponent_bits, int fraction_bits) {
  if (edge < kEdges) return real_edge(edge, exponent_bits, fraction_bits);
  const uint64_t bits = random() >> (63 - exponent_bits - fraction_bits);
  if (random() % 2) return bits;
  const uint64_t field = (uint64_t{1} << exponent_bits) - 1;
  return (bits & ~(field << fraction_bits)) | (field / 2 - 6 + random() % 16) << fraction_bits;
}

// Whole numbers from -2 to 2, so that a matrix product is exact whatever its order.
uint64_t small_reals(Random& random, int exponent_bits, int fraction_bits) {
  uint64_t packed = 0;
  for (int at = 0; at < 64; at += 1 + exponent_bits + fraction_bits) {
    const uint64_t one = ((uint64_t{1} << (exponent_bits - 1)) - 1) << fraction_bits;
    const uint64_t magnitude = random() % 3;
    const uint64_t sign = random() % 2 << (exponent_bits + fraction_bits);
    if (magnitude != 0) packed |= (sign | (one + ((magnitude - 1) << fraction_bits))) << at;
  }
  return packed;
}

uint64_t operand(Operands kind, unsigned edge, Random& random) {
  const auto pair = [&](int exponent_bits, int fraction_bits) {
    const uint64_t low = real(edge, random, exponent_bits, fraction_bits);
    return low | real(random() % (2 * kEdges), random, exponent_bits, fraction_bits) << 16;
  };
  switch (kind) {
    case kIntegers: {
      const uint64_t bits = random();
      return edge < kEdges ? integer_edge(edge) : bits >> (bits % 4 == 0 ? random() % 64 : 0);
    }
    case kHalves:
      return pair(5, 10);
    case kBrains:
      return pair(8, 7);
    case kFloats:
      return real(edge, random, 8, 23);
    case kDoubles:
      return real(edge, random, 11, 52);
    case kSmallHalves:
      return small_reals(random, 5, 10);
    case kSmallBrains:
      return small_reals(random, 8, 7);
    case kSmallFloats:
      return small_reals(random, 8, 23);
    default:
      return small_reals(random, 11, 52);
  }
}

std::vector<uint64_t> operands_for(Operands kind) {
  Random random;
  std::vector<uint64_t> operands;
  for (unsigned i = 0; i < kCases; ++i) {
    const bool edges = i < kEdges * kEdges;
    operands.push_back(operand(kind, edges ? i / kEdges : kEdges, random));
    operands.push_back(operand(kind, edges ? i % kEdges : kEdges, random));
    operands.push_back(operand(kind, edges ? random() % kEdges : kEdges, random));
    if (kind != kDoubles) continue;
    // Which of two NaNs comes out depends on how the assembler orders the operands.
    const auto is_nan = [](uint64_t bits) { return bits << 1 > uint64_t{0x7ff} << 53; };
    const auto first = std::find_if(operands.end() - 3, operands.end(), is_nan);
    if (first != operands.end()) std::replace_if(first + 1, operands.end(), is_nan, *first);
  }
  return operands;
}

void require(CUresult status) {
  if (status == CUDA_SUCCESS) return;
  std::printf("CUDA error %d\n", status);
  std::exit(1);
}

}  // namespace

int main(int argc, char** argv) {
  std::vector<std::vector<std::string>> forms;
  std::string ptx = ".version 7.8\n.target sm_80\n.address_size 64\n";
  for (const Line& line : kLines) {
    ptx += ".entry line" + std::to_string(forms.size()) +
           "(.param .u64 operands, .param .u64 results) {" + kPrologue;
    expand(line.pattern, forms.emplace_back());
    for (const std::string& form : forms.back()) ptx += kClear + form + kStore;
    ptx += "}\n";
  }
  if (argc == 2 && std::strcmp(argv[1], "--ptx") == 0) return std::fputs(ptx.c_str(), stdout) < 0;
  FILE* const dump =
      argc == 3 && std::strcmp(argv[1], "--dump") == 0 ? std::fopen(argv[2], "wx") : nullptr;

  CUcontext context = nullptr;
  CUmodule module = nullptr;
  require(cuInit(0));
  require(cuDevicePrimaryCtxRetain(&context, 0));
  require(cuCtxSetCurrent(context));
  require(cuModuleLoadData(&module, ptx.c_str()));
  for (size_t line = 0; line < forms.size(); ++line) {
    const std::vector<uint64_t> operands = operands_for(kLines[line].operands);
    std::vector<uint64_t> results(kCases * forms[line].size());
    CUfunction kernel = nullptr;
    CUdeviceptr in = 0;
    CUdeviceptr out = 0;
    void* arguments[] = {&in, &out};
    require(cuModuleGetFunction(&kernel, module, ("line" + std::to_string(line)).c_str()));
    require(cuMemAlloc(&in, 8 * operands.size()));
    require(cuMemAlloc(&out, 8 * results.size()));
    require(cuMemcpyHtoD(in, operands.data(), 8 * operands.size()));
    require(cuLaunchKernel(kernel, kCases / 64, 1, 1, 64, 1, 1, 0, nullptr, arguments, nullptr));
    require(cuMemcpyDtoH(results.data(), out, 8 * results.size()));
    require(cuMemFree(in));
    require(cuMemFree(out));
    std::printf("%08x %s\n", digest(results), kLines[line].pattern);
    for (size_t i = 0; dump != nullptr && i < results.size(); ++i) {
      const uint64_t* const given = &operands[i % kCases * 3];
      if (i % kCases == 0) std::fprintf(dump, "%s\n", forms[line][i / kCases].c_str());
      std::fprintf(dump, "%lx %lx %lx %lx\n", given[0], given[1], given[2], results[i]);
    }
  }
  require(cuModuleUnload(module));
}
