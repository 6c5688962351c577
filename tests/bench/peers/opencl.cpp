// The workload in OpenCL, for Oclgrind. cuda.cu has the same kernels.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include "workload.h"

const char* const kKernels = R"(
kernel void add(global const float* a, global const float* b, global float* c, int n) {
  const int i = get_global_id(0);
  if (i < n) c[i] = a[i] + b[i];
}

kernel void matmul(global const float* a, global const float* b, global float* c, int n) {
  local float a_tile[16][16];
  local float b_tile[16][16];
  const uint x = get_local_id(0);
  const uint y = get_local_id(1);
  const uint row = get_global_id(1);
  const uint column = get_global_id(0);
  float sum = 0;
  for (int start = 0; start < n; start += 16) {
    a_tile[y][x] = a[row * n + start + x];
    b_tile[y][x] = b[(start + y) * n + column];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < 16; ++k) sum += a_tile[y][k] * b_tile[k][x];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  c[row * n + column] = sum;
})";

// A failed call leaves the result wrong, which report() refuses.
int main(int /*argc*/, char** argv) {
  Workload work(argv);
  cl_platform_id platform = nullptr;
  cl_device_id device = nullptr;
  clGetPlatformIDs(1, &platform, nullptr);
  clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr);
  cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, nullptr);
  const char* source = kKernels;
  cl_program program = clCreateProgramWithSource(context, 1, &source, nullptr, nullptr);
  clBuildProgram(program, 1, &device, "", nullptr, nullptr);
  cl_kernel kernel = clCreateKernel(program, argv[1], nullptr);

  cl_mem buffer = nullptr;
  cl_uint index = 0;
  for (float* data : {work.a.data(), work.b.data(), work.c.data()}) {
    buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, work.bytes(), data, nullptr);
    clSetKernelArg(kernel, index++, sizeof(cl_mem), static_cast<const void*>(&buffer));
  }
  clSetKernelArg(kernel, index, sizeof work.n, &work.n);

  const size_t n = work.n;
  const size_t global[] = {work.is_matmul ? n : (n + 255) / 256 * 256, n};
  const size_t local[] = {work.is_matmul ? 16U : 256U, 16};
  const double seconds = work.median_seconds([&] {
    clEnqueueNDRangeKernel(queue, kernel, work.is_matmul ? 2 : 1, nullptr, global, local, 0,
                           nullptr, nullptr);
    clFinish(queue);
  });
  clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, work.bytes(), work.c.data(), 0, nullptr, nullptr);
  return work.report(seconds);
}
