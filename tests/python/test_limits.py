"""Past a limit, the refusal needs little memory and little time."""

import resource
import struct
import subprocess
import zipfile
import zlib

import numpy as np
import openpyxl
import pytest
from echo_samples import RF, SPACING

MEBIBYTE = 1 << 20
MESH = '[body]\nmesh = "{}"\nmodel = "plane-stress"\n[[acquisition]]\ndata = "absent.npz"'
ECHOES = f'[[acquisition]]\ndata = "{{}}"\nrf = {{{{ {SPACING} }}}}'
GRID = '[[acquisition]]\ndata = "{}"\nrelative_to = "probe"\nprobe = {{ width = 1.0 }}'
TENSILE, MATERIAL, STUDY = "tensile {} --out out", "export {} --to febio", "reconstruct {} --out out"


def packed_zeros(start, mebibytes):
    """A zlib stream without its end, in which one packed block is repeated."""
    packer = zlib.compressobj()
    first = packer.compress(start) + packer.flush(zlib.Z_FULL_FLUSH)
    return first + (packer.compress(bytes(MEBIBYTE)) + packer.flush(zlib.Z_FULL_FLUSH)) * mebibytes


def add_bomb(path, name, stated=900 * MEBIBYTE):
    """A member of 900 MiB. It is stored as packed already, and then its entry is corrected."""
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr(name, packed_zeros(b"", 900)[2:])
        archive.getinfo(name).compress_type = zipfile.ZIP_DEFLATED
        archive.getinfo(name).file_size = stated


def workbook(path, change):
    book = openpyxl.Workbook()
    book.active.append(["Extension (mm)", "Load (N)"])
    book.save(path)
    with zipfile.ZipFile(path) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    change(parts)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)


SHEET = "xl/worksheets/sheet1.xml"


def sheet_of(rows):
    return lambda path: workbook(path, lambda parts: parts.update({SHEET: f"<w><sheetData>{rows}</sheetData></w>"}))


def workbook_bomb(path):
    workbook(path, lambda parts: parts.pop(SHEET))
    add_bomb(path, SHEET)


def grid_bomb(path, **options):
    np.savez(path, x=np.arange(4.0), z=np.arange(4.0))
    add_bomb(path, "axial.npy", **options)


def sparse_file(path):
    with path.open("wb") as file:
        file.truncate(100 << 30)


def npy_header(shape):
    text = f"{{'descr': '<f8', 'fortran_order': False, 'shape': {shape}}}".encode()
    return b"\x93NUMPY\1\0" + struct.pack("<H", len(text)) + text


def mat_bomb():
    packed = packed_zeros(struct.pack("<2I", 14, 4000 * MEBIBYTE), 100)
    return b"MATLAB 5.0".ljust(124) + b"\0\1IM" + (struct.pack("<2I", 15, len(packed)) + packed) * 5


def mat_cells(count, depth):
    """A cell array that claims `count` cells, in `depth` others."""
    headers = [
        struct.pack("<10I2H4s", 14, 40 + 48 * (depth - level), 6, 8, 1, 0, 5, 8, 1, count, 1, 1, b"a")
        for level in range(depth + 1)
    ]
    return b"MATLAB 5.0".ljust(124) + b"\0\1IM" + b"".join(headers)


def vtu(nodes, data=b""):
    return (
        f'<VTKFile compressor="vtkZLibDataCompressor"><UnstructuredGrid><Piece NumberOfPoints="{nodes}" '
        'NumberOfCells="1"><Points><DataArray type="Float64" format="appended"/></Points></Piece></UnstructuredGrid>'
        '<AppendedData encoding="raw">_'
    ).encode() + data


def vtu_bomb():
    block = zlib.compress(bytes(MEBIBYTE))
    return vtu(19_000_000, struct.pack("<503I", 500, MEBIBYTE, 0, *[len(block)] * 500) + block * 500)


def metaimage(size):
    return f"DimSize = {size}\nElementType = MET_SHORT\nElementDataFile = LOCAL\n"


