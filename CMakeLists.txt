cmake_minimum_required(VERSION 3.25)
project(gcnpipe VERSION 0.2.0 LANGUAGES C
  DESCRIPTION "A programmable, checked compiler back end for AMD GPUs")

option(GCNPIPE_TESTS "Build the tests, if cmocka is installed" ${PROJECT_IS_TOP_LEVEL})
set(GCNPIPE_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
  set(CMAKE_C_FLAGS_RELEASE "-O2" CACHE STRING "" FORCE)
  set(CMAKE_CXX_FLAGS_RELEASE "-O1" CACHE STRING "" FORCE)
endif()

include(cmake/Build.cmake)

add_subdirectory(framework)
add_subdirectory(passes)
add_subdirectory(dsl)
add_subdirectory(tools)
add_subdirectory(packaging)

if(GCNPIPE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
