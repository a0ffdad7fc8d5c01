import io
import struct
import zlib

import imagecodecs
from parts import FOLDER, LARGE, part, ramp
from pydicom import Dataset, uid
from pydicom.encaps import encapsulate

GREY = ramp((2, 3, 5), "uint16")
COLOURS = ramp((2, 3, 4, 3))
PLANE = {"ImageOrientationPatient": [0, 1, 0, 0, 0, -1], "PixelSpacing": [1, 2]}


def item(**elements):
    found = Dataset()
    found.update(elements)
    return found


def saved(array, syntax=uid.ExplicitVRLittleEndian, **elements):
    found = item(SOPClassUID="1.2")
    found.set_pixel_data(array, "RGB" if array.ndim == 4 else "MONOCHROME2", 8 * array.itemsize)
    found.update({"SOPInstanceUID": "1.3", **elements})
    if syntax == uid.RLELossless:
        found.compress(syntax, encoding_plugin="pydicom", generate_instance_uid=False)
    for element in found.iterall():
        element.is_undefined_length |= element.VR == "SQ" and element.tag.element % 2 == 0
    found.file_meta.TransferSyntaxUID = syntax
    file = io.BytesIO()
    found.save_as(file, enforce_file_format=True)
    return file.getvalue()


def native():
    yield saved(GREY, uid.ImplicitVRLittleEndian, RescaleSlope=1, RescaleIntercept=-1024)[132:]
    yield saved(GREY, uid.ExplicitVRBigEndian, BitsStored=12, HighBit=13, PixelRepresentation=1)
    yield saved(GREY, uid.ExplicitVRBigEndian, BitsAllocated=1, BitsStored=1, HighBit=0)
    deflated = saved(GREY, uid.DeflatedExplicitVRLittleEndian)
    meta = 144 + struct.unpack_from("<I", deflated, 140)[0]
    yield part("a.z", deflated[:meta] + zlib.decompress(deflated[meta:], -15))
    yield saved(COLOURS, PhotometricInterpretation="YBR_FULL_422")
    yield saved(COLOURS, PhotometricInterpretation="YBR_FULL", PlanarConfiguration=1)
    palette = {}
    for colour in ("Red", "Green", "Blue"):
        palette[f"{colour}PaletteColorLookupTableDescriptor"] = [4, 1, 16]
        palette[f"{colour}PaletteColorLookupTableData"] = bytes(range(8))
    yield saved(GREY, PhotometricInterpretation="PALETTE COLOR", **palette)
    dose = {"GridFrameOffsetVector": [0, 2], "DoseGridScaling": 0.5}
    yield saved(GREY, ImagePositionPatient=[1, 2, 3], **dose, **PLANE)


def enhanced():
    frames = [
        item(
            FrameContentSequence=[item(TemporalPositionIndex=t)],
            PlanePositionSequence=[item(ImagePositionPatient=[z, 0, z / 9])],
            PixelValueTransformationSequence=[item(RescaleSlope=z + 0.5)],
        )
        for t, z in ((2, 1), (1, 0), (1, 1), (2, 0))
    ]
    return saved(
        ramp((4, 2, 2)),
        FrameTime=40,
        SharedFunctionalGroupsSequence=[item(PixelMeasuresSequence=[item(**PLANE)])],
        PerFrameFunctionalGroupsSequence=frames,
    )


def study():
    files = FOLDER + part("--series", "1")
    for number, (series, z) in enumerate(((1, 0), (1, 4), (1, 2), (2, 0))):
        about = {"SeriesInstanceUID": f"1.{series}", "SeriesNumber": series, **PLANE}
        file = saved(GREY[0, :1], InstanceNumber=number, ImagePositionPatient=[z, 0, 0], **about)
        files += part(f"s{number}", file[132:])
    return files


def lossless(frame):
    space = "RGB" if frame.ndim == 3 else "GRAYSCALE"
    options = {"colorspace": space, "outcolorspace": space, "bitspersample": 8 * frame.itemsize}
    return imagecodecs.jpeg8_encode(frame, lossless=True, predictor=2 * frame.ndim, **options)


def in_scans():
    """Lossless JPEG with a scan for each colour, a restart at each row, and differences of 0."""
    frame = bytes.fromhex("ffd8 ffc3 0011 08 0003 0004 03 011100 021100 031100 ffdd 0004 0004")
    frame += bytes.fromhex("ffc4 0015 00 01") + bytes(10) + b"\1" + bytes(4) + b"\0\x10"
    for colour in (1, 2, 3):
        frame += bytes.fromhex(f"ffda 0008 01 0{colour}00 0{colour + 4}0001 0fffd0 0fffd1 0f")
    pixels = encapsulate([frame + b"\xff\xd9"])
    return saved(COLOURS, uid.JPEGLossless, NumberOfFrames=1, PixelData=pixels)


def compressed():
    for array in (GREY, COLOURS):
        yield saved(array, uid.RLELossless)
        for syntax, encode in (
            (uid.JPEGLossless, lossless),
            (uid.JPEGLSLossless, imagecodecs.jpegls_encode),
            (uid.JPEG2000, lambda a: imagecodecs.jpeg2k_encode(a, codecformat="j2k")),
            (uid.JPEG2000, lambda a: imagecodecs.jpeg2k_encode(a, codecformat="jp2")),
        ):
            frames = [bytes(encode(frame)) for frame in array]
            yield saved(array, syntax, PixelData=encapsulate(frames, 2, array is GREY))
    frames = [imagecodecs.jpeg8_encode(COLOURS[0], optimize=True)]
    yield saved(COLOURS, uid.JPEGBaseline8Bit, NumberOfFrames=1, PixelData=encapsulate(frames))
    yield in_scans()
    tall = ramp((1, 140, 1))
    frames = [bytes(imagecodecs.jpeg2k_encode(tall[0], codecformat="j2k"))]
    yield saved(tall, uid.JPEG2000, PixelData=encapsulate(frames)) + LARGE


def seeds():
    return [*native(), enhanced(), study(), *compressed()]
