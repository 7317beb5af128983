# Unpatched Jolt, built by its own recipe for shipping, which has AVX2 and link-time optimisation.
cmake_minimum_required(VERSION 3.20)
project(on-jolt CXX)

set(CMAKE_BUILD_TYPE Distribution CACHE STRING "" FORCE)
foreach(option GENERATE_DEBUG_SYMBOLS ENABLE_ALL_WARNINGS JPH_USE_DX12 JPH_USE_VK JPH_USE_MTL JPH_USE_CPU_COMPUTE)
    set(${option} OFF CACHE BOOL "")
endforeach()
add_subdirectory(${JOLT_SOURCE_DIR}/Build jolt)

find_package(Threads REQUIRED)
add_executable(on-jolt main.cpp)
target_link_libraries(on-jolt Jolt Threads::Threads)
target_compile_options(on-jolt PRIVATE -O3 -fno-rtti -fno-exceptions)
set_property(TARGET on-jolt PROPERTY INTERPROCEDURAL_OPTIMIZATION ON)
