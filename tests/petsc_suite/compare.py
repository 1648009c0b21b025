"""Whether two outputs say the same, with numbers equal up to rounding."""

import re

NUMBER = re.compile(r"([-+]?(?:\d+\.?\d*|\.\d+)(?:[eEdD][-+]?\d+)?)")
RELATIVE_TOLERANCE = 1e-4  # PETSc's tests print four to six digits
NOISE = 1e-9  # of the largest number so far in that place, below which residuals are rounding

# What the plugin was asked to add to a program's output.
OUR_LINES = re.compile(
    r"^petsc-opencl report\n(  .*\n)*"
    r"|^(\[\d+\]PETSC ERROR: )?(-dll_\w+|-opencl_\w+|petsc-opencl:| *OpenCL SpMV).*\n",
    re.MULTILINE,
)


def without_our_lines(output: str) -> str:
    return OUR_LINES.sub("", output)


def tidy(line: str) -> str:
    line = line.replace("factorization: opencl", "factorization: petsc")
    line = re.sub(r"0x[0-9a-f]+|opencl", "", line)  # addresses, and our types' suffix
    line = re.sub(r"< 1\.e-1\d", "0", line)  # how short monitors print noise
    return re.sub(r"([-+]) +(?=\d)", r"\1", line)


def first_difference(stock: str, ours: str) -> str:
    """Empty if there is none."""
    largest: dict[tuple[str, int], float] = {}
    stock_lines, our_lines = stock.splitlines(), ours.splitlines()
    for stock_line, our_line in zip(stock_lines, our_lines):
        expected, found = NUMBER.split(tidy(stock_line)), NUMBER.split(tidy(our_line))
        words = ["".join(text.split()) for text in expected[::2]]
        agrees = words == ["".join(text.split()) for text in found[::2]]
        for place, texts in enumerate(zip(expected[1::2], found[1::2]) if agrees else ()):
            a, b = (float(re.sub("[dD]", "e", text)) for text in texts)
            key = ("".join(words), place)
            largest[key] = max(largest.get(key, 1.0), abs(a))
            agrees &= a == b or abs(a - b) <= RELATIVE_TOLERANCE * abs(a) + NOISE * largest[key]
        if not agrees:
            return f"{stock_line.strip()!r} became {our_line.strip()!r}"
    if len(stock_lines) != len(our_lines):
        return f"{len(stock_lines)} lines became {len(our_lines)}"
    return ""
