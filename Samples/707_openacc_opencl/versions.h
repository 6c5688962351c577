// Each version computes sum = a + b on host arrays, and returns the name of what it ran on.
#pragma once

#include <string>

std::string add_with_openacc(const float* a, const float* b, float* sum, size_t n);
std::string add_with_opencl(const float* a, const float* b, float* sum, size_t n);
