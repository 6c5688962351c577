#include "ptx/parser.h"

#include "unit.h"

namespace {

using namespace cuemu::ptx;

std::unique_ptr<const Module> parse_body(const std::string& text) {
  return parse(".version 8.7\n.target sm_80, debug\n.address_size 64\n" + text);
}

std::string error_of(const std::string& text) {
  try {
    parse_body(text);
  } catch (const ParseError& error) {
    return error.what();
  }
  return "no error";
}

}  // namespace

TEST(parser_reads_the_header) {
  const auto module = parse_body("");
  EXPECT_EQ(module->version, 87);
  EXPECT_EQ(module->target, 80);
  EXPECT(module->debug);
  EXPECT_THROWS(VersionError, parse(".version 99.0\n.target sm_80\n.address_size 64\n"));
}

TEST(parser_takes_a_file_saved_on_windows) {
  const auto module = parse(
      "\xEF\xBB\xBF.version 7.0\r\n.target sm_75 // 注释\r\n.address_size 64\r\n"
      ".entry k()\r\n{\r\nret;\r\n}\r\n");
  EXPECT_EQ(module->functions.at(0).body.at(0).ptx_line, 6);
}

TEST(parser_names_the_line_and_the_cause_of_an_error) {
  EXPECT_EQ(error_of(".entry k() {\nfrobnicate;\n}"),
            "line 5: 'frobnicate' is not a PTX instruction");
  EXPECT_EQ(error_of(".entry k() { .reg .b32 %r<2>; mov.u32 %r2, 1; }"),
            "line 4: '%r2' is not declared");
  EXPECT_EQ(error_of(".global .u32 x[1] = {1, 2};"), "line 4: there are too many initial values");
  EXPECT_EQ(error_of(".global .u32 x = 1 / 0;"), "line 4: division by zero");
  EXPECT_EQ(error_of(".entry k() {"), "line 4: the text ends too soon");
}

TEST(parser_lays_out_initial_values_and_relocations) {
  const auto module = parse_body(
      ".global .u16 grid[2][3] = {{1}, {-2, (1 << 4) + 1}};\n"
      ".global .f32 half = 0.5;\n"
      ".global .u8 packed[] = {7, 0xFF00(generic(grid)+4)};");
  const Variable& grid = module->variables.at(0);
  EXPECT_EQ(grid.size, 12);
  EXPECT(grid.initial == (std::vector<uint8_t>{1, 0, 0, 0, 0, 0, 0xfe, 0xff, 17, 0}));
  EXPECT(module->variables.at(1).initial == (std::vector<uint8_t>{0, 0, 0, 0x3f}));
  const Relocation& relocation = module->variables.at(2).relocations.at(0);
  EXPECT_EQ(relocation.offset, 1);
  EXPECT_EQ(relocation.shift, 8);
  EXPECT_EQ(relocation.addend, 4);
  EXPECT_EQ(relocation.symbol, "grid");
}

TEST(parser_gives_each_scope_its_own_labels_and_registers) {
  const auto module = parse_body(
      ".entry k() { { .reg .b32 t; L: mov.u32 t, 1; bra L; } { .reg .b64 t; bra L; L: mov.u64 t, "
      "2; } }");
  const Function& kernel = module->functions.at(0);
  EXPECT_EQ(kernel.body.at(1).operands.at(0).index, 0);
  EXPECT_EQ(kernel.body.at(2).operands.at(0).index, 3);
  EXPECT_EQ(kernel.registers.at(kernel.body.at(3).operands.at(0).index), Type::B64);
}

TEST(parser_follows_inlining_back_to_the_users_line) {
  const auto module = parse_body(
      ".entry k() {\n.loc 1 10 3\n.loc 2 20 1, function_name a, inlined_at 1 10 3\n"
      ".loc 2 30 1, function_name b+4, inlined_at 2 20 1\nret;\n}\n"
      ".file 1 \"my \\344\\275\\234.cu\"\n.file 2 \"header.h\"");
  const Location* const innermost = module->functions.at(0).body.at(0).location;
  EXPECT_EQ(innermost->line, 30);
  EXPECT_EQ(innermost->inlined_at->inlined_at->line, 10);
  EXPECT_EQ(*innermost->inlined_at->inlined_at->file, "my 作.cu");
}

TEST(source_names_are_what_the_programmer_wrote) {
  EXPECT_EQ(source_name("plain"), "plain");
  EXPECT_EQ(source_name("_Z4fillPf"), "fill");
  EXPECT_EQ(source_name("_ZZ3sumPiE4tile"), "tile");
  EXPECT_EQ(source_name("_Z3sumIfLi4EEvPT_"), "sum<float, 4>");
  EXPECT_EQ(source_name("_ZN12_GLOBAL__N_14fillEPf"), "fill");
  EXPECT_EQ(source_name("_ZZNK3Box4areaEvE4tile"), "tile");
}
