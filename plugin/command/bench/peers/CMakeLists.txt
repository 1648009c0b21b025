# nvcc does not take the project's warnings and sanitizers.
set_directory_properties(PROPERTIES COMPILE_OPTIONS "" LINK_OPTIONS "")

if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES)
  set(CMAKE_CUDA_ARCHITECTURES native)
endif()
enable_language(CUDA)
add_executable(cub_sort cub_sort.cu)

find_package(CUDAToolkit REQUIRED)
add_executable(cusolver_lu cusolver_lu.cu)
target_link_libraries(cusolver_lu PRIVATE CUDA::cusolver)
