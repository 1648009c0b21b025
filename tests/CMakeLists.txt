enable_language(CXX)
set(CMAKE_CXX_STANDARD 17)
# The tests' own speed does not matter, and the time to compile them does.
set(CMAKE_CXX_FLAGS_RELEASE "-O0")
find_package(GTest REQUIRED)

set(PETSCOPENCL_MATRICES "$ENV{PETSCOPENCL_MATRICES}"
    CACHE PATH "A folder of SuiteSparse matrices with an INDEX.tsv; tests that need it skip without")
string(REGEX MATCH "^[0-9]+\\.[0-9]+" petsc_version "${PETSC_VERSION}")
find_path(PETSC_EXAMPLES ksp/ksp/tutorials/ex2.c NO_DEFAULT_PATH
          PATHS "${PETSC_PREFIX}/share/petsc/examples/src" "${PETSC_PREFIX}/src" "${PETSC_DIR}/src"
                "/usr/share/petsc/${petsc_version}/share/petsc/examples/src"
          DOC "The sources of PETSc's tutorials")

set(test_environment
    "XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/cache"
    OMPI_ALLOW_RUN_AS_ROOT=1
    OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
    OMPI_MCA_rmaps_base_oversubscribe=1
    OMPI_MCA_hwloc_base_binding_policy=none
    OMPI_MCA_odls_base_sigkill_timeout=0
    OMPI_MCA_mpi_yield_when_idle=1
    OMPI_MCA_pml=ob1 # these four spare each start the search for a fast network
    OMPI_MCA_btl=^ofi,openib,uct,tcp
    OMPI_MCA_osc=^ucx
    OMPI_MCA_ess_singleton_isolated=1
    PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
    PRTE_MCA_hwloc_default_binding_policy=none
    # MPI and the drivers keep their memory, and PoCL's compiler allocates often. That compiler also
    # replaces the signal stack of the thread that starts it, which the sanitizer would try to unmap.
    ASAN_OPTIONS=detect_leaks=0:verify_asan_link_order=0:malloc_context_size=3:quarantine_size_mb=32:use_sigaltstack=0
    GTEST_COLOR=no
    POCL_MAX_PTHREAD_COUNT=1
    POCL_WORK_GROUP_SPECIALIZATION=0 # these two spare PoCL's compiler a third of its time
    POCL_WORK_GROUP_METHOD=loops
    OMP_NUM_THREADS=1
    OPENBLAS_NUM_THREADS=1)
# An empty setting would hide the one in CTest's own environment.
if(PETSCOPENCL_MATRICES)
  list(APPEND test_environment "PETSCOPENCL_MATRICES=${PETSCOPENCL_MATRICES}")
endif()

function(add_test_program name folder)
  file(GLOB sources CONFIGURE_DEPENDS "${folder}/*.cpp")
  add_executable(${name} ${sources})
  target_include_directories(${name} PRIVATE "${PROJECT_SOURCE_DIR}")
  target_link_libraries(${name} PRIVATE GTest::gtest ${ARGN})
  # Most of the time to compile or lint a test goes to Google Test's headers, so files share it.
  set_target_properties(${name} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  # A PETSc from conda brings a newer C++ library than the one that the linker finds first.
  target_link_options(${name} PRIVATE LINKER:--allow-shlib-undefined)
endfunction()

# The label is the part of the name before its dot.
function(add_suite name)
  string(REGEX MATCH "^[^.]+" label "${name}")
  add_test(NAME ${name} COMMAND ${ARGN})
  # Open MPI jobs that start together race for a shared temporary folder.
  set(temporary "${CMAKE_CURRENT_BINARY_DIR}/tmp/${name}")
  file(MAKE_DIRECTORY "${temporary}")
  set_tests_properties(${name} PROPERTIES LABELS ${label} TIMEOUT 600 ENVIRONMENT
                       "${test_environment};OMPI_MCA_orte_tmpdir_base=${temporary}")
  # Google Test passes if its filter matches nothing, as it would after a test was renamed.
  set_tests_properties(${name} PROPERTIES FAIL_REGULAR_EXPRESSION "Running 0 tests")
endfunction()

# A suite that may lack what all its tests need. Any other fails if all its tests are skipped.
function(add_optional_suite name)
  add_suite(${name} ${ARGN})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77) # see support/exit_status.h
