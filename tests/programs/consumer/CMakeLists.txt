# A user's project, which knows only the installed package. The test puts linked.c beside it.
cmake_minimum_required(VERSION 3.20)
project(consumer LANGUAGES C)
find_package(petsc-opencl 0.1 REQUIRED)
add_executable(linked linked.c)
target_link_libraries(linked PRIVATE petsc-opencl::petscopencl)
