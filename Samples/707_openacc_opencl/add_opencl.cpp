// OpenCL: all that CUDA asks for, and also find the device and compile the kernel for it.

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <vector>

#include "helper.h"
#include "versions.h"

const char* const kOpenClSource = R"(
__kernel void add(__global const float* a, __global const float* b, __global float* sum, ulong n) {
  const size_t i = get_global_id(0);
  if (i < n) sum[i] = a[i] + b[i];
})";

// Each vendor installs a platform. Take the first GPU on any of them, or else any device at all.
cl_device_id find_opencl_device() {
  cl_uint count = 0;
  if (clGetPlatformIDs(0, nullptr, &count) != CL_SUCCESS || count == 0) return nullptr;
  std::vector<cl_platform_id> platforms(count);
  CHECK(clGetPlatformIDs(count, platforms.data(), nullptr));
  const cl_device_type types[] = {CL_DEVICE_TYPE_GPU, CL_DEVICE_TYPE_ALL};
  for (const cl_device_type type : types) {
    for (cl_platform_id platform : platforms) {
      cl_device_id device = nullptr;
      if (clGetDeviceIDs(platform, type, 1, &device, nullptr) == CL_SUCCESS) return device;
    }
  }
  return nullptr;
}

std::string add_with_opencl(const float* a, const float* b, float* sum, size_t n) {
  cl_device_id device = find_opencl_device();
  if (!device)
    primer::skip("OpenCL has no device. For one on the CPU: apt install pocl-opencl-icd");

  // A call that returns an object gives its status through its last argument.
  cl_int status = CL_SUCCESS;
  cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, &status);
  CHECK(status);
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, &status);
  CHECK(status);
  const char* source = kOpenClSource;
  cl_program program = clCreateProgramWithSource(context, 1, &source, nullptr, &status);
  CHECK(status);
  if (clBuildProgram(program, 1, &device, "", nullptr, nullptr) != CL_SUCCESS) {
    char log[16384] = "";
    CHECK(clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof log, log, nullptr));
    primer::fail(std::string("the OpenCL kernel does not compile: ") + log);
  }
  cl_kernel kernel = clCreateKernel(program, "add", &status);
  CHECK(status);

  const size_t bytes = n * sizeof(float);
  const float* arrays[] = {a, b, sum};
  cl_mem buffers[3] = {};
  for (cl_uint i = 0; i < 3; ++i) {
    buffers[i] = clCreateBuffer(context, CL_MEM_READ_WRITE, bytes, nullptr, &status);
    CHECK(status);
    CHECK(
        clEnqueueWriteBuffer(queue, buffers[i], CL_TRUE, 0, bytes, arrays[i], 0, nullptr, nullptr));
    CHECK(clSetKernelArg(kernel, i, sizeof(cl_mem), &buffers[i]));
  }
  const cl_ulong length = n;
  CHECK(clSetKernelArg(kernel, 3, sizeof length, &length));

  // OpenCL counts the threads in all, where CUDA counts blocks.
  const size_t group = 256;
  const size_t threads = (n + group - 1) / group * group;
  CHECK(clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &threads, &group, 0, nullptr, nullptr));
  CHECK(clEnqueueReadBuffer(queue, buffers[2], CL_TRUE, 0, bytes, sum, 0, nullptr, nullptr));

  for (cl_mem buffer : buffers) CHECK(clReleaseMemObject(buffer));
  CHECK(clReleaseKernel(kernel));
  CHECK(clReleaseProgram(program));
  CHECK(clReleaseCommandQueue(queue));
  CHECK(clReleaseContext(context));

  char name[1024] = "";
  CHECK(clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof name, name, nullptr));
  return name;
}
