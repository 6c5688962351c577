// The emulator's unit tests: TEST(name) { EXPECT(...); }. Link with unit_main.cpp.
//
// A failed expectation ends its test, and the others go on.
#pragma once

#include <sstream>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

namespace unit {

struct Test {
  const char* file;
  const char* name;
  void (*body)();
};

inline std::vector<Test>& all_tests() {
  static std::vector<Test> tests;
  return tests;
}

inline bool add(const Test& test) noexcept {
  all_tests().push_back(test);
  return true;
}

// Not a std::exception, so that no handler in the code under test can swallow it.
struct Failure {
  std::string message;
};

[[noreturn]] inline void fail(const char* file, int line, const std::string& what) {
  throw Failure{std::string(file) + ":" + std::to_string(line) + ": " + what};
}

template <class T>
std::string describe(const T& value) {
  std::ostringstream text;
  text.precision(17);
  if constexpr (std::is_enum_v<T>) {
    text << static_cast<long long>(value);
  } else if constexpr (std::is_arithmetic_v<T>) {
    text << +value;
  } else if constexpr (requires { text << value; }) {
    text << value;
  } else {
    text << "(not printable)";
  }
  return text.str();
}

// Integers compare by value, so that EXPECT_EQ(items.size(), 3) needs no cast.
template <class A, class B>
bool equal(const A& a, const B& b) {
  if constexpr (std::is_integral_v<A> && std::is_integral_v<B>) {
    return std::cmp_equal(+a, +b);
  } else {
    return a == b;
  }
}

template <class A, class B>
void expect_equal(const char* file, int line, const char* text, const A& a, const B& b) {
  if (equal(a, b)) return;
  fail(file, line, std::string("EXPECT_EQ(") + text + "): " + describe(a) + " != " + describe(b));
}

template <class Exception, class Body>
void expect_throw(const char* file, int line, const char* text, Body body) {
  try {
    body();
  } catch (const Exception&) {
    return;
  }
  fail(file, line, std::string(text) + " threw nothing");
}

}  // namespace unit

#define TEST(name)                                                              \
  static void test_##name();                                                    \
  static const bool added_##name = ::unit::add({__FILE__, #name, test_##name}); \
  static void test_##name()

#define EXPECT(...) \
  ((__VA_ARGS__) ? void() : ::unit::fail(__FILE__, __LINE__, "EXPECT(" #__VA_ARGS__ ")"))

#define EXPECT_EQ(...) ::unit::expect_equal(__FILE__, __LINE__, #__VA_ARGS__, __VA_ARGS__)

#define EXPECT_THROWS(Exception, ...) \
  ::unit::expect_throw<Exception>(__FILE__, __LINE__, #__VA_ARGS__, [&] { (void)(__VA_ARGS__); })
