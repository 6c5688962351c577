#include "ptx/lexer.h"

#include <algorithm>
#include <bit>
#include <charconv>

#include "ptx/parser.h"

namespace cuemu::ptx {
namespace {

constexpr int kMaxNesting = 64;

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_letter(char c) { return (c | 0x20) >= 'a' && (c | 0x20) <= 'z'; }
bool is_word_part(char c) { return is_letter(c) || is_digit(c) || c == '_' || c == '$'; }

Operand constant_of(Operand::Kind kind, uint64_t bits) {
  Operand constant;
  constant.kind = kind;
  constant.value = static_cast<int64_t>(bits);
  return constant;
}

int precedence_of(std::string_view op) {
  if (op == "*" || op == "/" || op == "%") return 6;
  if (op == "+" || op == "-") return 5;
  if (op == "<<" || op == ">>") return 4;
  if (op == "&") return 3;
  if (op == "^") return 2;
  return op == "|" ? 1 : 0;
}

uint64_t apply(char op, int64_t left, int64_t right) {
  const auto a = static_cast<uint64_t>(left);
  const auto b = static_cast<uint64_t>(right);
  // clang-format off
  switch (op) {
    case '*': return a * b;
    case '/': return right == -1 ? -a : left / right;
    case '%': return a % b;
    case '+': return a + b;
    case '-': return a - b;
    case '<': return a << (b & 63);
    case '>': return left >> (b & 63);
    case '&': return a & b;
    case '^': return a ^ b;
    default: return a | b;
  }
  // clang-format on
}

}  // namespace

Lexer::Lexer(std::string_view text) : text_(text) {
  if (text_.starts_with("\xEF\xBB\xBF")) at_ = 3;
  advance();
}

char Lexer::ahead(size_t distance) const {
  return at_ + distance < text_.size() ? text_[at_ + distance] : '\0';
}

void Lexer::skip_blanks() {
  for (;;) {
    const char c = ahead();
    if (c == ' ' || (c >= '\t' && c <= '\r')) {
      line_ += c == '\n';
      ++at_;
    } else if (c == '/' && ahead(1) == '/') {
      at_ = std::min(text_.find('\n', at_), text_.size());
    } else if (c == '/' && ahead(1) == '*') {
      const size_t end = text_.find("*/", at_ + 2);
      if (end == std::string_view::npos) throw ParseError(line_, "a comment is never closed");
      line_ += std::count(text_.begin() + at_, text_.begin() + end, '\n');
      at_ = end + 2;
    } else {
      return;
    }
  }
}

void Lexer::advance() {
  using enum Token::Kind;
  skip_blanks();
  const size_t start = at_;
  const char c = ahead();
  Token::Kind kind = Punctuation;
  if (c == '\0') {
    kind = End;
  } else if (is_digit(c) || (c == '.' && is_digit(ahead(1)))) {
    kind = Number;
    const bool decimal = !is_letter(ahead(1)) || (ahead(1) | 0x20) == 'e';
    for (++at_; is_word_part(ahead()) || ahead() == '.'; ++at_) {
      if (decimal && (ahead() | 0x20) == 'e' && (ahead(1) == '-' || ahead(1) == '+')) ++at_;
    }
  } else if (is_word_part(c) || ((c == '%' || c == '.') && is_word_part(ahead(1)))) {
    // A word keeps its dots, as in ld.shared::cta.u32 or %tid.x. A directive ends at the next one.
    kind = c == '.' ? Directive : Word;
    for (++at_; is_word_part(ahead()) || (kind == Word && ahead() == '.') ||
                (ahead() == ':' && ahead(1) == ':');) {
      at_ += ahead() == ':' ? 2 : 1;
    }
  } else if (c == '"') {
    kind = String;
    for (++at_; ahead() != '"'; at_ += ahead() == '\\' ? 2 : 1) {
      if (ahead() == '\0' || ahead() == '\n') throw ParseError(line_, "a string is never closed");
    }
    ++at_;
  } else {
    at_ += (c == '<' || c == '>') && ahead(1) == c ? 2 : 1;
  }
  next_ = {kind, text_.substr(start, at_ - start), line_};
}

Token Lexer::take() {
  if (at(Token::Kind::End)) fail("the text ends too soon");
  const Token token = next_;
  advance();
  return token;
}

bool Lexer::take_if(std::string_view text) {
  if (!at(text)) return false;
  advance();
  return true;
}

void Lexer::expect(std::string_view text) {
  if (!take_if(text)) fail_expecting("'" + std::string(text) + "'");
}

std::string_view Lexer::expect(Token::Kind kind, std::string_view description) {
  if (!at(kind)) fail_expecting(description);
  return take().text;
}

void Lexer::skip_group(std::string_view open, std::string_view close) {
  expect(open);
  for (size_t depth = 1; depth > 0;) {
    const std::string_view text = take().text;
    if (text == open) ++depth;
    if (text == close) --depth;
  }
}

Operand Lexer::constant() { return expression(1, 0); }

int64_t Lexer::integer() {
  const Operand value = constant();
  if (value.kind != Operand::Kind::Integer) fail("expected a whole number");
  return value.value;
}

uint64_t Lexer::count(uint64_t most) {
  const Operand value = primary(0);
  if (value.kind != Operand::Kind::Integer || static_cast<uint64_t>(value.value) > most) {
    fail("expected a whole number up to " + std::to_string(most));
  }
  return value.value;
}

Operand Lexer::expression(int least_precedence, int depth) {
  Operand left = primary(depth);
  while (precedence_of(next_.text) >= least_precedence) {
    const std::string_view op = take().text;
    const Operand right = expression(precedence_of(op) + 1, depth + 1);
    if (left.kind != Operand::Kind::Integer || right.kind != Operand::Kind::Integer) {
      fail("cuemu folds only whole numbers in a constant expression");
    }
    if ((op == "/" || op == "%") && right.value == 0) fail("division by zero");
    left.value = static_cast<int64_t>(apply(op[0], left.value, right.value));
  }
  return left;
}

Operand Lexer::primary(int depth) {
  using enum Operand::Kind;
  if (depth > kMaxNesting) fail("an expression is nested too deeply");
  if (take_if("WARP_SZ")) return constant_of(Integer, 32);
  if (take_if("(")) {
    Operand inner = expression(1, depth + 1);
    expect(")");
    return inner;
  }
  if (!at("-") && !at("+") && !at("~")) return number();
  const char op = take().text[0];
  const Operand inner = primary(depth + 1);
  auto bits = static_cast<uint64_t>(inner.value);
  if (op == '~') bits = ~bits;
  if (op == '-') {
    bits = inner.kind == Integer ? -bits : bits ^ uint64_t{1} << (inner.kind == Float32 ? 31 : 63);
  }
  return constant_of(inner.kind, bits);
}

Operand Lexer::number() {
  using enum Operand::Kind;
  if (!at(Token::Kind::Number)) fail_expecting("a number");
  std::string_view digits = next_.text;
  const auto read = [&](auto& value, auto... base) {
    const char* const end = digits.data() + digits.size();
    const auto result = std::from_chars(digits.data(), end, value, base...);
    if (result.ec != std::errc{} || result.ptr != end) fail_expecting("a number");
    advance();
  };
  const char prefix = digits.size() > 2 && digits[0] == '0' ? digits[1] | 0x20 : '\0';
  const bool hexadecimal = prefix == 'x' || prefix == 'f' || prefix == 'd';
  if (!hexadecimal && digits.find_first_of(".eE") != std::string_view::npos) {
    double real = 0;
    read(real);
    return constant_of(Float64, std::bit_cast<uint64_t>(real));
  }
  const int base = hexadecimal ? 16 : prefix == 'b' ? 2 : digits[0] == '0' ? 8 : 10;
  if (base == 16 || base == 2) digits.remove_prefix(2);
  if (digits.ends_with('U')) digits.remove_suffix(1);
  uint64_t bits = 0;
  read(bits, base);
  return constant_of(prefix == 'f' ? Float32 : prefix == 'd' ? Float64 : Integer, bits);
}

void Lexer::fail(const std::string& problem) const { throw ParseError(next_.line, problem); }

void Lexer::fail_expecting(std::string_view what) const {
  const std::string found =
      at(Token::Kind::End) ? "the end" : "'" + std::string(next_.text.substr(0, 60)) + "'";
  fail("expected " + std::string(what) + ", found " + found);
}

uint64_t bits_as(const Operand& constant, Type type) {
  const auto bits = static_cast<uint64_t>(constant.value);
  if (constant.kind == Operand::Kind::Float64 && bytes_of(type) == 4) {
    return std::bit_cast<uint32_t>(static_cast<float>(std::bit_cast<double>(bits)));
  }
  if (constant.kind == Operand::Kind::Float32 && type == Type::F64) {
    return std::bit_cast<uint64_t>(double{std::bit_cast<float>(static_cast<uint32_t>(bits))});
  }
  return bits;
}

}  // namespace cuemu::ptx
