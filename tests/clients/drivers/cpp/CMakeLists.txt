cmake_minimum_required(VERSION 3.16)
project(driver LANGUAGES CXX)

add_subdirectory(../../../../clients/cpp glitchwatch)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_EXTENSIONS OFF)
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Werror)

# With the flags that engines use.
add_executable(driver driver.cpp)
target_compile_options(driver PRIVATE -O2 -ffast-math -fno-exceptions -fno-rtti)
target_link_libraries(driver PRIVATE glitchwatch::glitchwatch)

# Without libcurl, and with exceptions.
add_executable(own_transport own_transport.cpp)
target_compile_definitions(own_transport PRIVATE GLITCHWATCH_NO_CURL)
target_include_directories(own_transport PRIVATE ../../../../clients/cpp/include)
target_link_libraries(own_transport PRIVATE z pthread)
