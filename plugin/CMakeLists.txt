find_package(LAPACK REQUIRED)
find_package(TBB REQUIRED)
find_package(ZLIB REQUIRED)

# The parts are object libraries, so that the tests can reach inside and swap the CUDA runtime for a simulator.
function(cufactor_add_part name)
  add_library(${name} OBJECT ${ARGN})
  set_target_properties(${name} PROPERTIES
    POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden CUDA_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
  target_compile_features(${name} PUBLIC cxx_std_17)
  target_include_directories(${name} PUBLIC ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/plugin)
  target_link_libraries(${name} PUBLIC cufactor::SuiteSparse LAPACK::LAPACK TBB::tbb ZLIB::ZLIB)
  cufactor_set_warnings(${name})
  # A build without a type, as in many projects that embed this one, should not get a slow solver.
  target_compile_options(${name} PRIVATE $<$<CONFIG:>:-O3>)
endfunction()

file(GLOB core_sources CONFIGURE_DEPENDS support/*.cpp ordering/*.cpp symbolic/*.cpp host/*.cpp solver/*.cpp)
cufactor_add_part(cufactor_core ${core_sources})

file(GLOB executor_sources CONFIGURE_DEPENDS cuda/*.cpp cuda/schedule/*.cpp)
list(FILTER executor_sources EXCLUDE REGEX "/(NoDevice|Runtime).cpp$")
cufactor_add_part(cufactor_executor ${executor_sources})
set_target_properties(cufactor_executor PROPERTIES EXCLUDE_FROM_ALL ON)

if(CUFACTOR_HAS_CUDA)
  file(GLOB kernel_sources CONFIGURE_DEPENDS cuda/kernels/*.cu)
  cufactor_add_part(cufactor_device cuda/Runtime.cpp ${kernel_sources})
  target_compile_features(cufactor_device PRIVATE cuda_std_17)
  target_compile_definitions(cufactor_device PRIVATE
    $<$<BOOL:${CUFACTOR_BOUNDED_WAITS}>:CUFACTOR_BOUNDED_WAITS> $<$<BOOL:${CUFACTOR_PLAIN_KERNELS}>:CUFACTOR_PLAIN_KERNELS>)
  target_link_libraries(cufactor_device PUBLIC CUDA::cudart_static)
  set(parts cufactor_core cufactor_executor cufactor_device)
else()
  cufactor_add_part(cufactor_device cuda/NoDevice.cpp)
  set(parts cufactor_core cufactor_device)
endif()

add_library(cufactor_sparse SHARED)
target_link_libraries(cufactor_sparse PUBLIC Eigen3::Eigen cufactor::SuiteSparse PRIVATE ${parts})
target_compile_features(cufactor_sparse PUBLIC cxx_std_17)
target_include_directories(cufactor_sparse PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
# The CUDA runtime inside stays private, so that users can link their own.
target_link_options(cufactor_sparse PRIVATE LINKER:--exclude-libs,ALL LINKER:--no-undefined)
set_target_properties(cufactor_sparse PROPERTIES EXPORT_NAME sparse LINKER_LANGUAGE CXX
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR} INSTALL_RPATH_USE_LINK_PATH ON)
add_library(cufactor::sparse ALIAS cufactor_sparse)

add_library(cufactor INTERFACE)
target_link_libraries(cufactor INTERFACE cufactor_sparse)
add_library(cufactor::cufactor ALIAS cufactor)

include(cmake/Install.cmake)
