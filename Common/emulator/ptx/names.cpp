#include "ptx/names.h"

#include <cxxabi.h>

#include <cstdlib>
#include <memory>
#include <string>
#include <unordered_set>

#include "ptx/parser.h"

namespace cuemu::ptx {
namespace {

// Never destroyed: a module may be parsed while the program exits.
const std::unordered_set<std::string_view>& words_of(std::string_view list) {
  auto& words = *new std::unordered_set<std::string_view>;
  for (size_t end = 0; (end = list.find(' ')) != std::string_view::npos;) {
    words.insert(list.substr(0, end));
    list.remove_prefix(end + 1);
  }
  return words;
}

}  // namespace

bool is_opcode(std::string_view word) {
  static const auto& opcodes = words_of(
      "abs activemask add addc alloca and applypriority atom bar barrier bfe bfi bfind bmsk bra "
      "brev brkpt brx call clusterlaunchcontrol clz cnot copysign cos cp createpolicy cvt cvta "
      "discard div dp2a dp4a elect ex2 exit fence fma fns getctarank griddepcontrol isspacep "
      "istypep ld ldmatrix ldu lg2 lop3 mad mad24 madc mapa match max mbarrier membar min mma mov "
      "movmatrix mul mul24 multimem nanosleep neg not or pmevent popc prefetch prefetchu prmt rcp "
      "red redux rem ret rsqrt sad selp set setmaxnreg setp shf shfl shl shr sin slct sqrt st "
      "stackrestore stacksave stmatrix sub subc suld suq sured sust szext tanh tcgen05 tensormap "
      "testp tex tld4 trap txq vabsdiff vabsdiff2 vabsdiff4 vadd vadd2 vadd4 vavrg2 vavrg4 vmad "
      "vmax vmax2 vmax4 vmin vmin2 vmin4 vote vset vset2 vset4 vshl vshr vsub vsub2 vsub4 wgmma "
      "wmma xor ");
  return opcodes.contains(word);
}

bool is_special_register(std::string_view word) {
  static const auto& names = words_of(
      "%tid %ntid %ctaid %nctaid %laneid %warpid %nwarpid %smid %nsmid %gridid %clock %clock_hi "
      "%globaltimer %globaltimer_lo %globaltimer_hi %lanemask_eq %lanemask_le %lanemask_lt "
      "%lanemask_ge %lanemask_gt %envreg %pm %total_smem_size %dynamic_smem_size %aggr_smem_size "
      "%reserved_smem_offset_ %reserved_smem_offset_begin %reserved_smem_offset_end "
      "%reserved_smem_offset_cap %is_explicit_cluster %clusterid %nclusterid %cluster_ctaid "
      "%cluster_nctaid %cluster_ctarank %cluster_nctarank %current_graph_exec ");
  return names.contains(word.substr(0, word.find_first_of(".0123456789")));
}

std::string source_name(std::string_view mangled) {
  // Separate compilation puts a prefix on the names that are private to a file.
  const size_t start = mangled.starts_with("__nv_static_") ? mangled.rfind("__Z") + 1 : 0;
  std::string name(mangled.substr(start));
  if (!name.starts_with("_Z")) return name;
  // CUDA numbers a function's __shared__ variables, which is no part of the C++ scheme.
  if (const size_t mark = name.find("$__cuda_local_var_"); mark != std::string::npos) {
    name.resize(mark);
  }
  const std::unique_ptr<char, void (*)(void*)> demangled(
      abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr), std::free);
  if (!demangled) return name;
  name = demangled.get();
  if (name.ends_with(") const")) name.resize(name.rfind(' '));

  // What is wanted follows the last space or "::" outside any brackets, and precedes the "(".
  size_t begin = 0;
  size_t end = name.size();
  int depth = 0;
  for (size_t i = 0; i < name.size(); ++i) {
    const char c = name[i];
    if (depth == 0 && (c == ' ' || c == ':')) begin = i + 1, end = name.size();
    if (depth == 0 && c == '(') end = i;
    if (c == '(' || c == '<' || c == '{') ++depth;
    if (c == ')' || c == '>' || c == '}') --depth;
  }
  return name.substr(begin, end - begin);
}

}  // namespace cuemu::ptx
