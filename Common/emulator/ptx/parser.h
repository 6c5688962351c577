#pragma once

#include <memory>
#include <stdexcept>
#include <string>

#include "ptx/module.h"

namespace cuemu::ptx {

// what() reads "line 12: ...".
class ParseError : public std::runtime_error {
 public:
  ParseError(unsigned line, const std::string& problem)
      : std::runtime_error("line " + std::to_string(line) + ": " + problem) {}
};

// The text names a version of PTX from the future.
class VersionError : public ParseError {
 public:
  using ParseError::ParseError;
};

// Accepts every instruction that PTX has, whether or not cuemu can run it.
std::unique_ptr<const Module> parse(std::string text);

// "_Z4fillPf" gives "fill", and "_ZZ3sumPiE4tile" gives "tile". Template arguments are kept.
std::string source_name(std::string_view mangled);

}  // namespace cuemu::ptx
