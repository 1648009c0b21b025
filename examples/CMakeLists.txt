# A plain PETSc program, which knows nothing of the plugin.
add_executable(poisson poisson.c)
target_link_libraries(poisson PRIVATE PETSc::PETSc m)

add_executable(linked linked.c)
target_link_libraries(linked PRIVATE petscopencl)