endfunction()

add_test_program(kernel_tests kernels ocl_kernels)
target_compile_definitions(kernel_tests PRIVATE SOURCE_DIR="${PROJECT_SOURCE_DIR}")
foreach(call clEnqueueWriteBuffer clEnqueueReadBuffer clEnqueueFillBuffer clEnqueueCopyBuffer
             clEnqueueUnmapMemObject clReleaseMemObject ocl_buffer_release ocl_pinned_create
             ocl_kernel_build)
  target_link_options(kernel_tests PRIVATE LINKER:--wrap=${call}) # for simulation.cpp
endforeach()
foreach(call clGetKernelWorkGroupInfo clEnqueueNDRangeKernel)
  target_link_options(kernel_tests PRIVATE LINKER:--wrap=${call}) # for group_limit.cpp
endforeach()
set(kernel_tests $<TARGET_FILE:kernel_tests> --gtest_filter=-Simulation.*:Background.*:GroupLimit.*)
add_dependencies(kernel_tests petsc-opencl-builder)
# These use PoCL as its users do.
set(plain_pocl "${CMAKE_COMMAND}" -E env --unset=POCL_MAX_PTHREAD_COUNT
               --unset=POCL_WORK_GROUP_SPECIALIZATION --unset=POCL_WORK_GROUP_METHOD)
foreach(variant double,gpu double,cpu double,gpu,portable double,gpu,limited single,gpu
                complex-double,gpu complex-single,gpu complex-single,cpu)
  string(REPLACE "," ";" arguments "${variant}")
  string(REPLACE "," "-" name "${variant}")
  add_suite(kernels.${name} ${plain_pocl} ${kernel_tests} ${arguments})
endforeach()
add_suite(kernels.background kernel_tests double cpu --gtest_filter=Background.*)
add_suite(kernels.group-limit kernel_tests double gpu --gtest_filter=GroupLimit.*)
add_suite(kernels.one-thread kernel_tests double gpu --gtest_filter=WaitingSolve.*)

include(oclgrind.cmake)

# Adds the suite, and its twin NAME-gpu-shape. On a CPU the first takes short sums in stock's order,
# which no GPU does, and never reaches the kernels that only a GPU uses.
function(add_suite_in_both_shapes name)
  cmake_parse_arguments(PARSE_ARGV 1 suite OPTIONAL "" "")
  set(add add_suite)
  if(suite_OPTIONAL)
    set(add add_optional_suite)
  endif()
  cmake_language(CALL ${add} ${name} ${suite_UNPARSED_ARGUMENTS})
  cmake_language(CALL ${add} ${name}-gpu-shape ${suite_UNPARSED_ARGUMENTS} -opencl_shape gpu)
  set_property(TEST ${name}-gpu-shape APPEND PROPERTY LABELS gpu-shape extended)
endfunction()

add_test_program(plugin_tests plugin ocl_tool)
target_compile_definitions(plugin_tests PRIVATE SOURCE_DIR="${PROJECT_SOURCE_DIR}")
if(HAVE_SLEPC)
  target_link_libraries(plugin_tests PRIVATE PkgConfig::SLEPC)
endif()
set(on_ranks "${MPIEXEC_EXECUTABLE}" ${MPIEXEC_NUMPROC_FLAG})
set(checked_tests $<TARGET_FILE:plugin_tests> -opencl_check)
foreach(ranks 1 3)
  set(run ${on_ranks} ${ranks} ${checked_tests})
  add_suite_in_both_shapes(
    plugin.ranks-${ranks} ${run}
    --gtest_filter=-PublicMatrices.*:RandomPrograms.*:Endurance.*:FullCard.*:SteadySolves.*:*/Mutators.*:Gather.*:ExpectedPrograms.*:EarlyStart.*)
  # Their kernels are used once, and the ranks each compile them.
  add_suite_in_both_shapes(plugin.random-programs-${ranks} ${run} --gtest_filter=RandomPrograms.*
                           -opencl_cache_dir none -programs $<IF:$<EQUAL:${ranks},1>,12,4>)
  add_suite_in_both_shapes(plugin.public-matrices-ranks-${ranks} OPTIONAL ${run}
                           --gtest_filter=PublicMatrices.*-*InEachForm*)
  add_optional_suite(plugin.public-forms-ranks-${ranks} ${run}
                     --gtest_filter=PublicMatrices.InEachForm*)
