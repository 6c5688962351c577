# For other projects, through find_package(CudaPrimer) or FetchContent:
#
#   cuda_primer_add_test(NAME name TARGET program [ARGS word...] [OPTIONS cuemu-option...])
#
# Builds the program so that the emulator can read it (it still runs on a GPU), and adds a test that
# runs it under cuemu. Exit status 77 is a skip.
function(cuda_primer_add_test)
  cmake_parse_arguments(PARSE_ARGV 0 test "" "NAME;TARGET" "ARGS;OPTIONS")
  if(NOT test_NAME OR NOT TARGET "${test_TARGET}" OR test_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "usage: cuda_primer_add_test(NAME name TARGET program [ARGS word...] "
      "[OPTIONS cuemu-option...])")
  endif()

  # The emulator reads PTX, and CMake's default architecture may be older than any that it knows.
  get_target_property(architectures ${test_TARGET} CUDA_ARCHITECTURES)
  if(architectures MATCHES "^[0-9]" AND NOT architectures MATCHES "(^|;)80(-virtual)?(;|$)")
    set_property(TARGET ${test_TARGET} APPEND PROPERTY CUDA_ARCHITECTURES 80-virtual)
  endif()
  set_target_properties(${test_TARGET} PROPERTIES CUDA_RUNTIME_LIBRARY Shared)
  target_compile_options(${test_TARGET} PRIVATE
    "$<$<COMPILE_LANGUAGE:CUDA>:-Xfatbin=-compress=false;-lineinfo;-Xcompiler=-g1>")
  target_link_options(${test_TARGET} PRIVATE $<DEVICE_LINK:-Xfatbin=-compress=false>)

  add_test(NAME ${test_NAME}
    COMMAND CudaPrimer::cuemu ${test_OPTIONS} $<TARGET_FILE:${test_TARGET}> ${test_ARGS})
  set_tests_properties(${test_NAME} PROPERTIES SKIP_RETURN_CODE 77)
endfunction()
