"""Builds and runs PETSc's example programs."""

import hashlib
import json
import os
import shlex
import shutil
import subprocess
import tempfile
import threading
import time
from dataclasses import asdict, dataclass
from pathlib import Path

from cases import Case, Configuration

TIMED_OUT = 124  # the status of timeout(1)

# A process starts in a third of the time when Open MPI does not look for networks and cards.
ENVIRONMENT = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "OMPI_MCA_hwloc_base_binding_policy": "none",
    "OMPI_MCA_mpi_yield_when_idle": "1",
    "OMPI_MCA_ess_singleton_isolated": "1",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "^openib,ofi,uct,tcp",
    "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
    "HWLOC_PLUGINS_PATH": "/nonexistent",
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "POCL_MAX_PTHREAD_COUNT": "1",
}


@dataclass
class Outcome:
    status: int
    output: str
    errors: str
    seconds: float


def flags_of(package: str) -> list[str]:
    command = ["pkg-config", "--cflags", "--libs", package]
    return shlex.split(subprocess.run(command, capture_output=True, text=True, check=False).stdout)


class Programs:
    def __init__(self, prefix: Path, sources: Path, work: Path, mpiexec: str) -> None:
        self.sources, self.work, self.mpiexec = sources, work, mpiexec
        self.petsc = Configuration(prefix)
        module = next((prefix / "lib/pkgconfig").glob("[Pp][Ee][Tt][Ss]c*.pc"))
        self.flags = [*flags_of(str(module)), f"-Wl,-rpath,{prefix}/lib", "-Wl,--as-needed"]
        for package in ("hdf5-openmpi", "fftw3", "lapack"):  # which some examples call themselves
            self.flags += flags_of(package)
        self.locks: dict[Path, threading.Lock] = {}

    def build(self, case: Case) -> Path | None:
        """None if the program does not build against an installed PETSc."""
        folder = self.work / case.source.relative_to(self.sources)
        program = folder / case.source.stem
        with self.locks.setdefault(folder, threading.Lock()):
            if not (folder / "log").exists():
                folder.mkdir(parents=True, exist_ok=True)
                compiler = {".c": "mpicc", ".cxx": "mpicxx"}.get(case.source.suffix, "mpif90")
                others = [case.source.parent / d for d in case.depends if not d.endswith(".h")]
                command = [str(Path(self.mpiexec).with_name(compiler)), "-w", "-o", str(program)]
                command += ["-ffree-line-length-none"] * (compiler == "mpif90")
                command += [*map(str, others), str(case.source), *self.flags, "-lm"]
                done = subprocess.run(command, cwd=folder, capture_output=True, check=False)
                (folder / "log").write_bytes(done.stderr)
        return program if program.exists() else None

    def run(self, case: Case, program: Path, wrapper: str, args: str, seconds: float) -> Outcome:
        launcher = f"{shlex.quote(self.mpiexec)} -n {case.ranks}" if case.ranks > 1 else ""
        root = str(self.sources.parents[3])  # where share/petsc/datafiles is
        variables = {
            "PETSC_DIR": root,
            "wPETSC_DIR": root,
            "PETSC_INDEX_SIZE": str(self.petsc.index_bits),
            "PETSC_SCALAR_SIZE": str(self.petsc.scalar_bits),
        }
        with tempfile.TemporaryDirectory() as folder:
            for name in case.files:
                path = case.source.parent / name
                if path.is_dir():
                    shutil.copytree(path, Path(folder, path.name))
                else:
                    shutil.copy(path, folder)
            Path(folder, program.name).symlink_to(program)
            start = time.monotonic()
            done = subprocess.run(
                f"timeout -k 5 {seconds:.0f} {launcher} {wrapper} ./{program.name} {args}",
                shell=True,
                cwd=folder,
                # Open MPI jobs that start together race for a shared temporary folder.
                env={**ENVIRONMENT, **os.environ, **variables, "TMPDIR": folder},
                stdin=subprocess.DEVNULL,
                capture_output=True,
                text=True,
                errors="replace",
                check=False,
            )
        return Outcome(done.returncode, done.stdout, done.stderr, time.monotonic() - start)

    def run_stock(self, case: Case, program: Path, seconds: float) -> Outcome:
        """Stock PETSc does not change, so its outcome is kept."""
        kept = program.with_name(hashlib.sha1(f"{case.ranks} {case.args}".encode()).hexdigest())
        if kept.exists():
            return Outcome(**json.loads(kept.read_text()))
        outcome = self.run(case, program, "", case.args, seconds)
        if outcome.status != TIMED_OUT:
            with tempfile.NamedTemporaryFile("w", dir=kept.parent, delete=False) as draft:
                json.dump(asdict(outcome), draft)
            Path(draft.name).replace(kept)
        return outcome