endforeach()
foreach(ranks 1 2)
  add_suite_in_both_shapes(plugin.mutators-${ranks} ${on_ranks} ${ranks} ${checked_tests}
                           --gtest_filter=*/Mutators.*)
endforeach()
add_suite_in_both_shapes(plugin.gather-3 ${on_ranks} 3 ${checked_tests} --gtest_filter=Gather.*)
# Two of PoCL's devices make two groups, whose ranks alternate.
add_suite(plugin.gather-two-groups "${CMAKE_COMMAND}" -E env "POCL_DEVICES=basic basic" ${on_ranks} 4
          ${checked_tests} --gtest_filter=Gather.*)
add_suite(plugin.gather-by-messages "${CMAKE_COMMAND}" -E env "POCL_DEVICES=basic basic"
          OPENCL_FAULT=no-shared-memory ${on_ranks} 4 env LD_PRELOAD=$<TARGET_FILE:faulty_opencl>
          ${checked_tests} --gtest_filter=Gather.*:GroupTransfers.*)
foreach(ranks 2 4)
  add_suite_in_both_shapes(plugin.assembly-ranks-${ranks} ${on_ranks} ${ranks} ${checked_tests}
                           --gtest_filter=*Coo.*:Transposes.*:Products.*:Amg.GivesTheSameBits*)
endforeach()
set(expected_programs $<TARGET_FILE:plugin_tests> -opencl_shape gpu)
add_suite(plugin.expected-programs-gpu-shape ${expected_programs} --gtest_filter=ExpectedPrograms.*)
add_custom_target(expected-programs
                  "${CMAKE_COMMAND}" -E env ${test_environment} WRITE_EXPECTED_PROGRAMS=1
                  ${expected_programs} --gtest_filter=ExpectedPrograms.AreThose*
                  DEPENDS plugin_tests VERBATIM)
add_suite(plugin.early-start plugin_tests -opencl_device 0 --gtest_filter=EarlyStart.*)
add_suite_in_both_shapes(plugin.steady-solves plugin_tests --gtest_filter=SteadySolves.*)
add_suite_in_both_shapes(plugin.endurance-1 plugin_tests --gtest_filter=Endurance.*)
add_suite(plugin.endurance-2 ${on_ranks} 2 $<TARGET_FILE:plugin_tests>
          --gtest_filter=Endurance.AThousand*)
add_suite(plugin.endurance-4 ${on_ranks} 4 $<TARGET_FILE:plugin_tests>
          --gtest_filter=Endurance.Fifty*)
add_optional_suite(plugin.full-card plugin_tests --gtest_filter=FullCard.*)
set_tests_properties(plugin.full-card PROPERTIES RUN_SERIAL TRUE)
add_suite_in_both_shapes(
  plugin.empty-ranks ${on_ranks} 5 ${checked_tests}
  --gtest_filter=*Tiny*:Products.SumsMatch*:Products.TakeEmptyShapes:Dense.Multiplies*)

# The fuzzer is linked only on request, but is always compiled, so that it keeps up with the reader.
add_library(fuzz_target OBJECT fuzz/reader.c)
target_link_libraries(fuzz_target PRIVATE ocl_tool)

add_library(fault_layer OBJECT faults/layer.c faults/workload.c)
target_link_libraries(fault_layer PUBLIC ocl_plugin)
add_executable(fault_job faults/job.c)
target_link_libraries(fault_job PRIVATE fault_layer)
add_test_program(fault_tests faults fault_layer)
target_sources(fault_tests PRIVATE faults/messages.c)
set_target_properties(fault_tests PROPERTIES ENABLE_EXPORTS ON)
foreach(call malloc calloc realloc free ocl_kernel_build)
  target_link_options(fault_tests PRIVATE LINKER:--wrap=${call}) # for host_memory.cpp
endforeach()
add_suite_in_both_shapes(faults.one-rank fault_tests -opencl_portable --gtest_filter=OnOneRank.*)
add_suite_in_both_shapes(faults.any-rank OPTIONAL ${on_ranks} 2 $<TARGET_FILE:fault_tests>
                         --gtest_filter=OnAnyRank.* -one_in 7)