# The file's name, how it is used, its content or a function that gives or writes it, and the cause.
CASES = {
    "huge.csv": (TENSILE, sparse_file, "limit of 4 GiB"),
    "endless-line.csv": (TENSILE, lambda _: "1" * 50 * MEBIBYTE, "limit of 1 MiB"),
    "wide.csv": (TENSILE, "1," * 100_000, "columns"),
    "bomb.xlsx": (TENSILE, workbook_bomb, "100 times"),
    "deep.xlsx": (TENSILE, sheet_of("<row>" * 300_000 + "</row>" * 300_000), "no rows of numbers"),
    "gaps.xlsx": (TENSILE, sheet_of('<row><c r="XFD1"><v>1</v></c></row>' * 300_000), "100 times"),
    "deep.json": (MATERIAL, "[" * 1_000_000, "100 levels"),
    "keys.json": (MATERIAL, lambda _: "{" + "".join(f'"{key}":0,' for key in range(300_000)), "keys"),
    "deep.toml": (STUDY, "a = " + "[" * 500_000, "nested"),
    "dotted.toml": (STUDY, "a." * 400_000 + "a = 1", "nested"),
    "long.toml": (STUDY, "#" * 2 * MEBIBYTE, "limit of 1 MiB"),
    "bomb.npz": (GRID, grid_bomb, "100 times"),
    "understated.npz": (GRID, lambda path: grid_bomb(path, stated=1000), "damaged"),
    "terabytes.npy": (ECHOES, npy_header((1000, 10**5, 10**5)), "limit"),
    "gigabytes.npy": (ECHOES, npy_header((1000, 2000, 500)), "truncated"),
    "bomb.mat": (ECHOES, lambda _: mat_bomb(), "16 GiB"),
    "cells.mat": (ECHOES, mat_cells(2**30, 0), "damaged"),
    "deep.mat": (ECHOES, lambda _: mat_cells(1, 100_000), "100 levels"),
    "terabytes.mha": (ECHOES, metaimage("100000 100000 1000"), "limit"),
    "gigabytes.mha": (ECHOES, "CompressedData = True\n" + metaimage("2000 500 10000"), "truncated"),
    "endless-line.mha": (ECHOES, lambda _: "a" * 50 * MEBIBYTE, "no ElementDataFile"),
    "terabytes.rf": (ECHOES, struct.pack("<19i", 16, 10**6, 1000, 2000, 16, *[0] * 14) + RF.tobytes(), "truncated"),
    "terabytes.raw": (ECHOES, struct.pack("<5i", 0, 10**6, 1000, 2000, 2) + RF.tobytes(), "truncated"),
    "nodes.msh": (MESH, f"$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$Nodes\n{2**31}\n", "more than"),
    "nodes.vtu": (MESH, vtu(2**31), "more than"),
    "bomb.vtu": (MESH, lambda _: vtu_bomb(), "100 times"),
    "deep.vtu": (MESH, "<a>" * 1_000_000 + "</a>" * 1_000_000, "no unstructured grid"),
    "instances.inp": (MESH, "*Part,name=a\n*End Part\n" + "*Instance,part=a\n*End Instance\n" * 2000, "instances"),
}


@pytest.mark.parametrize("name", CASES)
def test_the_refusal_is_quick(program, sanitized, tmp_path, name):
    use, content, cause = CASES[name]
    if callable(content):
        content = content(tmp_path / name)
    if content is not None:
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
    command = use.format(name)
    if use in (MESH, ECHOES, GRID):
        (tmp_path / "study.toml").write_text(command)
        command = STUDY.format("study.toml")

    def cap():
        if not sanitized:
            resource.setrlimit(resource.RLIMIT_DATA, (256 * MEBIBYTE,) * 2)
            resource.setrlimit(resource.RLIMIT_CPU, (5, 5))

    process = subprocess.run(
        [program, *command.split(), "--threads=1"],
        cwd=tmp_path,
        preexec_fn=cap,
        capture_output=True,
        text=True,
        check=False,
    )
    (tmp_path / name).unlink()
    assert process.returncode == 2, process.stderr
    assert cause in process.stderr
    assert name in process.stderr
