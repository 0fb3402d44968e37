# A user's project. WAY says how it gets cufactor.
cmake_minimum_required(VERSION 3.22)
project(consumer LANGUAGES CXX)

if(WAY STREQUAL "find_package")
  find_package(cufactor REQUIRED)
elseif(WAY STREQUAL "add_subdirectory")
  add_subdirectory(${SOURCE} cufactor)
else()
  include(FetchContent)
  FetchContent_Declare(cufactor SOURCE_DIR ${SOURCE})
  FetchContent_MakeAvailable(cufactor)
endif()

add_executable(swap ${SOURCE}/examples/swap.cpp)
target_link_libraries(swap PRIVATE cufactor::${TARGET})
