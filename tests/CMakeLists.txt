find_package(GTest REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(Boost REQUIRED COMPONENTS context)

function(cufactor_add_test_objects name)
  add_library(${name} OBJECT ${ARGN})
  target_include_directories(${name} PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(${name} PUBLIC cufactor_core Eigen3::Eigen GTest::gtest)
  target_compile_options(${name} PRIVATE -O1 -UNDEBUG)
  cufactor_set_warnings(${name})
endfunction()

function(cufactor_add_simulated_objects name)
  add_library(${name} OBJECT ${ARGN})
  target_include_directories(${name} BEFORE PRIVATE ${PROJECT_SOURCE_DIR}/tests/simulator ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(${name} PUBLIC cufactor_common Boost::context)
  target_compile_options(${name} PRIVATE -O2 -fno-strict-aliasing)
  cufactor_set_warnings(${name})
endfunction()

cufactor_add_test_objects(test_matrices support/Matrices.cpp)
file(GLOB core_sources CONFIGURE_DEPENDS ordering/*.cpp solver/*.cpp symbolic/*.cpp)
cufactor_add_test_objects(core_tests ${core_sources})
target_link_libraries(core_tests PUBLIC OpenMP::OpenMP_CXX)
target_compile_definitions(core_tests PRIVATE CUFACTOR_TEST_DATA="${CMAKE_CURRENT_SOURCE_DIR}/data")
file(GLOB drop_in_sources CONFIGURE_DEPENDS drop_in/*.cpp)
cufactor_add_test_objects(drop_in_tests ${drop_in_sources})
target_compile_options(drop_in_tests PRIVATE -Og)
file(GLOB gpu_sources CONFIGURE_DEPENDS cuda/*.cpp)
cufactor_add_test_objects(gpu_tests ${gpu_sources})

# The real kernels, compiled as C++ against the twin of their primitives.
file(GLOB kernel_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/plugin/cuda/kernels/*.cu)
set_source_files_properties(${kernel_sources} PROPERTIES LANGUAGE CXX SKIP_UNITY_BUILD_INCLUSION ON)
cufactor_add_simulated_objects(simulator ${kernel_sources})
cufactor_add_simulated_objects(simulated_runtime simulator/Fibres.cpp simulator/Runtime.cpp)

function(cufactor_add_test_program name simulated)
  add_executable(${name} support/Main.cpp)
  target_compile_definitions(${name} PRIVATE CUFACTOR_SIMULATED=${simulated})
  target_link_libraries(${name} PRIVATE core_tests test_matrices cufactor_common cufactor_core ${ARGN})
  cufactor_set_warnings(${name})
  gtest_discover_tests(${name} TEST_PREFIX ${name}. DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES PROPERTIES TIMEOUT 300)
endfunction()

include(GoogleTest)
cufactor_add_test_program(simulated true drop_in_tests gpu_tests cufactor_executor simulator simulated_runtime)
if(CUFACTOR_HAS_CUDA)
  cufactor_add_test_program(native false drop_in_tests gpu_tests cufactor_executor cufactor_device cufactor_runtime)
  target_sources(native PRIVATE cuda/LongRunTest.cu cuda/NeighboursTest.cu)
  target_compile_definitions(native PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:EIGEN_NO_CUDA>)
else()
  cufactor_add_test_program(native false drop_in_tests cufactor_device cufactor_runtime)
  # For sanitizers/run.sh: less to compile.
  add_executable(host-only EXCLUDE_FROM_ALL support/Main.cpp)
  target_compile_definitions(host-only PRIVATE CUFACTOR_SIMULATED=false)
  target_link_libraries(host-only PRIVATE core_tests test_matrices cufactor_common cufactor_core cufactor_device cufactor_runtime)
endif()

# A program of its own, as it replaces operator new and looks into the simulator.
add_executable(faults faults/AllocationTest.cpp faults/StartTest.cpp)
target_link_libraries(faults PRIVATE
  test_matrices cufactor_common cufactor_core cufactor_executor simulator simulated_runtime GTest::gtest_main)
target_compile_options(faults PRIVATE -O1)
cufactor_set_warnings(faults)
gtest_discover_tests(faults DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 300)

add_subdirectory(dense)

if(NOT TARGET cufactor-solve)
  return()
endif()
add_test(NAME examples.swap COMMAND example-swap)
add_test(NAME examples.command COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/examples/command.sh $<TARGET_FILE:cufactor-solve>)
if(CUFACTOR_HAS_CUDA)
  add_test(NAME examples.time_loop
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/examples/on_gpu.sh $<TARGET_FILE:native> $<TARGET_FILE:example-time-loop>)
  set_tests_properties(examples.time_loop PROPERTIES SKIP_RETURN_CODE 77)
endif()
if(TARGET example-ranks)
  add_test(NAME examples.ranks COMMAND ${MPIEXEC_EXECUTABLE} -n 2 --oversubscribe $<TARGET_FILE:example-ranks>)
  set_tests_properties(examples.ranks PROPERTIES
    ENVIRONMENT "CUFACTOR_BACKEND=host;OMPI_ALLOW_RUN_AS_ROOT=1;OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1" TIMEOUT 120)
endif()
add_test(NAME examples.modes COMMAND example-modes)

set(package_cases cpack fetch)
if(CUFACTOR_HAS_CUDA)
  list(APPEND package_cases cuda_flags cuda_program)
endif()
foreach(case IN LISTS package_cases)
  add_test(NAME package.${case} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/package/run.sh ${case} ${PROJECT_BINARY_DIR}
    ${CMAKE_CUDA_COMPILER} ${CMAKE_CUDA_HOST_COMPILER})
endforeach()

# The code in the manual must compile, as C++17. On Thrust's host system that takes a fraction of nvcc's time.
if(CUFACTOR_HAS_CUDA)
  file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/docs/*.md)
  add_custom_command(OUTPUT Docs.cpp DEPENDS docs/extract.py ${pages}
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/docs/extract.py Docs.cpp ${pages})
  add_library(docs_code OBJECT Docs.cpp)
  target_include_directories(docs_code PRIVATE .)
  target_link_libraries(docs_code PRIVATE cufactor::cufactor CUDA::toolkit)
  target_compile_definitions(docs_code PRIVATE THRUST_DEVICE_SYSTEM=THRUST_DEVICE_SYSTEM_CPP)
  target_compile_options(docs_code PRIVATE -O0 -w)
  set_target_properties(docs_code PROPERTIES CXX_STANDARD 17)
endif()

# Another project's code, with our solver as its template argument.
set(CMAKE_POLICY_DEFAULT_CMP0167 NEW)  # CGAL should take Boost's own package
set(CGAL_DO_NOT_WARN_ABOUT_CMAKE_BUILD_TYPE ON)
find_package(CGAL REQUIRED)
add_executable(client-cgal clients/Geodesics.cpp)
target_link_libraries(client-cgal PRIVATE cufactor::sparse CGAL::CGAL)
target_compile_options(client-cgal PRIVATE -O0
  $<$<CXX_COMPILER_ID:GNU>:-Wno-template-body>)  # CGAL 5.5 has faults in templates that it never instantiates
cufactor_set_warnings(client-cgal)
add_test(NAME clients.cgal COMMAND client-cgal)
