# find_package(CudaPrimer) gives CudaPrimer::helper, CudaPrimer::cuemu and cuda_primer_add_test().
include("${CMAKE_CURRENT_LIST_DIR}/CudaPrimerTargets.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/CudaPrimerTest.cmake")