add_suite(faults.gathered ${on_ranks} 2 $<TARGET_FILE:fault_tests> -opencl_portable -opencl_takeover
          -opencl_min_size 0 -opencl_device 0 -one_in 3 --gtest_filter=Gathered*)

# Whole programs, run as a user would run them.
add_library(faulty_opencl MODULE support/faulty_opencl.c)
target_include_directories(faulty_opencl PRIVATE "${PROJECT_SOURCE_DIR}" ${OpenCL_INCLUDE_DIRS})
target_link_libraries(faulty_opencl PRIVATE ${CMAKE_DL_LIBS})
add_library(driver_observer MODULE drivers/observer.c) # for drivers/run
target_include_directories(driver_observer PRIVATE "${PROJECT_SOURCE_DIR}" ${OpenCL_INCLUDE_DIRS})
target_link_libraries(driver_observer PRIVATE ${CMAKE_DL_LIBS})
add_library(user_plugin MODULE support/user_plugin.c)
add_dependencies(plugin_tests faulty_opencl)
set_target_properties(faulty_opencl driver_observer user_plugin PROPERTIES C_VISIBILITY_PRESET default)
# The system's Python is the one that has the system's packages.
find_program(PYTHON python3 HINTS "${PETSC_PREFIX}/bin" /usr/bin)
list(GET PETSC_LINK_LIBRARIES 0 petsc_library)

add_test_program(program_tests programs)
add_dependencies(program_tests petsc-opencl petscopencl poisson cells linked sort_keys dense_lu elements
                 faulty_opencl user_plugin fault_job)
foreach(client laplace eigenvalue)
  if(TARGET ${client})
    add_dependencies(program_tests ${client})
  endif()
endforeach()
target_compile_definitions(
  program_tests
  PRIVATE BIN_DIR="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}"
          CLIENTS_DIR="${PROJECT_SOURCE_DIR}/examples/clients"
          CMAKE_COMMAND="${CMAKE_COMMAND}"
          CPACK_COMMAND="${CMAKE_CPACK_COMMAND}"
          C_COMPILER="${CMAKE_C_COMPILER}"
          SOURCE_DIR="${PROJECT_SOURCE_DIR}"
          PETSC_SETTINGS="PETSC_DIR='${PETSC_DIR}' PETSC_ARCH='${PETSC_ARCH}'"
          FAULTY_OPENCL="$<TARGET_FILE:faulty_opencl>"
          USER_PLUGIN="$<TARGET_FILE:user_plugin>"
          MPIEXEC="${MPIEXEC_EXECUTABLE}"
          PETSC_LIBRARY="${petsc_library}"
          PETSC_PREFIX="${PETSC_PREFIX}"
          PYTHON="${PYTHON}")
if(PETSC_EXAMPLES)
  foreach(tutorial ex2 ex45)
    add_executable(ksp_${tutorial} "${PETSC_EXAMPLES}/ksp/ksp/tutorials/${tutorial}.c")
    target_link_libraries(ksp_${tutorial} PRIVATE PETSc::PETSc m)
    target_compile_options(ksp_${tutorial} PRIVATE -w)
    add_dependencies(program_tests ksp_${tutorial})
  endforeach()
endif()
add_suite(programs.command program_tests --gtest_filter=Command.*)
add_suite(programs.check program_tests --gtest_filter=Check.*-*Advises)
add_suite(programs.check-advice program_tests --gtest_filter=Check.*Advises)
add_suite(programs.gather program_tests --gtest_filter=Gathering.*)
add_suite(programs.options program_tests --gtest_filter=Options.*:Report.*)
add_suite(faults.jobs program_tests --gtest_filter=Job.*)
add_suite(programs.solve program_tests --gtest_filter=Solve.*)
add_suite(programs.manual program_tests --gtest_filter=Manual.*)
add_suite(programs.loading program_tests --gtest_filter=Loading.*:Run.*:Examples.*)
add_suite(programs.install program_tests --gtest_filter=Install.*)
add_optional_suite(programs.install-from-git program_tests --gtest_filter=InstallFromGit.*)
add_optional_suite(programs.module program_tests --gtest_filter=Module.*)
add_optional_suite(programs.packages program_tests --gtest_filter=Packages.*)
add_optional_suite(programs.binding program_tests --gtest_filter=Binding.*)
add_optional_suite(programs.confined-ranks program_tests --gtest_filter=ConfinedRanks.*)
add_optional_suite(programs.network program_tests --gtest_filter=Network.*)
add_suite(programs.shared-cache program_tests --gtest_filter=SharedCache.*)
add_optional_suite(programs.other-petsc program_tests --gtest_filter=OtherPetsc.*)
foreach(client Fortran Slepc Petsc4py Fenicsx)
  string(TOLOWER ${client} name)
  add_optional_suite(clients.${name} program_tests --gtest_filter=Clients.${client})
