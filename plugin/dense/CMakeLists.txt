# A file's name says which builds have it:
#   Cuda*.cpp and *.cu   those with a device, real or simulated
#   NoCuda*.cpp          those without CUDA, in the place of these
#   Vendor*.cpp          those with CUDA; they call cuBLAS and cuSOLVER, and the simulator has their twin
#   other *.cpp          all
file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS *.cpp)
list(FILTER core_sources EXCLUDE REGEX "/(Cuda|NoCuda|Vendor)[^/]*$")
file(GLOB_RECURSE executor_sources CONFIGURE_DEPENDS Cuda*.cpp)
file(GLOB_RECURSE device_sources CONFIGURE_DEPENDS *.cu Vendor*.cpp)
file(GLOB_RECURSE no_device_sources CONFIGURE_DEPENDS NoCuda*.cpp)

cufactor_add_part(cufactor_dense_core ${core_sources})
cufactor_add_part(cufactor_dense_executor ${executor_sources})
set_target_properties(cufactor_dense_executor PROPERTIES EXCLUDE_FROM_ALL ON)

if(CUFACTOR_HAS_CUDA)
  cufactor_add_cuda_part(cufactor_dense_device ${device_sources})
  target_link_libraries(cufactor_dense_device PUBLIC CUDA::cublas CUDA::cusolver)
  cufactor_add_library(dense cufactor_dense_core cufactor_dense_executor cufactor_dense_device)
else()
  cufactor_add_part(cufactor_dense_device ${no_device_sources})
  cufactor_add_library(dense cufactor_dense_core cufactor_dense_device)
endif()
