// Declarations of variables and parameters, with their initial values.
#pragma once

#include <optional>
#include <vector>

#include "ptx/lexer.h"
#include "ptx/module.h"

namespace cuemu::ptx {

// The state space named by the next token, if it is one. Takes nothing.
std::optional<Space> space_ahead(const Lexer& lexer);

Type parse_type(Lexer& lexer);

// ".param .align 8 .b8 name[16]"
Variable parse_parameter(Lexer& lexer);

// ".global .u32 a = 1, b[2];"
std::vector<Variable> parse_variables(Lexer& lexer, Linkage linkage);

}  // namespace cuemu::ptx