endforeach()
add_optional_suite(programs.tutorials program_tests --gtest_filter=Tutorials.*)
add_optional_suite(programs.public-matrices program_tests --gtest_filter=PublicMatrices.*)

# `share/setup test` leaves these out to stay quick, and CI runs them.
set_property(TEST kernels.double-cpu kernels.single-gpu kernels.complex-double-gpu
                  kernels.complex-single-gpu plugin.random-programs-3 plugin.steady-solves
                  plugin.public-matrices-ranks-1 plugin.public-matrices-ranks-3 plugin.endurance-1
                  plugin.gather-two-groups plugin.gather-by-messages faults.gathered
                  plugin.expected-programs-gpu-shape
                  plugin.empty-ranks programs.check programs.check-advice programs.binding
                  programs.shared-cache programs.install-from-git programs.packages
                  programs.tutorials programs.public-matrices
             APPEND PROPERTY LABELS extended)

# Neither runs these, which repeat other suites or trials, with other settings or numbers of ranks.
set_property(TEST kernels.double-gpu-portable kernels.double-gpu-limited kernels.complex-single-cpu
                  kernels.group-limit oclgrind.groups-of-64
                  plugin.public-matrices-ranks-3-gpu-shape plugin.assembly-ranks-4
                  plugin.assembly-ranks-4-gpu-shape plugin.endurance-2 plugin.endurance-4
             APPEND PROPERTY LABELS thorough)

# Most of a cold run is PoCL's compiler. So one process fills the cache before many would race to.
get_property(suites DIRECTORY PROPERTY TESTS)
list(FILTER suites EXCLUDE REGEX "^(kernels\\..*gpu|oclgrind|plugin\\.ranks-1$)")
set_property(TEST ${suites} APPEND PROPERTY DEPENDS plugin.ranks-1)
set(gpu_shaped ${suites})
list(FILTER gpu_shaped INCLUDE REGEX "-gpu-shape$")
list(REMOVE_ITEM gpu_shaped plugin.ranks-1-gpu-shape)
set_property(TEST ${gpu_shaped} APPEND PROPERTY DEPENDS plugin.ranks-1-gpu-shape)
set_property(TEST kernels.one-thread APPEND PROPERTY DEPENDS kernels.double-gpu)
set_tests_properties(plugin.ranks-1 kernels.double-gpu plugin.ranks-3 programs.check
                     plugin.ranks-1-gpu-shape plugin.ranks-3-gpu-shape PROPERTIES COST 100)

# PETSc's own tests and tutorials. They take minutes, so they are targets and not part of CTest.
if(PYTHON AND EXISTS "${PETSC_EXAMPLES}/../config/testparse.py")
  set(run_suite
      "${CMAKE_COMMAND}" -E env ${test_environment} "${PYTHON}"
      "${CMAKE_CURRENT_SOURCE_DIR}/petsc_suite/run.py" --tool $<TARGET_FILE:petsc-opencl>
      --petsc "${PETSC_PREFIX}" --sources "${PETSC_EXAMPLES}" --mpiexec "${MPIEXEC_EXECUTABLE}"
      --work "${PROJECT_BINARY_DIR}/petsc-suite")
  add_custom_target(petsc-suite ${run_suite} DEPENDS petsc-opencl petscopencl USES_TERMINAL)
  add_custom_target(petsc-suite-sample
                    COMMAND ${run_suite} --one-in 100
                    COMMAND ${run_suite} --one-in 100 --shape gpu --gather false
                    DEPENDS petsc-opencl petscopencl USES_TERMINAL)
endif()
