"""Small valid inputs for each target of tests/fuzz/targets.cpp."""

import io
import json
import struct
import tempfile
import zipfile
import zlib
from pathlib import Path

import meshio
import numpy as np
import openpyxl
from scipy.io import savemat

ROOT = Path(__file__).parents[2]
STORED = ROOT / "tests" / "stored"
ROWS = [(i / 10, i / 20, round(i * (14 - i) / 7, 3)) for i in range(12)]
# [frame, sample, line]
RF = (100 * np.cos(1.2 * np.arange(16))[None, :, None] + np.arange(16).reshape(2, 1, 8)).astype("<i2")
CUBE = np.array([[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0], [0, 0, 1], [1, 0, 1], [1, 1, 1], [0, 1, 1]], float)


def encoded(content):
    return content.encode() if isinstance(content, str) else content


def bundle(main, others):
    return encoded(main) + b"".join(f"<FILE>{name}\n".encode() + encoded(data) for name, data in others.items())


def saved(save, *arguments, **keywords):
    file = io.BytesIO()
    save(file, *arguments, **keywords)
    return file.getvalue()


def members(arrays):
    return {f"{name}.npy": saved(np.save, value) for name, value in arrays.items()}


def lines(pattern):
    return "".join(pattern.format(*row) + "\n" for row in ROWS)


def table():
    body = lines("{},{},{}")
    yield "Time (s),Displacement (mm),Force (N)\n" + body
    yield "Width,2.5,mm\nThickness: 1.2 mm\nSpecimen label,a1\n\nTime,Extension,Load\n(s),(mm),(kN)\n" + body[:-1]
    yield ("sep=;\nZeit [s];Weg [µm];Kraft [N]\n" + lines("{};{};{}").replace(".", ",")).encode("utf-16")
    yield ('"Épaisseur";1,5;"mm"\r"Temps";"Allongement";"Force"\r"s";"%";"N"\r' + lines('"{}";"{}";"{}"')).encode(
        "cp1252"
    )
    yield (
        "a\t\tb\nStrain (%)\tStress (MPa)\tStrain (%)\tStress (MPa)\n" + lines("{1}\t{2}\t{0}\t{2}") + "Mean\t1\t1\t1\n"
    )
    yield "".join(f"Test {i}\nGauge length: 20 mm\nTime(s) Travel(in) Load(lbf)\n" + lines("{} {} {}") for i in (1, 2))
    yield "Specimen|Stretch|True stress [kPa]\n" + lines("a|1{1}|{2}") + lines("b|1{1}|{2}e3")
    yield "Time,Travel,,Reading,\n" + lines("{},{},mm,{},N")


def sheet():
    yield "specimen,donor,group,direction,width (mm),thickness 1 (um),thickness 2 (um),exclude\na,1,x,long,2,900,950,\n"
    yield 'Study\n\nID;file;area [mm²];gauge length (cm);note\na;"day 1\\a.csv";2,5;2;"x\ny"\nb;b;3 mm²;n/a;\n'
    yield "specimen\tyield_strain\tdonor\tlow\thigh\na\t0.2\t1\t0.1\t30%\nb\t\t2\t\t\n"


def xlsx():
    for rows in (
        [("Width", 2.5, "mm"), (), ("Time (s)", "Strain", "Force (N)"), *ROWS[:5]],
        [("specimen", "donor", "width (mm)"), ("a", "x", 2), ("b", None, 2.5), ("c", True, 3)],
    ):
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
        for cell in book.active["B"][3:]:
            cell.number_format = "0.0%"
        book.active.merge_cells("D2:D3")
        archive = zipfile.ZipFile(io.BytesIO(saved(book.save)))
        names = [name for name in archive.namelist() if name.startswith("xl/") and "theme" not in name]
        yield bundle("", {name: archive.read(name) for name in names})


def picks():
    yield (STORED / "results" / "picks.csv").read_bytes()
    yield (STORED / "picks.json").read_bytes()


