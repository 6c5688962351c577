// PTX text as a stream of tokens, with one token of look-ahead.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "ptx/module.h"

namespace cuemu::ptx {

struct Token {
  enum class Kind : uint8_t { Word, Directive, Number, String, Punctuation, End };
  Kind kind = Kind::End;
  std::string_view text;  // a directive keeps its dot, and a string its quotes
  unsigned line = 1;
};

class Lexer {
 public:
  explicit Lexer(std::string_view text);

  const Token& peek() const { return next_; }
  bool at(Token::Kind kind) const { return next_.kind == kind; }
  bool at(std::string_view text) const { return next_.text == text; }
  Token take();
  bool take_if(std::string_view text);
  void expect(std::string_view text);
  std::string_view expect(Token::Kind kind, std::string_view description);
  // Consumes a bracket and all that it encloses.
  void skip_group(std::string_view open, std::string_view close);

  // A constant expression: an Integer, Float32 or Float64 operand.
  Operand constant();
  int64_t integer();
  // An integer from 0 to `most`.
  uint64_t count(uint64_t most);

  [[noreturn]] void fail(const std::string& problem) const;
  [[noreturn]] void fail_expecting(std::string_view what) const;

 private:
  void advance();
  void skip_blanks();
  char ahead(size_t distance = 0) const;
  Operand expression(int least_precedence, int depth);
  Operand primary(int depth);
  Operand number();

  std::string_view text_;
  size_t at_ = 0;
  unsigned line_ = 1;
  Token next_;
};

// The bits of a constant operand as a value of `type`.
uint64_t bits_as(const Operand& constant, Type type);

}  // namespace cuemu::ptx
