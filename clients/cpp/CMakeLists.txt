cmake_minimum_required(VERSION 3.16)
project(glitchwatch VERSION 0.1.0 LANGUAGES CXX)

option(GLITCHWATCH_CURL "Use libcurl where Options::transport is not set" ON)

find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)

add_library(glitchwatch INTERFACE)
add_library(glitchwatch::glitchwatch ALIAS glitchwatch)
target_compile_features(glitchwatch INTERFACE cxx_std_17)
target_include_directories(glitchwatch INTERFACE "${CMAKE_CURRENT_SOURCE_DIR}/include")
target_link_libraries(glitchwatch INTERFACE Threads::Threads ZLIB::ZLIB)

if(GLITCHWATCH_CURL)
  find_package(CURL REQUIRED)
  target_link_libraries(glitchwatch INTERFACE CURL::libcurl)
else()
  target_compile_definitions(glitchwatch INTERFACE GLITCHWATCH_NO_CURL)
endif()
