#!/usr/bin/env bash
# Runs a PETSc program on a node's cores and its GPUs. The ranks that share a GPU solve through one of
# them. Options to sbatch replace those below:
#
#   sbatch --nodes=2 --ntasks-per-node=64 --gpus-per-node=4 job.slurm ./app -ksp_type cg
#
#SBATCH --job-name=petsc-opencl
#SBATCH --nodes=1
#SBATCH --ntasks-per-node=16
#SBATCH --gpus-per-node=1
#SBATCH --time=00:30:00
set -euo pipefail

if (($# == 0)); then
  echo "usage: sbatch [SBATCH_OPTION...] job.slurm PROGRAM [ARGUMENT...]" >&2
  exit 1
fi

# The job inherits the environment of sbatch, with any modules that were loaded there.
if ! command -v petsc-opencl >/dev/null; then
  echo "petsc-opencl is not on the PATH. Run 'module load petsc-opencl' before sbatch." >&2
  exit 1
fi

# This puts each rank's GPU in the log. It also ends the job at once if a rank has none, where the
# program would spend the allocation on the CPUs.
srun petsc-opencl devices -opencl_device gpu

# Not an argument, which the program's own parser might refuse.
export PETSC_OPTIONS="-opencl_view ${PETSC_OPTIONS:-}"
srun petsc-opencl run "$@"
