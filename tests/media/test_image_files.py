import struct
import sys
import zlib
from pathlib import Path

import imagecodecs
import nibabel
import numpy as np
import pandas as pd
import pytest
import tifffile
from PIL import Image, ImageOps

from softmeans import cluster_image
from softmeans.io.pictures import read_picture

STRIPES = np.arange(48)[None].repeat(32, axis=0) // 16
COLORS = np.array([[30, 30, 120], [200, 60, 40], [220, 230, 90]], dtype=np.uint8)
FLAG = COLORS[STRIPES]
GRAY = (40 + 80 * STRIPES).astype(np.uint8)
# Told apart by the low byte alone.
DEEP = (np.array([30_000, 20_000, 10_000]) // 256 * 256 + 100 * STRIPES[..., None]).astype("u2")
BANDS = (STRIPES[..., None] + np.arange(5)).astype(np.float32)

WRITERS = {
    "color.png": lambda path: Image.fromarray(FLAG).save(path),
    "color.jpg": lambda path: Image.fromarray(FLAG).save(path, quality=95, subsampling=0),
    "inks.jpg": lambda path: Image.fromarray(FLAG).convert("CMYK").save(path, quality=95),
    "misnamed.jpg": lambda path: Image.fromarray(FLAG).save(path, "PNG"),
    "gray.png": lambda path: Image.fromarray(GRAY).save(path),
    "palette.png": lambda path: Image.fromarray(FLAG).quantize(3).save(path),
    "palette.tif": lambda path: Image.fromarray(FLAG).quantize(3).save(path),
    "inks.tif": lambda path: Image.fromarray(FLAG).convert("CMYK").save(path),
    "lzw.tif": lambda path: Image.fromarray(FLAG).save(path, compression="tiff_lzw"),
    "jpeg.tif": lambda path: tifffile.imwrite(path, FLAG, compression="jpeg", subsampling=(1, 1)),
    "deep-lzw.tif": lambda path: tifffile.imwrite(path, DEEP, compression="lzw"),
    "negative.tif": lambda path: tifffile.imwrite(path, 255 - GRAY, photometric="miniswhite"),
    "deep-gray.png": lambda path: Image.fromarray(DEEP[..., 0]).save(path),
    "deep-color.png": lambda path: Path(path).write_bytes(imagecodecs.png_encode(DEEP)),
    "deep-color.tif": lambda path: tifffile.imwrite(path, DEEP, byteorder=">"),
    "planes.tif": lambda path: tifffile.imwrite(
        path, FLAG.transpose(2, 0, 1), photometric="rgb", planarconfig="separate"
    ),
    "bands.tif": lambda path: tifffile.imwrite(path, BANDS, planarconfig="contig"),
    "bands-last.tif": lambda path: tifffile.imwrite(path, BANDS),
    "pages.tif": lambda path: tifffile.imwrite(path, BANDS.transpose(2, 0, 1), metadata=None),
    "flat.nii": lambda path: nibabel.Nifti1Image(GRAY, np.eye(4)).to_filename(path),
}


@pytest.mark.parametrize("name", WRITERS)
def test_formats(name):
    WRITERS[name](name)
    np.testing.assert_array_equal(cluster_image(name, 3).labels, STRIPES)


@pytest.mark.parametrize("suffix", ["png", "jpg", "tif"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_exif_turn_agrees_with_pillow(rng, suffix, orientation):
    image = Image.fromarray(rng.integers(0, 256, (6, 9, 3), dtype=np.uint8))
    image.getexif()[0x0112] = orientation
    image.save(f"turned.{suffix}", exif=image.getexif())
    with Image.open(f"turned.{suffix}") as saved:
        expected = np.asarray(ImageOps.exif_transpose(saved))
    np.testing.assert_array_equal(read_picture(f"turned.{suffix}").picture.values, expected)


@pytest.mark.parametrize(
    "name",
    ["rgba.png", "rgba.tif", "la.png", "la.tif", "palette.png", "key.png", "nan.tif", "nodata.tif"],
)
def test_transparent_pixels_are_masked(name):
    alpha = np.where(STRIPES == 1, 0, 255).astype(np.uint8)
    if name.startswith(("rgba", "la")):
        Image.fromarray(np.dstack([FLAG if "rgb" in name else GRAY, alpha])).save(name)
    elif name == "palette.png":
        image = Image.fromarray(STRIPES.astype(np.uint8))
        image.putpalette(COLORS.tobytes())
        image.save(name, transparency=1)
    elif name == "key.png":
        Image.fromarray(GRAY).save(name, transparency=120)
    elif name == "nan.tif":
        tifffile.imwrite(name, np.where(alpha, GRAY, np.nan))
    else:
        tifffile.imwrite(name, GRAY, extratags=[(42113, "s", 0, "120", True)])
    np.testing.assert_array_equal(cluster_image(name, 2).labels, np.array([0, -1, 1])[STRIPES])


def test_soft_opacity_of_16_bits_is_no_band(rng):
    alpha = rng.integers(1, 60_000, STRIPES.shape, dtype=np.uint16) * (STRIPES != 1)
    Path("soft.png").write_bytes(imagecodecs.png_encode(np.dstack([DEEP, alpha])))
    np.testing.assert_array_equal(
        cluster_image("soft.png", 2).labels, np.array([0, -1, 1])[STRIPES]
    )


def test_outputs_of_a_photograph(command):
    Image.fromarray(FLAG).save("flag.png")
    mask = np.arange(32)[:, None].repeat(48, axis=1) >= 8
    Image.fromarray(mask).save("mask.png")
    summary = command("image flag.png -k 3 --mask mask.png")
    assert (summary["sizes"], summary["masked"]) == ([24 * 16] * 3, 8 * 48)
    with Image.open("flag-clusters/labels.png") as labels:
        np.testing.assert_array_equal(labels, np.where(mask, STRIPES, 255))
    with Image.open("flag-clusters/redrawn.png") as redrawn:
        pixels = np.asarray(redrawn.convert("RGBA"))
    np.testing.assert_array_equal(pixels[mask][:, :3], FLAG[mask])
    np.testing.assert_array_equal(pixels[..., 3], 255 * mask)
    memberships = tifffile.imread("flag-clusters/memberships.tif")
    np.testing.assert_allclose(
        memberships, [(cluster == STRIPES) & mask for cluster in range(3)], atol=1e-4
    )
    centers = pd.read_csv("flag-clusters/centers.csv", index_col="cluster")
    np.testing.assert_allclose(centers[["red", "green", "blue"]], COLORS, atol=0.1)

    command("predict flag-clusters flag.png --mask mask.png --out again")
    for name in ("labels.png", "memberships.tif", "redrawn.png"):
        assert Path("again", name).read_bytes() == Path("flag-clusters", name).read_bytes()


def test_more_clusters_than_a_palette_holds(command):
    Image.fromarray(np.arange(0, 30_000, 100, dtype=np.uint16).reshape(15, 20)).save("ramp.png")
    command("image ramp.png -k 300 -m 1 --out out")
    with Image.open("out/labels.png") as labels:
        np.testing.assert_array_equal(np.ravel(labels), np.arange(300))


def test_a_geotiff_keeps_its_place(command):
    scale = (33550, "d", 3, (30.0, 30.0, 0.0), True)
    tifffile.imwrite("scene.tif", BANDS, planarconfig="contig", extratags=[scale])
    command("image scene.tif -k 3 --out out")
    for name in ("labels", "memberships", "redrawn"):
        with tifffile.TiffFile(f"out/{name}.tif") as tiff:
            assert tiff.pages[0].tags[33550].value == (30, 30, 0)
    np.testing.assert_array_equal(tifffile.imread("out/labels.tif"), STRIPES)
    np.testing.assert_allclose(
        tifffile.imread("out/redrawn.tif"), BANDS.transpose(2, 0, 1), atol=1e-4
    )


@pytest.mark.parametrize(
    ("settings", "option"),
    [({"imagej": True, "metadata": {"axes": "ZYX"}}, ""), ({}, "--channel-axis none")],
)
def test_a_stack_is_a_volume(command, settings, option):
    tifffile.imwrite("stack.tif", GRAY[None].repeat(6, axis=0), **settings)
    command(f"image stack.tif -k 3 --mask stack.tif --out out {option}")
    np.testing.assert_array_equal(
        tifffile.imread("out/labels.tif"), STRIPES[None].repeat(6, axis=0)
    )
    assert tifffile.imread("out/memberships.tif").shape == (3, 6, 32, 48)


@pytest.mark.parametrize("depth", [1, 3, 20])
def test_nifti_keeps_its_geometry(command, refusal, depth):
    affine = np.array([[0, -2, 0, 90], [1.5, 0, 0, -70], [0, 0, 3, 11], [0, 0, 0, 1]])
    truth = STRIPES[..., None].repeat(depth, axis=2)
    scan = nibabel.Nifti1Image(100.5 + 50 * truth, affine, dtype=np.int16)  # Stored with a slope.
    scan.set_qform(affine, code="scanner")
    scan.set_sform(affine, code="mni")
    scan.to_filename("scan.nii.gz")
    nibabel.Nifti1Image((truth > 0).astype(np.uint8), affine).to_filename("mask.nii")
    command("image scan.nii.gz -k 2 --mask mask.nii --denoise")
    expected = {
        "labels": truth - 1,
        "memberships": np.stack([truth == 1, truth == 2], axis=-1),
        "redrawn": (100.5 + 50 * truth) * (truth > 0),
    }
    for name, values in expected.items():
        written = nibabel.load(f"scan-clusters/{name}.nii.gz")
        np.testing.assert_allclose(written.affine, affine)
        assert (written.header["qform_code"], written.header["sform_code"]) == (1, 4)
        np.testing.assert_allclose(written.get_fdata(), values, atol=0.4)

    nibabel.Nifti1Image(np.ones(truth.shape), np.eye(4)).to_filename("elsewhere.nii")
    assert "affines differ" in refusal("image scan.nii.gz --mask elsewhere.nii")


@pytest.mark.parametrize("name", ["cut.png", "cut.jpg", "cut.tif", "cut.nii", "cut.nii.gz"])
@pytest.mark.parametrize("share", [0, 0.002, 0.6])
def test_a_cut_off_file_is_named(rng, refusal, name, share):
    noise = rng.integers(0, 256, (99, 99), dtype=np.uint8)
    if ".nii" in name:
        nibabel.Nifti1Image(noise, np.eye(4)).to_filename(name)
    else:
        Image.fromarray(noise).save(name)
    content = Path(name).read_bytes()
    Path(name).write_bytes(content[: int(share * len(content))])
    assert name in refusal(f"image {name} -k 2")


def test_a_wrong_or_absent_file_is_named(refusal):
    Path("notes.png").write_text("a,b\n1,2\n")
    assert "notes.png" in refusal("image notes.png")
    assert "absent.png" in refusal("image absent.png")


@pytest.mark.parametrize("side", [13_100, 60_000])
def test_a_huge_png_is_refused_from_its_header(refusal, side):
    Image.fromarray(GRAY).save("huge.png")
    content = bytearray(Path("huge.png").read_bytes())
    content[16:24] = struct.pack(">II", side, side)
    content[29:33] = struct.pack(">I", zlib.crc32(content[12:29]))
    Path("huge.png").write_bytes(content)
    assert "huge.png is past the limit" in refusal("image huge.png")


def test_a_huge_tiff_or_scan_is_refused_from_its_header(refusal):
    tifffile.imwrite("huge.tif", GRAY, metadata=None)
    with tifffile.TiffFile("huge.tif", mode="r+") as tiff:
        for tag in ("ImageWidth", "ImageLength", "RowsPerStrip"):
            tiff.pages[0].tags[tag].overwrite(50_000)
    assert "huge.tif is past the limit" in refusal("image huge.tif")
    header = nibabel.Nifti1Header()
    header.set_data_shape((3000, 3000, 3000))
    Path("huge.nii").write_bytes(header.binaryblock + bytes(100))
    assert "huge.nii is past the limit" in refusal("image huge.nii")


def test_the_missing_extra_is_named(refusal, monkeypatch):
    WRITERS["flat.nii"]("flat.nii")
    monkeypatch.setitem(sys.modules, "nibabel", None)
    assert "softmeans[nifti]" in refusal("image flat.nii")