def dic():
    yield '"x","y","u","v","sigma"\n' + lines("{0},{1},{2},0.5,0.01")
    yield "X [mm];Y [mm];Z [mm];U;V;W;sigma\n" + lines("{0};{2};0;{1};0;0;0.01").replace(".", ",")
    yield "***\nSUBSET_ID,COORDINATE_X,COORDINATE_Y,DISPLACEMENT_X,DISPLACEMENT_Y,SIGMA,STATUS_FLAG\n" + lines(
        "1,{0},{1},{2},0,0.01,4"
    )


def npy():
    for array in (RF, np.asfortranarray(RF, ">f2"), RF[0] * np.complex64(1j), np.float64(3), np.ones((2, 0), bool)):
        yield saved(np.save, array)
    yield saved(np.savez, x=np.arange(3))
    yield saved(np.savez_compressed, rf=RF, force=[0.0, 1.0])


def variables():
    iq = RF.astype("f2")
    yield bundle("", members({"rf": RF, "force": [0.0, 1.0], "time": [0.0, 0.1]}))
    yield bundle("", members({"data{1}": RF[0], "data{2}": RF[1]}))
    yield bundle("", members({"I": iq, "Q": iq}))
    pixels = np.asfortranarray(iq.transpose(1, 2, 0)[:, :, None, None])
    workspace = {"Trans.frequency": 7.5, "Trans.type": 0.0, "PData.PDelta": [1.0, 0, 0.5], "PData.Origin": [0.0, 0, 5]}
    yield bundle("", members(workspace | {"PData.Size": [16.0, 8, 1], "IData{1}": pixels, "QData{1}": pixels}))
    scan = {"b.scan.x_axis": 2e-4 * np.arange(8), "b.scan.z_axis": 2e-5 * np.arange(16), "b.modulation_frequency": 7e6}
    pixels = iq.reshape(2, 1, 1, -1)
    yield bundle("", members(scan | {"b.data.real": pixels, "b.data.imag": pixels}))


def mat():
    yield saved(savemat, {"a": RF[0], "b": 1j}, format="4")
    for packed in (False, True):
        yield saved(savemat, {"scan": {"rf": RF.transpose(1, 2, 0), "name": "x"}}, do_compression=packed)
    names = ["plot_u_ref_formatted", "plot_v_ref_formatted", "roi_ref_formatted"]
    images = np.array([(np.eye(2), np.eye(2), {"mask": np.eye(2) > 0})] * 2, [(name, "O") for name in names])
    settings = {"spacing": 1.0, "pixtounits": 0.1}
    yield saved(savemat, {"data_dic_save": {"dispinfo": settings, "displacements": images}})


def meshes(suffix, write, variants, mixed=True):
    flat = [("triangle", [[0, 1, 2]]), ("quad", [[0, 1, 2, 3]]), ("line", [[0, 1]])][: 3 if mixed else 1]
    for points, cells in (
        (CUBE[:4], flat),
        (CUBE, [("hexahedron", [list(range(8))])]),
        (CUBE, [("tetra", [[0, 1, 3, 4], [1, 2, 3, 6]])]),
    ):
        for options in variants:
            with tempfile.TemporaryDirectory() as folder:
                write(Path(folder) / f"f{suffix}", meshio.Mesh(points, cells), **options)
                yield (Path(folder) / f"f{suffix}").read_bytes().replace(b".0000000000000000e+00", b"")


def gmsh():
    for version in ("2.2", "4.1"):
        variants = [{"fmt_version": version, "binary": binary} for binary in (False, True)]
        yield from meshes(".msh", meshio.gmsh.write, variants, mixed=version == "2.2")


def abaqus():
    yield from meshes(".inp", meshio.abaqus.write, [{}])
    yield (
        "*Part, name=a\n*Node\n1,0,0\n2,1.,0\n3,1,1D0\n4,0,1\n*Element,\n type=CPS4R\n1,1,2,\n3,4\n*End Part\n"
        "*Assembly\n*Instance, part=a\n1,0,0\n0,0,0,0,0,1,90\n*End Instance\n*End Assembly\n*Material\n*Step\n"
    )


