cmake_minimum_required(VERSION 4.4)
project(cufactor VERSION 0.1.0 DESCRIPTION "Eigen solvers that factorize on the GPU" LANGUAGES CXX)

option(CUFACTOR_CUDA "Build the CUDA back end if there is a toolkit" ON)
option(CUFACTOR_BUILD_EXAMPLES "Build the examples and cufactor-solve" ${PROJECT_IS_TOP_LEVEL})
option(CUFACTOR_BUILD_TESTS "Build the tests" OFF)
option(CUFACTOR_BUILD_BENCHMARKS "Build the benchmarks" OFF)
option(CUFACTOR_BOUNDED_WAITS "For work on the kernels: a wait that lasts seconds becomes a fault" OFF)
option(CUFACTOR_PLAIN_KERNELS "For work on the kernels: use the oldest cards' code on every card" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
if(NOT DEFINED BUILD_SHARED_LIBS)
  set(BUILD_SHARED_LIBS ON)  # for this project only
endif()
set(oldest_GNU 16)
set(oldest_Clang 22)
if(CMAKE_CXX_COMPILER_VERSION VERSION_LESS "${oldest_${CMAKE_CXX_COMPILER_ID}}")
  message(FATAL_ERROR "cufactor needs GCC ${oldest_GNU} or Clang ${oldest_Clang}, "
    "and ${CMAKE_CXX_COMPILER} is version ${CMAKE_CXX_COMPILER_VERSION}. Set CMAKE_CXX_COMPILER.")
endif()
set(CMAKE_CXX_STANDARD 23)  # the public headers need only C++17
set(CMAKE_CUDA_STANDARD 20)  # the newest that nvcc 13.0 has
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
list(PREPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/plugin/cmake)
include(GNUInstallDirs)
include(plugin/cmake/Cuda.cmake)
find_package(Eigen3 REQUIRED NO_MODULE)
find_package(CufactorSuiteSparse REQUIRED)
find_package(CufactorCxxRuntime)

function(cufactor_set_warnings target)
  target_compile_options(${target} PRIVATE
    $<$<COMPILE_LANGUAGE:CXX>:-Wall -Wextra -Wpedantic> $<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-Wall,-Wextra>)
endfunction()

add_subdirectory(plugin)
if(CUFACTOR_HAS_CUDA)
  # Examples and tests have only a few simple kernels, so code for one architecture will do. Later cards compile its PTX.
  list(GET CMAKE_CUDA_ARCHITECTURES 0 CMAKE_CUDA_ARCHITECTURES)
  string(REPLACE "-real" "" CMAKE_CUDA_ARCHITECTURES ${CMAKE_CUDA_ARCHITECTURES})
endif()
if(CUFACTOR_BUILD_EXAMPLES)
  add_subdirectory(examples)
endif()
if(CUFACTOR_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(CUFACTOR_BUILD_BENCHMARKS)
  add_subdirectory(tests/bench)
endif()
