"""Writes a small file of each kind that the reader takes into the folder that is named."""

import gzip
import io
import struct
import sys
import tarfile
from pathlib import Path

MAT_CLASS, VEC_CLASS, DENSE = 1211216, 1211214, -1

TEXTS = {
    "general": "matrix coordinate real general\n% note\n2 3 3\n1 1 4.5\n2 3 -1e-3\n1 2 1D+300\n",
    "symmetric": "matrix coordinate integer symmetric\r\n3 3 3\r\n1 1 4\r\n2 1 -1\r\n3 3 2\r\n",
    "pattern": "matrix coordinate pattern general\n2 2 2\n1 1\n2 2\n",
    "hermitian": "matrix coordinate complex hermitian\n2 2 2\n1 1 1 0\n2 1 .5 -2\n",
    "skew": "matrix array double skew-symmetric\n3 3\n1\n2\n3\n",
    "array": "matrix array real general\n2 1\n1.25\n0.12345678901234567890123\n",
    "vector": "vector coordinate real general\n3 1\n2 7\n",
    "amgx": "matrix coordinate real general\n%%AMGX 2 2 diagonal sorted rhs solution base0\n"
    "2 2 1\n0 1 5\n1 2 3 4\n2\n5\n6\n2\n7\n8\n",
    "istl": "matrix coordinate real general\n% ISTL_STRUCT blocked 2 2\n2 2 1\n1 1 1\n",
}


def matrix_market(name: str) -> bytes:
    return f"%%MatrixMarket {TEXTS[name]}".encode()


def archive(members: dict[str, bytes]) -> bytes:
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w", format=tarfile.USTAR_FORMAT) as tar:
        for name, data in members.items():
            member = tarfile.TarInfo(name)
            member.size = len(data)
            tar.addfile(member, io.BytesIO(data))
        end = packed.tell() + tarfile.BLOCKSIZE
    return packed.getvalue()[:end]


def petsc_object(index: str, indices: list[int], values: list[float]) -> bytes:
    return struct.pack(f">{len(indices)}{index}{len(values)}d", *indices, *values)


def seeds() -> dict[str, bytes]:
    files = {f"{name}.mtx": matrix_market(name) for name in TEXTS}
    matrix, right_side = matrix_market("symmetric"), matrix_market("array")
    files["folder.tar"] = archive({"A/A_b.mtx": right_side, "A/A.mtx": matrix})
    files["loose.tar"] = archive({"._B.mtx": b"hidden", "B.mtx": matrix})
    files["hypre-matrix"] = b"0 1 0 1\n0 0 4.0e+00\n1 0 -1.0e+00\n"
    files["hypre-vector"] = b"1 2\n1 4.0e+00\n2 5.0e+00\n"
    files["column.txt"] = b"# b\n1.5\n-2\n"
    for index in "iq":
        sparse = petsc_object(index, [MAT_CLASS, 2, 2, 3, 2, 1, 0, 1, 1], [4, -1, 3])
        files[f"sparse-{index}.bin"] = sparse + petsc_object(index, [VEC_CLASS, 2], [1, 2])
        files[f"dense-{index}.bin"] = petsc_object(index, [MAT_CLASS, 2, 1, DENSE], [1, 2])
    return files


def main() -> None:
    folder = Path(sys.argv[1])
    folder.mkdir(parents=True, exist_ok=True)
    for name, data in seeds().items():
        (folder / name).write_bytes(data)
        (folder / f"{name}.gz").write_bytes(gzip.compress(data, mtime=0))


if __name__ == "__main__":
    main()