def vtu():
    yield from meshes(".vtu", meshio.vtu.write, [{"binary": False}, {"compression": None}, {"compression": "zlib"}])
    for packer in ("", 'compressor="vtkZLibDataCompressor"'):
        arrays = {"Points": CUBE[:3], "connectivity": np.arange(3.0), "offsets": np.array(3.0), "types": np.array(5.0)}
        tags, data = [], b""
        for name, array in arrays.items():
            tags.append(f'<DataArray Name="{name}" type="Float64" format="appended" offset="{len(data)}"/>')
            raw, packed = array.tobytes(), zlib.compress(array.tobytes())
            header = [1, len(raw), len(raw), len(packed)] if packer else [len(raw)]
            data += np.array(header, "<u8").tobytes() + (packed if packer else raw)
        start = (
            f'<VTKFile header_type="UInt64" {packer}><UnstructuredGrid><Piece NumberOfPoints="3" NumberOfCells="1">'
            f"<Points>{tags[0]}</Points><Cells>{''.join(tags[1:])}</Cells></Piece></UnstructuredGrid>"
        )
        yield start.encode() + b'<AppendedData encoding="raw">_' + data + b"</AppendedData></VTKFile>"


def clarius():
    for size, firings in ((2, 1), (4, 2)):
        frame = struct.pack("<q", 10**9) + RF[0].tobytes() * (size // 2 * firings)
        text = "sampling rate: 15 MHz\ndelay samples: 30\nprobe: {pitch: 0.2 mm, radius: 0 mm}\n"
        text += "samples per line: 16\n- {shallowfreq: 5 MHz, deepfreq: 5 MHz}\n"
        text += "".join(f"- {{rx element: {line // firings}, angle: 0 °}}\n" for line in range(8 * firings))
        yield bundle(struct.pack("<5i", 0, 1, 8 * firings, 16, size) + frame, {"f.yml": text})


def metaimage():
    def header(size, *more, data="LOCAL"):
        keys = ["NDims = 3", f"DimSize = {size}", "ElementType = MET_SHORT", *more, f"ElementDataFile = {data}", ""]
        return "\n".join(keys).encode()

    raw = RF.tobytes()
    yield header("8 16 2", "ElementSpacing = 0.2 0.02 1", "Offset = 0 2 0", "Seq_Frame0000_Timestamp = 1") + raw
    yield header("16 16", "CompressedData = True", "BinaryDataByteOrderMSB = True") + zlib.compress(raw)
    yield bundle(header("16 8", "ElementNumberOfChannels = 2", "HeaderSize = -1", data="f.raw"), {"f.raw": raw})
    yield header("32 8", "UltrasoundImageType = RF_IQ_LINE", "UltrasoundImageOrientation = NM") + raw
    yield header("16 16", "UltrasoundImageType = RF_I_LINE_Q_LINE") + raw


def ultrasonix():
    header = struct.pack("<19i", 16, 2, 8, 16, 16, *[0] * 8, 7, 10**7, 4 * 10**7, 25, 128, 0)
    for tag in (b"", b"1234"):
        yield header + b"".join(tag + frame.T.tobytes() for frame in RF)


def model():
    for path in (STORED / "model.json", ROOT / "models" / "yield-chung2024.json"):
        document = json.loads(path.read_text()) | {"training": {}, "files_seen": ["0"], "description": ""}
        document["importance"] = [0] * len(document["importance"])
        document["trees"] = [{"feature": [0, -1, 3, -1, -1], "value": [0.5, 0.1, 0.2, 0.9, 0]}]
        yield json.dumps(document, separators=(",", ":"))


def material():
    start = {"format": "palpate-material", "version": 1}
    fit, fibers = (json.loads((STORED / "materials" / f"{name}.json").read_text()) for name in ("fit", "fibers"))
    for entry in (fit["material"], *fit["alternatives"], fibers["material"]):
        law = {key: value for key, value in entry.items() if key not in ("fit", "formula")}
        yield json.dumps(start | {"material": law})
    levels = [
        {"lines": [[0, 1, 2], [0, 4]], "interpolated": False, "weights": [0.1, 0.2]},
        {"lines": [[0, 1]] * 3, "interpolated": True, "weights": [0.1] * 8},
    ]
    fields = {"log_stiffness": levels, "log_strain_scale": levels[:1], "tau1": levels[:1]}
    yield json.dumps(start | {"material": law, "fields": fields, "tissues": [{"name": 0, "material": law}]})


def study():
    box = '[body]\nsize = [4.0, 4.0]\nmodel = "plane-stress"\nthickness = 1.0\n'
    press = '[[acquisition]]\ndata = "a.npz"\nprobe = { width = 4.0, center = 2.0 }\n'
    axis = np.arange(4, dtype="f2") + 0.5
    grid = {"x": axis, "z": axis, "axial": -0.01 * np.tile(axis[:, None], (2, 1, 4)), "force": [1.0, 2.0]}
    more = 'relative_to = "probe"\ntime = [1, 2]\n[[region]]\ncenter = [2, 2]\nradius = 1\n'
    more += "[maps]\nstrain_levels = [-0.1]\n"
    yield bundle(box + press + more, members(grid))
    scan = "rf = { sampling_mhz = 40, line_spacing = 0.2, frame_rate_hz = 5, frames = { first = 0, step = 1 }"
    log = {"f.csv": "Time (s),Load (N)\n" + lines("{0},{2}")}
    yield bundle(box + press + scan + ' }\nforce = { file = "f.csv", offset_s = 0 }\n', members({"rf": RF}) | log)
    raw = ', raw = { samples = 16, lines = 8, type = "int16", fastest = "line" } }\n'
    yield bundle('[[acquisition]]\ndata = ["f.bin", "f.bin"]\n' + scan + raw, {"f.bin": RF.tobytes()})
    plate = '[body]\nmesh = "m.inp"\nmodel = "plane-stress"\nthickness = 1.0\n[material]\nuniform = true\n'
    plate += '[[acquisition]]\ngrips = [{ at = { x = 0 }, holds = "xy" },\n'
    plate += '  { at = { x = [3.9, 4] }, holds = "x", force = { x = [1] } }]\n'
    mesh = {"m.inp": "*Node\n1,0,0\n2,4,0\n3,4,4\n4,0,4\n*Element,type=CPS4\n1,1,2,3,4\n"}
    points = np.stack(np.meshgrid(axis, axis), -1).reshape(-1, 2)
    loads = 'data = "a.npz"\npressures = [{ at = { y = 4 }, pressure = [1] }]\n'
    yield bundle(plate + loads, mesh | members({"points": points, "displacement": 0.01 * points[None]}))
    export = "x,y,u,v\n" + "".join(f"{x},{y},{x / 99:.3f},0\n" for x, y in points)
    scale = 'data = ["d.csv"]\ndic = { pixel_size = 1.0, origin = [0, 0], axes = ["x", "y"] }\n'
    yield bundle(plate + scale, mesh | {"d.csv": export})


def scene():
    for path in sorted((ROOT / "examples").glob("*.toml")):
        yield "".join(line for line in path.read_text().splitlines(True) if not line.startswith("#"))
    text = (STORED / "scene.toml").read_text().replace("youngs_modulus = 30.0", 'file = "m.json"')
    yield bundle(text, {"m.json": list(material())[-3]})


TARGETS = [table, npy, gmsh, abaqus, vtu, clarius, metaimage, ultrasonix, model, material]
TARGETS += [study, scene, xlsx, sheet, picks, dic, variables, mat]


def write_seeds(target, folder):
    folder.mkdir(parents=True, exist_ok=True)
    paths = []
    for index, seed in enumerate(target()):
        paths.append(folder / f"seed-{index}")
        paths[-1].write_bytes(encoded(seed))
    return paths
