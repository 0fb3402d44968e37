find_package(LAPACK REQUIRED)
find_package(TBB REQUIRED)
find_package(ZLIB REQUIRED)

# The parts are object libraries, so that the tests can reach inside and swap the CUDA runtime for a simulator.
function(cufactor_add_part name)
  add_library(${name} OBJECT ${ARGN})
  set_target_properties(${name} PROPERTIES
    POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden CUDA_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
  target_include_directories(${name} PUBLIC ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/plugin)
  target_link_libraries(${name} PUBLIC LAPACK::LAPACK TBB::tbb cufactor::CxxRuntime)
  cufactor_set_warnings(${name})
  # A build without a type, as in many projects that embed this one, should not get a slow solver.
  target_compile_options(${name} PRIVATE $<$<CONFIG:>:-O3>)
endfunction()

# A part that calls the CUDA runtime, or has kernels.
function(cufactor_add_cuda_part name)
  cufactor_add_part(${name} ${ARGN})
  set_target_properties(${name} PROPERTIES UNITY_BUILD OFF)  # kernels take long, so they should compile side by side
  target_compile_definitions(${name} PRIVATE
    $<$<BOOL:${CUFACTOR_BOUNDED_WAITS}>:CUFACTOR_BOUNDED_WAITS> $<$<BOOL:${CUFACTOR_PLAIN_KERNELS}>:CUFACTOR_PLAIN_KERNELS>)
  target_link_libraries(${name} PUBLIC CUDA::cudart_static)
endfunction()

# The library cufactor::NAME, of the given parts and those that all libraries have.
function(cufactor_add_library name)
  add_library(cufactor_${name})
  target_link_libraries(cufactor_${name} PUBLIC Eigen3::Eigen cufactor::CxxRuntime)
  foreach(part cufactor_common cufactor_runtime ${ARGN})
    target_sources(cufactor_${name} PRIVATE $<TARGET_OBJECTS:${part}>)
    get_target_property(needed ${part} LINK_LIBRARIES)
    target_link_libraries(cufactor_${name} PRIVATE ${needed})
  endforeach()
  target_compile_features(cufactor_${name} PUBLIC cxx_std_17)
  target_include_directories(cufactor_${name} PUBLIC
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  # The CUDA runtime inside a shared library stays private, so that users can link their own.
  target_link_options(cufactor_${name} PRIVATE
    LINKER:--version-script=${PROJECT_SOURCE_DIR}/plugin/cmake/Exports.map LINKER:--no-undefined)
  set_target_properties(cufactor_${name} PROPERTIES EXPORT_NAME ${name} LINKER_LANGUAGE CXX
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR} INSTALL_RPATH_USE_LINK_PATH ON)
  add_library(cufactor::${name} ALIAS cufactor_${name})
endfunction()

set(common_sources support/Array.cpp host/Blas.cpp cuda/Context.cpp cuda/DeviceAccess.cpp solver/ResolveOptions.cpp)
cufactor_add_part(cufactor_common ${common_sources})

file(GLOB core_sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}
  support/*.cpp ordering/*.cpp symbolic/*.cpp host/*.cpp solver/*.cpp)
list(REMOVE_ITEM core_sources ${common_sources})
cufactor_add_part(cufactor_core ${core_sources})
target_link_libraries(cufactor_core PUBLIC cufactor::SuiteSparse ZLIB::ZLIB)

file(GLOB executor_sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} cuda/*.cpp cuda/schedule/*.cpp)
list(REMOVE_ITEM executor_sources ${common_sources} cuda/NoDevice.cpp cuda/NoRuntime.cpp cuda/Runtime.cpp)
cufactor_add_part(cufactor_executor ${executor_sources})
set_target_properties(cufactor_executor PROPERTIES EXCLUDE_FROM_ALL ON)

if(CUFACTOR_HAS_CUDA)
  cufactor_add_cuda_part(cufactor_runtime cuda/Runtime.cpp cuda/Probe.cu)
  file(GLOB kernel_sources CONFIGURE_DEPENDS cuda/kernels/*.cu)
  cufactor_add_cuda_part(cufactor_device ${kernel_sources})
  cufactor_add_library(sparse cufactor_core cufactor_executor cufactor_device)
else()
  cufactor_add_part(cufactor_runtime cuda/NoRuntime.cpp)
  cufactor_add_part(cufactor_device cuda/NoDevice.cpp)
  cufactor_add_library(sparse cufactor_core cufactor_device)
endif()
target_link_libraries(cufactor_sparse PUBLIC cufactor::SuiteSparse)

add_subdirectory(dense)

add_library(cufactor INTERFACE)
target_link_libraries(cufactor INTERFACE cufactor_sparse cufactor_dense)
add_library(cufactor::cufactor ALIAS cufactor)

include(cmake/Install.cmake)
