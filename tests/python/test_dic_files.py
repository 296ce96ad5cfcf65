"""A strip of known modulus, pulled along y, as each correlation program would export it."""

import h5py
import meshio
import numpy as np
import pytest
from scipy.io import savemat

MODULUS, POISSON, WIDTH, HEIGHT, THICKNESS = 200.0, 0.3, 6.0, 10.0, 2.0
STRAINS = [0.002, 0.004]
PIXEL, ORIGIN, STRIDE = 0.05, (20, 230), 10
ROW, COLUMN = STRIDE * np.mgrid[:26, :17]
X, Y = PIXEL * (COLUMN - ORIGIN[0]), PIXEL * (ORIGIN[1] - ROW)
INSIDE = (X >= 0) & (X <= WIDTH) & (Y >= 0) & (Y <= HEIGHT)
# So many that no robust fit would survive them, and not the same in each step.
FAILED = [(COLUMN // STRIDE + step) % 3 == 0 for step in range(2)]
PIXELS = f"pixel_size = {PIXEL}, origin = {list(ORIGIN)}"


def motion(step):
    """In mm with y up; nonsense where the match failed."""
    noise = np.random.default_rng(step).normal(0, 1e-5, (2, *X.shape))
    exact = np.array([-POISSON * STRAINS[step] * (X - WIDTH / 2), STRAINS[step] * Y])
    return np.where(FAILED[step], 5 * exact + 0.01, exact + noise)


def write_tables(folder, columns, header, delimiter=","):
    for step in range(2):
        table = np.column_stack([np.broadcast_to(column, X.shape)[INSIDE] for column in columns(step, *motion(step))])
        np.savetxt(folder / f"{step}.csv", table, "%.8g", delimiter, header=header, comments="")
    return ["0.csv", "1.csv"]


def sigma(step):
    return np.where(FAILED[step], -1, 0.01)


def vic_2d(folder):
    def columns(step, u, v):
        return [COLUMN, ROW, u / PIXEL, -v / PIXEL, sigma(step)]

    return write_tables(folder, columns, '  "x",  "y",  "u",  "v",  "sigma"', ", "), PIXELS


def vic_2d_in_germany(folder):
    def columns(step, u, v):
        return [1000 * X, 1000 * Y, 1000 * u, 1000 * v, sigma(step)]

    names = write_tables(folder, columns, "x_c [µm];y_c [µm];u_c [µm];v_c [µm];sigma [pixel]", ";")
    for name in names:
        (folder / name).write_text((folder / name).read_text().replace(".", ","), "utf-16", newline="\r\n")
    return names, ""


def vic_3d(folder, slope=0.0):
    def columns(step, u, v):
        metric = [np.where(FAILED[step], 0, field) for field in [X - 3, Y - 5, slope * Y, u, v, 0]]
        return [*metric, sigma(step), COLUMN, ROW, 1, 1]

    header = '"X","Y","Z","U","V","W","sigma","x","y","u","v"'
    return write_tables(folder, columns, header), 'unit = "mm", origin = [-3, -5]'


def dice_on_its_side(folder):
    def columns(step, u, v):
        return [0, Y / PIXEL, X / PIXEL, v / PIXEL, u / PIXEL, 0.01, np.where(FAILED[step], 11, 4)]

    header = "***\n*** Coordinates given with (0,0) as upper left corner of image, x positive right\n***\n"
    header += "SUBSET_ID,COORDINATE_X,COORDINATE_Y,DISPLACEMENT_X,DISPLACEMENT_Y,SIGMA,STATUS_FLAG"
    return write_tables(folder, columns, header), f'pixel_size = {PIXEL}, origin = [0, 0], axes = ["y", "x"]'


def dice_with_spaces(folder):
    def columns(step, u, v):
        return [0, COLUMN, ROW, u / PIXEL, -v / PIXEL, sigma(step), 4]

    header = (
        "***\n*** Digital Image Correlation Engine (DICe), a version\n*** Shape functions: Translation (u,v) \n***\n"
    )
    header += "SUBSET_ID COORDINATE_X COORDINATE_Y DISPLACEMENT_X DISPLACEMENT_Y SIGMA STATUS_FLAG"
    return write_tables(folder, columns, header, " "), PIXELS


def ncorr_fields(step):
    u, v = 1000 * motion(step) * INSIDE
    return u, -v, INSIDE & ~FAILED[step]


def ncorr(folder):
    names = ["plot_u_ref_formatted", "plot_v_ref_formatted", "roi_ref_formatted"]
    images = np.array([(u, v, {"mask": mask}) for u, v, mask in map(ncorr_fields, range(2))], [(n, "O") for n in names])
    settings = {"spacing": STRIDE - 1.0, "pixtounits": 1000 * PIXEL, "units": "um"}
    savemat(folder / "a.mat", {"data_dic_save": {"dispinfo": settings, "displacements": images}}, do_compression=True)
    return ["a.mat"], f'unit = "um", origin = {list(ORIGIN)}'


def ncorr_in_hdf5(folder):
    """As File > Save Data writes it: the regions are objects, and what was cut off is zero."""
    with h5py.File(folder / "a.mat", "w", userblock_size=512) as file:

        def add(name, values, kind="double", **attributes):
            file[name] = np.transpose(values)
            file[name].attrs.update(MATLAB_class=kind, **attributes)

        add("data_dic_save/dispinfo/spacing", [[STRIDE - 1.0]])
        add("data_dic_save/dispinfo/pixtounits", [[1000 * PIXEL]])
        add("data_dic_save/dispinfo/units", np.array([list(b"um")], "u2"), "char", MATLAB_int_decode=2)
        add("data_dic_save/strains", np.zeros(2, "u8"), "struct", MATLAB_empty=1)
        add("#subsystem#/MCOS", np.zeros((1, 8), "u1"), "FileWrapper__")
        for step, (u, v, mask) in enumerate(map(ncorr_fields, range(2))):
            add(f"#refs#/plot_u_dic{step}", u / (1000 * PIXEL))
            add(f"#refs#/plot_u_ref_formatted{step}", u * mask)
            add(f"#refs#/plot_v_ref_formatted{step}", v * mask)
            handle = np.array([[0xDD000000, 2, 1, 1, step + 1, 1]], "u4").T
            add(f"#refs#/roi_ref_formatted{step}", handle, "ncorr_class_roi", MATLAB_object_decode=3)
        for name in ["plot_u_dic", "plot_u_ref_formatted", "plot_v_ref_formatted", "roi_ref_formatted"]:
            cells = np.array([[file[f"#refs#/{name}{step}"].ref] for step in range(2)], h5py.ref_dtype)
            file[f"data_dic_save/displacements/{name}"] = cells
    with (folder / "a.mat").open("r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM")
    return ["a.mat"], PIXELS


def write_study(folder, names, dic):
    nodes = np.array([(x, y, 0.0) for y in range(11) for x in range(7)])
    cells = [[n, n + 1, n + 8, n + 7] for n in range(70) if n % 7 < 6]
    meshio.write_points_cells(folder / "strip.vtu", nodes, [("quad", cells)])
    forces = [MODULUS / 1000 * strain * WIDTH * THICKNESS for strain in STRAINS]
    (folder / "study.toml").write_text(f"""
        body = {{ mesh = "strip.vtu", model = "plane-stress", thickness = {THICKNESS}, poisson = {POISSON} }}
        material = {{ behavior = "linear", uniform = true }}
        [[acquisition]]
        data = {names}
        {f"dic = {{ {dic} }}" if dic else ""}
        grips = [
          {{ at = {{ y = 0.0 }}, holds = "y" }},
          {{ at = {{ x = 3.0, y = 0.0 }}, holds = "x" }},
          {{ at = {{ y = {HEIGHT} }}, holds = "y", force = {{ y = {forces} }} }},
        ]""")
    return folder / "study.toml"


@pytest.mark.parametrize(
    "export", [vic_2d, vic_2d_in_germany, vic_3d, dice_on_its_side, dice_with_spaces, ncorr, ncorr_in_hdf5]
)
def test_each_export_gives_the_modulus(palpate, tmp_path, export):
    process = palpate("reconstruct", write_study(tmp_path, *export(tmp_path)), "--out", tmp_path / "out")
    assert np.nanmedian(np.load(tmp_path / "out/maps.npz")["youngs_modulus"]) == pytest.approx(MODULUS, rel=0.01)
    assert f"{sum((failed & INSIDE).sum() for failed in FAILED)} of the {2 * INSIDE.sum()} " in process.stderr


@pytest.mark.parametrize(
    ("export", "dic", "message"),
    [
        (vic_2d, "", "is in pixels"),
        (vic_2d, 'unit = "mm"', "is in pixels"),
        (vic_2d, "pixel_size = 0.05", "origin"),
        (vic_2d, PIXELS + ', axes = ["x", "-x"]', "twice"),
        (vic_3d, "", "no unit"),
        (lambda folder: vic_3d(folder, slope=0.3), 'unit = "mm"', "tilted"),
        (vic_2d_in_germany, 'unit = "mm"', "the study says mm"),
        (ncorr, "", "name the unit"),
        (ncorr, "origin = [0, 0]", "name the unit"),
    ],
)
def test_nothing_is_guessed(palpate, tmp_path, export, dic, message):
    study = write_study(tmp_path, export(tmp_path)[0], dic)
    assert message in palpate("reconstruct", study, "--out", tmp_path / "out", status=2).stderr


def test_deformed_positions_and_cut_files_are_refused(palpate, tmp_path):
    names = write_tables(tmp_path, lambda step, u, v: [X + u, Y + v, u, v], "X,Y,U,V")
    study = write_study(tmp_path, names, 'unit = "mm"')
    assert "reference image" in palpate("reconstruct", study, "--out", tmp_path / "out", status=2).stderr
    (tmp_path / "1.csv").write_text((tmp_path / "0.csv").read_text().rsplit(",", 1)[0])
    assert "3 cells under 4" in palpate("reconstruct", study, "--out", tmp_path / "out", status=2).stderr
