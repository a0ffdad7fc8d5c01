"""A function for each operation."""

# Generated from the registry of operations by `make generate`. Do not edit.
# fmt: off

from __future__ import annotations
from voxcl._call import operation
from typing import Literal

from voxcl import typing as t
from voxcl._image import Image
from voxcl._table import Mesh, Table

__all__ = [
    "auto_threshold",
    "bias_correct",
    "bilateral",
    "bin",
    "black_hat",
    "branches",
    "calc",
    "canny",
    "cast",
    "channel",
    "clahe",
    "clip",
    "closing",
    "colocalize",
    "compare",
    "concatenate",
    "convolve",
    "correlate",
    "crop",
    "custom",
    "deconvolve",
    "demons",
    "deskew",
    "diffusion",
    "dilate",
    "displacement_field",
    "distance",
    "dog",
    "erode",
    "fft",
    "fill_holes",
    "find_spots",
    "flip",
    "frame",
    "frangi",
    "gaussian",
    "gradient_magnitude",
    "gray",
    "hessian",
    "histogram",
    "hysteresis",
    "ifft",
    "invert",
    "invert_field",
    "jacobian",
    "keep_labels",
    "label",
    "laplacian",
    "list_voxels",
    "local_maxima",
    "local_threshold",
    "lut",
    "mask",
    "mean",
    "measure",
    "median",
    "merge",
    "mesh",
    "multi_otsu",
    "nearest_background",
    "neighbours",
    "nl_means",
    "normalize",
    "opening",
    "otsu",
    "outline",
    "pad",
    "paint",
    "percentile",
    "preview",
    "project",
    "psf",
    "rank",
    "reconstruct",
    "register",
    "remap",
    "reorient",
    "resample",
    "rescale",
    "rotate",
    "sample_spline",
    "separable",
    "skeleton",
    "slice",
    "sobel",
    "stabilize",
    "stats",
    "structure_tensor",
    "subtract_background",
    "suv",
    "thickness",
    "threshold",
    "top_hat",
    "tv_denoise",
    "unsharp",
    "variance",
    "voronoi_otsu",
    "warp",
    "watershed",
    "watershed_ift",
]


@operation
def auto_threshold(
    image: t.ImageLike,
    /,
    *,
    method: Literal['otsu', 'li', 'triangle', 'yen', 'isodata', 'mean', 'huang', 'robust'] = 'otsu',
    mask: t.ImageLike | None = None,
    slices: bool = False,
    type: t.PixelType | None = None,
) -> Image:
    """Threshold at a level that one of eight rules chooses.

    The mask x > t. otsu and isodata suit two classes of like size; li and huang take in dimmer
    parts, such as cytoplasm; triangle and yen suit a few objects on much background. Those and mean
    are scikit-image's, but for huang, which is ITK's with 256 bins. robust is the mean plus two
    deviations of the values from the 5th percentile to the 95th, for images that are nearly all
    background.  8- and 16-bit integers have a bin for each value. Other types have 256 from min to
    max, or 65536 for li and robust. NaN and the infinities have no part in t, and a constant image
    gives an empty mask. Each time point has its own t, and with slices so has each slice. Reports
    threshold, for each of those in turn.

    Args:
        method: The rule that chooses the threshold.
        mask: Count only the voxels where this image is not 0. The others become 0.
        slices: Work on each z slice alone.
        type: The result's type. It rounds half to even and saturates, once, at the end. Labels must
            fit it.
    """


@operation
def bias_correct(
    image: t.ImageLike,
    /,
    *,
    mask: t.ImageLike | None = None,
    shrink: t.Integers | None = None,
    levels: t.Integer = 4,
    iterations: t.Integer = 50,
    tolerance: t.Number = 0.001,
    type: t.PixelType | None = None,
) -> tuple[Image, Image]:
    """Even out the smooth shading of an MRI scan.

    N4 (Tustison and others 2010), with the settings of ITK's N4BiasFieldCorrection. Gives the image
    divided by its bias, and that as a second result. The bias is a cubic B-spline in its logarithm,
    over the whole image. Its geometric mean where it was fitted is 1, so the image keeps its scale.
    Values that are not finite or not above 0 are left out of the fit. Each channel and time point
    has its own bias; to use one for a series, divide that by the bias of its mean. The voxels that
    shrink leaves must fit the device. Gives float32, or float64 from float64.

    Args:
        mask: Fit the bias where this is not 0. Without it, where the image is at least its mean,
            which leaves out the air.
        shrink: Fit it to one voxel in this many along each axis. Without it, or for 0, in up to 4,
            so long as 40 are left.
        levels: The spline has one span across the image, and twice as many at each further level.
            Fewer give a smoother bias.
        iterations: At each level, at most.
        tolerance: A level ends after an update whose coefficient of variation is no more than this.
        type: The result's type. It rounds half to even and saturates, once, at the end. Labels must
            fit it.
    """


@operation
def bilateral(
    image: t.ImageLike,
    /,
    sigma: t.Lengths,
    sigma_range: t.Number,
    *,
    border: Literal['nearest', 'constant', 'reflect', 'mirror', 'wrap'] = 'nearest',
    fill: t.Number = 0,
    slices: bool = False,
    type: t.PixelType | None = None,
) -> Image:
    """Blur within regions, but not across their edges.

    ITK's Bilateral: a mean over a box of radius ceil(2.5 * sigma), weighted by a Gaussian of each
    neighbour's distance and another of its difference in value. Neighbours that differ by 4 *
    sigma_range or more are left out, as is NaN, which stays where it is. Gives float32, or float64
    from float64.

    Args:
        sigma: The standard deviation in space. 0 leaves an axis alone.
        sigma_range: The standard deviation in value. Edges well above it survive.
        border: What lies outside the image, by SciPy's names.
        fill: The value outside the image, for border=constant.
        slices: Work on each z slice alone.
        type: The result's type. It rounds half to even and saturates, once, at the end. Labels must
            fit it.
    """


@operation
def bin(
    image: t.ImageLike,
    /,
    factor: t.Integers,
    *,
    method: Literal['mean', 'sum', 'max', 'min', 'mode'] = 'mean',
    slices: bool = False,
    type: t.PixelType | None = None,
) -> Image:
    """Shrink by a whole factor, making one voxel of each block.

    scikit-image's block_reduce, but a block that the image's end cuts short takes only the voxels
    that it has. Each voxel lies in the world at the centre of its block. mode is the commonest
    value, and the lowest of several. mean and sum give float32, or float64 from float64; the others
    keep the type. A NaN spoils its own block.

    Args:
        factor: How many voxels become one. 0 or 1 leaves an axis alone.
        method: What to take of each block. For labels and masks the default is mode.
        slices: Work on each z slice alone.
        type: The result's type. It rounds half to even and saturates, once, at the end. Labels must
            fit it.
    """


@operation
def black_hat(
    image: t.ImageLike,
    /,
    *,
    radius: t.Lengths | None = None,
    shape: Literal['ball', 'box'] = 'ball',
    footprint: t.Matrix | None = None,
    border: Literal['nearest', 'constant', 'reflect', 'mirror', 'wrap'] | None = None,
    fill: t.Number = 0,
    slices: bool = False,
    type: t.PixelType | None = None,
) -> Image:
    """Keep dark details that the shape does not fit in.

    The closing minus the image. Keeps the type, in which the difference saturates.

    Args:
        radius: How far the shape reaches. Give this or footprint.
        shape: A ball holds the offsets d with sum((d / radius)^2) <= 1; a box reaches
            floor(radius).
        footprint: Any shape: the non-zero voxels of an image, or of text such as 0,1,0;1,1,1;0,1,0,
            centred at size / 2.
        border: What lies outside the image, by SciPy's names. Without it, voxels outside are
            ignored.
        fill: The value outside the image, for border=constant.
        slices: Work on each z slice alone.
        type: The result's type. It rounds half to even and saturates, once, at the end. Labels must
            fit it.
    """


@operation
def branches(
    image: t.ImageLike,
    /,
    *,
    intensity: t.ImageLike | None = None,
) -> Table:
    """The length, kind and ends of each branch of a skeleton.

    A row for each path between ends and junctions, in order of label: label, kind, count (of its
    voxels, with both ends), length, chord (straight from end to end), unit, from_x/y/z and to_x/y/z
    (as indices); with intensity also min, max and mean; and t where there is time. kind is terminal
    from an end to a junction, internal between junctions, isolated between ends, loop if it has
    neither, and point for a lone voxel. As in skan, length sums the steps between voxel centres,
    and junction voxels that touch are joined by a minimum spanning tree, whose steps are short
    internal branches. The objects of a mask are numbered as by label connectivity=full.

    Args:
        intensity: An image whose values along each branch are measured too, such as the thickness.
    """


@operation
def calc(
    image: t.ImageLike,
    /,
    expr: t.Text,
    *,
    b: t.ImageLike | None = None,
    c: t.ImageLike | None = None,
    d: t.ImageLike | None = None,
    type: t.PixelType | None = None,
) -> Image:
    """Compute an expression for each sample.

    The values are `a` (the current image), the images `b c d`, the indices `x y z t`, numbers, and
    `pi e inf nan`. An image with one channel serves every channel, one with no time every time
    point, and a 2D image every slice.  The operators, from the one that binds first, are `**`; `-`
    `!` `~` before a value; `*` `/` `//` `%`; `+` `-`; `<<` `>>`; `<` `<=` `>` `>=`; `==` `!=`; `&`;
    `^`; `|`; `&&`; `||`; and `?:`. `**`, `//` and `%` are Python's, and `/` is IEEE division, so
    1/0 is inf. Comparisons and logic give 1 or 0, and take anything but 0 as true; such a result is
    a mask. A choice among labels and whole numbers gives labels, as do labels times a mask. Bit
    operators work on signed 64-bit integers, or unsigned ones beside a uint64 image, and cut off
    fractions; `^` is exclusive or.  The functions are `abs sign sqrt cbrt exp exp2 expm1 log log2
    log10 log1p sin cos tan asin acos atan sinh cosh tanh erf floor ceil trunc round isnan isinf
    isfinite` of one value, `min max pow hypot fmod atan2` of two, `clip(value, lower, upper)` and
    `where(condition, yes, no)`. `round` goes half to even, and `min`, `max` and `clip` keep NaN.
    It computes in float32, but in float64, where the device has it, if an image or the result is
    float64 or a 32- or 64-bit integer. Integers are compared and chosen between exactly, and a
    64-bit result that comes only from that and from bit operators keeps its type. Other arithmetic
    on a 64-bit integer of 2^53 or more is an error. An expression has at most 4096 characters and
    256 operations, nested at most 64 deep.

    Args:
        expr: The expression, such as `b > 0 ? log(a / b) : 0`.
        b: A second image.
        c: A third.
        d: A fourth.
        type: The result's type. Without it, uint8 for a mask, the labels' own for labels, and
            otherwise float32, or float64 if an image is that or an integer of 32 or 64 bits.
    """


@operation
def canny(
    image: t.ImageLike,
    /,
    lower: t.Number,
    upper: t.Number,
    *,
    type: t.PixelType | None = None,
) -> Image:
    """Mark thin, connected edges.

    OpenCV's Canny with L2gradient, as a mask, on each slice and each channel alone. It does not
    blur, so put gaussian first. The levels are in the units of the plain 3x3 Sobel filter, where a
    step of 1 gives 4; spacing plays no part.

    Args:
        lower: The gradient is above this all along an edge.
        upper: The gradient is above this somewhere on an edge.
        type: The result's type. It rounds half to even and saturates, once, at the end. Labels must
            fit it.
    """


@operation
def cast(
    image: t.ImageLike,
    /,
    type: t.PixelType,
) -> Image:
    """Change the pixel type.

    Rounds half to even and saturates; it never wraps. NaN becomes 0 in an integer type. A float
    type keeps NaN, and overflows to infinity. Labels that the type cannot hold are an error.

    Args:
        type: The new type.
    """


@operation
def channel(
    image: t.ImageLike,
    /,
    index: t.Integer,
    *,
    type: t.PixelType | None = None,
) -> Image:
    """Pick one channel.

    Drops the c axis, and keeps the type.

    Args:
        index: Which one, from 0.
        type: The result's type. It rounds half to even and saturates, once, at the end. Labels must
            fit it.
    """


@operation
def clahe(
    image: t.ImageLike,
    /,
    *,
    size: t.Lengths | None = None,
    clip: t.Number = 0.01,
    slices: bool = False,
    type: t.PixelType | None = None,
) -> Image:
    """Raise the contrast of each region by its own histogram.

    Contrast-limited adaptive histogram equalisation, as scikit-image's equalize_adapthist, but
    along an axis where cells are one voxel wide each voxel takes its own cell's map. Each channel
    and time point is stretched from its own least to its greatest value, and so is its result, from
    0 to 1. A colour image keeps its hue, saturation and opacity. NaN stays, and a constant image
    gives 0. Gives float32, or float64 from float64.

    Args:
        size: The width of the cells that each get a histogram. Without it, or for 0, an eighth of
            the image's.
        clip: The most of a cell's voxels that one of its 256 bins keeps. More gives more contrast,
            and more noise. 0 is no limit.
        slices: Work on each z slice alone.
        type: The result's type. It rounds half to even and saturates, once, at the end. Labels must
            fit it.
    """


@operation
def clip(
    image: t.ImageLike,
    /,
    *,
    lower: t.Number | None = None,
    upper: t.Number | None = None,
    type: t.PixelType | None = None,
) -> Image:
    """Bring values within limits.

    Give at least one limit. Keeps the type, and NaN. On integers a fractional limit moves inwards,
    so lower=2.5 raises to 3.

    Args:
        lower: The least value to keep.
        upper: The greatest.
        type: The result's type. It rounds half to even and saturates, once, at the end. Labels must
            fit it.
    """


@operation
def closing(
    image: t.ImageLike,
    /,
    *,
    radius: t.Lengths | None = None,
    shape: Literal['ball', 'box'] = 'ball',
    footprint: t.Matrix | None = None,
    border: Literal['nearest', 'constant', 'reflect', 'mirror', 'wrap'] | None = None,
    fill: t.Number = 0,
    slices: bool = False,
    type: t.PixelType | None = None,
) -> Image:
    """Fill dark gaps that the shape does not fit in.

    dilate, then erode, with the same parameters. On labels each object is closed alone, and gains
    only background; the lowest label gets what several would.

    Args:
        radius: How far the shape reaches. Give this or footprint.
        shape: A ball holds the offsets d with sum((d / radius)^2) <= 1; a box reaches
            floor(radius).
        footprint: Any shape: the non-zero voxels of an image, or of text such as 0,1,0;1,1,1;0,1,0,
            centred at size / 2.
        border: What lies outside the image, by SciPy's names. Without it, voxels outside are
            ignored.
        fill: The value outside the image, for border=constant.
        slices: Work on each z slice alone.
        type: The result's type. It rounds half to even and saturates, once, at the end. Labels must
            fit it.
    """


@operation
def colocalize(
    image: t.ImageLike,
    /,
    b: t.ImageLike,
    *,
    mask: t.ImageLike | None = None,
    threshold_a: t.Number = 0,
    threshold_b: t.Number = 0,
) -> Table:
    """Pearson's and Manders' coefficients of two images.

    A row for each channel of the current image and each time point: count, pearson, manders_a (the
    share of the current image's sum that lies where b is above its threshold) and manders_b (the
    reverse), as in scikit-image. Set the thresholds above the background, or both shares are 1.
    Unless mask has the role mask, each of its values but 0 is an object with a row of its own,
    named by the column label. pearson is 0 where an image is constant, a share is 0 where its sum
    is, and so an empty mask gives zeros. A NaN or an infinity spoils its own row. The shares are
    meant for values of 0 or more, so clip what a subtraction has left below that.

    Args:
        b: The second image.
        mask: A mask of the voxels to take, or labels, for a row for each object.
        threshold_a: For manders_b: the current image has signal where it is above this.
        threshold_b: For manders_a: b has signal where it is above this.
    """


@operation
def compare(
    image: t.ImageLike,
    /,
    reference: t.ImageLike,
    *,
    tolerance: t.Lengths = 1,
) -> Table:
    """Score a segmentation against a reference, by overlap and surface distance.

    A row for each label of either image: label, dice, jaccard, hausdorff, hausdorff95,
    mean_distance, surface_dice, volume, reference_volume and unit, and t where there is time.
    Distances are those of DeepMind's surface-distance: between surface elements at the voxels'
    corners, each weighted by its area, or by its length in 2D. The image's border closes a surface.
    hausdorff95 is the greater of the two surfaces' 95th percentiles, mean_distance is the mean over
    both, and surface_dice is the share of both that is within the tolerance of the other. A label
    on one side only has overlaps of 0 and infinite distances. If either image is a mask, all that
    is not 0 in each is label 1, and two empty masks agree perfectly.

    Args:
        reference: The labels or mask to compare with, on the same grid.
        tolerance: How far apart two surfaces may be and still agree, for surface_dice. Like the
            distances, it is in the image's own unit unless it has one.
    """


@operation
def concatenate(
    image: t.ImageLike,
    /,
    b: t.ImageLike,
    axis: Literal['x', 'y', 'z', 't', 'c'],
    *,
    c: t.ImageLike | None = None,
    d: t.ImageLike | None = None,
    type: t.PixelType | None = None,
) -> Image:
    """Join images along an axis.

    NumPy's concatenate, with the current image first. Along t the images must share a grid. Along
    x, y or z they need only the same spacing and direction, and the result starts where the first
    does. Along c it is merge. Images of different types give the narrowest type that holds them all
    exactly. Labels keep their numbers.

    Args:
        b: The image that comes next.
        c: A third.
        d: A fourth.
        axis: The axis to join along. Images that lack it are stacked along a new one.
        type: The result's type. It rounds half to even and saturates, once, at the end. Labels must
            fit it.
    """


@operation
def convolve(
    image: t.ImageLike,
    /,
    kernel: t.Matrix,
    *,
    border: Literal['nearest', 'constant', 'reflect', 'mirror', 'wrap'] = 'nearest',
    fill: t.Number = 0,
    slices: bool = False,
    method: Literal['direct', 'fft'] = 'direct',
    type: t.PixelType | None = None,
) -> Image:
    """Convolve with a given kernel.

    SciPy's convolve: correlate with the kernel turned about its centre.

    Args:
        kernel: The weights: an image, or text with ',' between columns, ';' between rows and '|'
            between planes.
        border: What lies outside the image, by SciPy's names.
        fill: The value outside the image, for border=constant.
        slices: Work on each z slice alone.
        method: fft is quicker for kernels of more than a few hundred weights. It refuses NaN and
            infinity, and its error is about 1e-6 of the largest values in the image, so tiles and
            boxes round differently.
        type: The result's type. It rounds half to even and saturates, once, at the end. Labels must
            fit it.
    """


@operation
def correlate(
    image: t.ImageLike,
    /,
    kernel: t.Matrix,
    *,
    border: Literal['nearest', 'constant', 'reflect', 'mirror', 'wrap'] = 'nearest',
    fill: t.Number = 0,
    slices: bool = False,
    method: Literal['direct', 'fft'] = 'direct',
    type: t.PixelType | None = None,
) -> Image:
    """Sum each neighbourhood with given weights.

    SciPy's correlate: the kernel's centre is at size / 2, rounded down, and it is not normalised. A
    2D kernel acts on each slice. A voxel under a weight of 0 is not read. Gives float32, or float64
    from float64.

    Args:
        kernel: The weights: an image, or text with ',' between columns, ';' between rows and '|'
            between planes.
        border: What lies outside the image, by SciPy's names.
        fill: The value outside the image, for border=constant.
        slices: Work on each z slice alone.
        method: fft is quicker for kernels of more than a few hundred weights. It refuses NaN and
            infinity, and its error is about 1e-6 of the largest values in the image, so tiles and
            boxes round differently.
        type: The result's type. It rounds half to even and saturates, once, at the end. Labels must
            fit it.
    """


@operation
def crop(
    image: t.ImageLike,
    /,
    *,
    start: t.Lengths = 0,
    size: t.Lengths = 0,
    mask: t.ImageLike | None = None,
    margin: t.Lengths = 0,
    type: t.PixelType | None = None,
) -> Image:
    """Keep a box of voxels.

    Keeps the type, and every voxel keeps its place in the world. A physical length goes to the
    nearest voxel. Steps before this one compute only what the box needs.  With mask, one box holds
    all its time points. The result's shape depends on the mask's values, so the mask is computed
    when this step is called, even for --explain.

    Args:
        start: The first voxel that is kept, from 0.
        size: How many are kept. 0 keeps the rest of an axis.
        mask: In place of those two: keep the box around all that is not 0 in this image.
        margin: How much to keep around that box, where the image has it.
        type: The result's type. It rounds half to even and saturates, once, at the end. Labels must
            fit it.
    """


@operation
def custom(
    image: t.ImageLike,
    /,
    *,
    code: t.Text | None = None,
    file: t.Text | None = None,
    radius: t.Lengths = 0,
    border: Literal['nearest', 'constant', 'reflect', 'mirror', 'wrap'] = 'nearest',
    fill: t.Number = 0,
    slices: bool = False,
    type: t.PixelType | None = None,
) -> Image:
    """Filter with your own OpenCL C.

    The code runs for each sample. It reads its neighbours in the same channel as floats with at(dx,
    dy, dz), and its own position as x, y and z. An offset past the radius is clamped to it. A path
    that returns nothing gives NaN. Gives float32.

    Args:
        code: The body of an OpenCL C function that returns a float, or just an expression. Give
            this or file.
        file: A file that holds the code.
        radius: How far at() reaches.
        border: What lies outside the image, by SciPy's names.
        fill: The value outside the image, for border=constant.
        slices: Work on each z slice alone.
        type: The result's type. It rounds half to even and saturates, once, at the end. Labels must
            fit it.
    """


@operation
def deconvolve(
    image: t.ImageLike,
    /,
    psf: t.ImageLike,
    *,
    iterations: t.Integer = 20,
    method: Literal['accelerated', 'plain'] = 'accelerated',
    offset: t.Number = 0,
    slices: bool = False,
    type: t.PixelType | None = None,
) -> Image:
    """Undo a known blur, by Richardson-Lucy.

    The PSF is scaled to sum to 1, and its centre is at size / 2, rounded down. One with another
    spacing is resampled, and a 2D one acts on each slice; psf makes one. Light from outside the
    image is estimated too, so the edges do not ring (Bertero and Boccacci 2005). The momentum is
    Nesterov's, as in Wernersson and others 2024. Values below `offset` count as 0, and NaN is
    refused. Gives float32, or float64 from float64, never below 0. It is quickest if a time point
    fits the device, at about 20 bytes for each voxel of the image grown by the PSF. If not, each
    blur is tiled, and the result stays within 1e-3 of the brightest voxel, with no seams.

    Args:
        psf: The image of a point, with one channel or one for each.
        iterations: More give a sharper and noisier result.
        method: With momentum, which needs fewer than half the iterations, or without.
        offset: What the camera reads in the dark. It is subtracted first.
        slices: Work on each z slice alone.
        type: The result's type. It rounds half to even and saturates, once, at the end. Labels must
            fit it.
    """


@operation
def demons(
    image: t.ImageLike,
    /,
    fixed: t.ImageLike,
    *,
    iterations: t.Integer = 10,
    sigma: t.Lengths = 1,
    tolerance: t.Number = 0,
    type: t.PixelType | None = None,
) -> Image:
    """Register deformably to another image.

    ITK's DemonsRegistrationFilter. The current image is the moving one, on any grid, and should
    have the intensities of the fixed one. Gives the field that warp takes: on the fixed grid, with
    channels along the world's x, y and z, in the fixed image's unit. Each iteration smooths the
    field and then updates it, so the last update stays unsmoothed. Takes one channel. A time point
    of the moving image must fit the device. All time points stop together, once each is within the
    tolerance. Reports iterations.

    Args:
        fixed: The image that the current one is moved onto.
        iterations: How many times the field is smoothed and updated, at most.
        sigma: The standard deviation of the field's smoothing.
        tolerance: Stop after an update whose root mean square length is below this, in the fixed
            image's unit.
        type: The result's type. It rounds half to even and saturates, once, at the end. Labels must
            fit it.
    """


@operation
def deskew(
    image: t.ImageLike,
    /,
    angle: t.Number,
    *,
    rotate: bool = True,
    axis: Literal['x', 'y'] = 'y',
    step: t.Number | None = None,
    interpolation: Literal['nearest', 'linear', 'cubic', 'labels'] | None = None,
    fill: t.Number = 0,
    type: t.PixelType | None = None,
) -> Image:
    """Straighten a stage-scanned light-sheet stack.

    Slice k belongs k * step * cos(angle) further along axis than the first, and k * step *
    sin(angle) from it. With rotate=false the slices are moved there, and the latter is the new
    spacing along z. Otherwise the same single resampling turns the result too: axis then runs along
    the stage's travel, and z across the coverslip, both at the spacing that axis had. The grid
    holds all of the stack and keeps its origin, and the new corners take fill. Interpolation and
    types are as for resample.

    Args:
        angle: Between the sheet and the stage's travel, in degrees. Negate it if the stage ran the
            other way.
        rotate: Also turn the result, so that its slices are parallel to the coverslip.
        axis: The axis along which the sample drifts from slice to slice.
        step: How far the stage moves between slices, in the image's unit, or in pixels if it has no
            spacing. Without it, the spacing along z.
        interpolation: Without it, nearest for masks, labels and what is plainly either, and
            otherwise linear. labels gives smoother objects: the value whose indicator interpolates
            highest, and of equals the least.
        fill: The value of a point outside the image.
        type: The result's type. It rounds half to even and saturates, once, at the end. Labels must
            fit it.
    """


@operation
def diffusion(
    image: t.ImageLike,
    /,
    *,
    iterations: t.Integer = 5,
    conductance: t.Number = 3,
    time_step: t.Number | None = None,
    slices: bool = False,
    type: t.PixelType | None = None,
) -> Image:
    """Smooth noise and keep edges, by anisotropic diffusion.

    ITK's GradientAnisotropicDiffusion, per unit length, with the nearest voxel outside the image.
    Each step adds time_step * g * exp(-m / K) from each neighbour, where g is the slope towards it,
    m is the squared gradient half way there, and K is 2 * conductance^2 * the mean squared
    gradient. Each channel and time point has its own K. A NaN is left out of K, and spreads by one
    voxel in each step. Gives float32, or float64 from float64.

    Args:
        iterations: How many steps to take.
        conductance: Edges survive if they are well over this many times as steep as the image's
            root-mean-square gradient.
        time_step: The length of each step. The default is the least spacing over 2^(dimensions +
            1); a longer one may be unstable, and gets a warning.
        slices: Work on each z slice alone.
        type: The result's type. It rounds half to even and saturates, once, at the end. Labels must
            fit it.
    """


@operation
def dilate(
    image: t.ImageLike,
    /,
    *,
    radius: t.Lengths | None = None,
    shape: Literal['ball', 'box'] = 'ball',
    footprint: t.Matrix | None = None,
    border: Literal['nearest', 'constant', 'reflect', 'mirror', 'wrap'] | None = None,
    fill: t.Number = 0,
    slices: bool = False,
    heights: t.Matrix | None = None,
    type: t.PixelType | None = None,
) -> Image:
    """Grow bright objects: the maximum of each neighbourhood.

    SciPy's grey_dilation, which turns an asymmetric footprint round. Voxels outside the image are
    ignored. Exact, and keeps the type. A NaN in the window gives NaN.  On labels it is scikit-
    image's expand_labels: objects grow into the background only, where each voxel takes the nearest
    one in its window, and the lower label of two that are as near. Distances are in units of the
    radius along each axis.

    Args:
        radius: How far the shape reaches. Give this or footprint.
        shape: A ball holds the offsets d with sum((d / radius)^2) <= 1; a box reaches
            floor(radius).
        footprint: Any shape: the non-zero voxels of an image, or of text such as 0,1,0;1,1,1;0,1,0,
            centred at size / 2.
        border: What lies outside the image, by SciPy's names. Without it, voxels outside are
            ignored.
        fill: The value outside the image, for border=constant.
        slices: Work on each z slice alone.
        heights: In place of radius and footprint, a shape that is not flat, as SciPy's structure:
            what erode subtracts from each voxel of the window, and dilate adds. -inf is outside the
            window. Gives float32, or float64 from float64.
        type: The result's type. It rounds half to even and saturates, once, at the end. Labels must
            fit it.
    """


@operation
def displacement_field(
    image: t.ImageLike,
    /,
    transform: t.Matrix,
    *,
    inverse: bool = False,
    type: t.PixelType | None = None,
) -> Image:
    """A transform as a field on this image's grid.

    ITK's TransformToDisplacementField: at each world point p, transform(p) - p, which warp takes.
    The image's pixels are not read. In a chain, `from transform` does this on the fixed image's
    grid.

    Args:
        transform: An affine matrix, a transform's file or a field, as for resample.
        inverse: Take the inverse of the transform.
        type: The result's type. It rounds half to even and saturates, once, at the end. Labels must
            fit it.
    """


@operation
def distance(
    image: t.ImageLike,
    /,
    *,
    both_sides: bool = False,
    slices: bool = False,
    type: t.PixelType | None = None,
) -> Image:
    """The distance from each voxel of an object to the nearest background.

    SciPy's distance_transform_edt, between voxel centres and in the image's unit of length, or in
    voxels if it has no spacing. Any value but 0 is foreground, and an image with no background
    gives infinity. The time grows only with the number of voxels. Squares are summed as whole
    numbers, so equal distances have equal bits, on every device. On labels another object counts as
    background, so the distance stops at a neighbour.

    Args:
        both_sides: Give the distance outside objects minus that inside them, which is negative
            inside.
        slices: Work on each z slice alone.
        type: The result's type. It rounds half to even and saturates, once, at the end. Labels must
            fit it.
    """


@operation
def dog(
    image: t.ImageLike,
    /,
    sigma1: t.Lengths,
    sigma2: t.Lengths,
    *,
    border: Literal['nearest', 'constant', 'reflect', 'mirror', 'wrap'] = 'nearest',
    fill: t.Number = 0,
    slices: bool = False,
    type: t.PixelType | None = None,
) -> Image:
    """Keep detail between two sizes: a difference of Gaussians.

    gaussian at sigma1, minus gaussian at sigma2. Gives float32, or float64 from float64.

    Args:
        sigma1: The standard deviation of the first blur, usually the less.
        sigma2: The standard deviation of the blur that is subtracted.
        border: What lies outside the image, by SciPy's names.
        fill: The value outside the image, for border=constant.
        slices: Work on each z slice alone.
        type: The result's type. It rounds half to even and saturates, once, at the end. Labels must
            fit it.
    """


@operation
def erode(
    image: t.ImageLike,
    /,
    *,
    radius: t.Lengths | None = None,
    shape: Literal['ball', 'box'] = 'ball',
    footprint: t.Matrix | None = None,
    border: Literal['nearest', 'constant', 'reflect', 'mirror', 'wrap'] | None = None,
    fill: t.Number = 0,
    slices: bool = False,
    heights: t.Matrix | None = None,
    type: t.PixelType | None = None,
) -> Image:
    """Shrink bright objects: the minimum of each neighbourhood.

    SciPy's grey_erosion, for masks too. Voxels outside the image are ignored, so it does not eat
    the border. Exact, and keeps the type. A NaN in the window gives NaN. A large box takes little
    longer than a small one; a ball's time grows with its radius in 2D, and with its square in 3D.
    On labels each object shrinks alone, from its neighbours as from the background.

    Args:
        radius: How far the shape reaches. Give this or footprint.
        shape: A ball holds the offsets d with sum((d / radius)^2) <= 1; a box reaches
            floor(radius).
        footprint: Any shape: the non-zero voxels of an image, or of text such as 0,1,0;1,1,1;0,1,0,
            centred at size / 2.
        border: What lies outside the image, by SciPy's names. Without it, voxels outside are
            ignored.
        fill: The value outside the image, for border=constant.
        slices: Work on each z slice alone.
        heights: In place of radius and footprint, a shape that is not flat, as SciPy's structure:
            what erode subtracts from each voxel of the window, and dilate adds. -inf is outside the
            window. Gives float32, or float64 from float64.
        type: The result's type. It rounds half to even and saturates, once, at the end. Labels must
            fit it.
    """


@operation
def fft(
    image: t.ImageLike,
    /,
    *,
    centred: bool = False,
    slices: bool = False,
    type: t.PixelType | None = None,
) -> Image:
    """The discrete Fourier transform.

    SciPy's fftn over x, y and z, at any size; sizes with no prime factor above 7 are the quickest.
    A complex image is two channels, its real and imaginary parts. Takes one channel or such a pair,
    and gives a pair: float32, or float64 from float64. The geometry is kept, so that ifft restores
    it. A time point must fit the device.

    Args:
        centred: The spectrum has frequency 0 at size / 2, rounded down, as after fftshift.
        slices: Work on each z slice alone.
        type: The result's type. It rounds half to even and saturates, once, at the end. Labels must
            fit it.
    """


@operation
def fill_holes(
    image: t.ImageLike,
    /,
    *,
    slices: bool = False,
    type: t.PixelType | None = None,
) -> Image:
    """Fill the background that objects enclose.

    SciPy's binary_fill_holes: any value but 0 is foreground, and a hole is background with no path
    through faces to the image's border. A tube that is open at an end is no hole, unless slices is
    set. Gives a mask.  On labels it keeps the type, and fills the background that one object
    encloses alone, with the innermost such label. Other objects in a hole stay.

    Args:
        slices: Work on each z slice alone.
        type: The result's type. It rounds half to even and saturates, once, at the end. Labels must
            fit it.
    """


@operation
def find_spots(
    image: t.ImageLike,
    /,
    sigma: t.Lengths,
    threshold: t.Number,
    *,
    labels: t.ImageLike | None = None,
    slices: bool = False,
) -> Table:
    """List bright spots, placed to a fraction of a voxel.

    A row for each maximum of the Laplacian of Gaussian, negated and scaled by sigma^2, in raster
    order. x, y and z are in voxels from 0, at the top of a parabola along each axis; world_x,
    world_y and world_z are that point in the world; value is the maximum's own; label is the one at
    its voxel, or 0; and t is there if the image has time. The image is reflected at its border,
    where a spot keeps its voxel's place across that border. For dark spots, invert first.

    Args:
        sigma: The standard deviation of a spot: about its radius over 1.4 in 2D, or 1.7 in 3D.
        threshold: Keep the spots whose value is above this. A spot of that sigma has a value of
            about half its height over the background.
        labels: Labels or a mask, to say which object each spot lies in.
        slices: Work on each z slice alone.
    """


@operation
def flip(
    image: t.ImageLike,
    /,
    axis: Literal['x', 'y', 'z', 't', 'c'],
    *,
    type: t.PixelType | None = None,
) -> Image:
    """Reverse an axis.

    Keeps the type. The direction and the origin change with the voxels, so that each keeps its
    place in the world; to mirror the world itself, resample with a transform.

    Args:
        axis: The axis to reverse.
        type: The result's type. It rounds half to even and saturates, once, at the end. Labels must
            fit it.
    """


@operation
def frame(
    image: t.ImageLike,
    /,
    index: t.Integer,
    *,
    type: t.PixelType | None = None,
) -> Image:
    """Pick one time point.

    Drops the t axis, and keeps the type. The other time points are not computed.

    Args:
        index: Which one, from 0.
        type: The result's type. It rounds half to even and saturates, once, at the end. Labels must
            fit it.
    """


@operation
def frangi(
    image: t.ImageLike,
    /,
    scales: t.Text,
    *,
    dark: bool = False,
    border: Literal['nearest', 'constant', 'reflect', 'mirror', 'wrap'] = 'nearest',
    fill: t.Number = 0,
    slices: bool = False,
    type: t.PixelType | None = None,
) -> Image:
    """Enhance vessels and other ridges.

    Frangi's vesselness, from 0 to 1, at the scale where it is greatest. It comes from the
    eigenvalues of sigma^2 times the Hessian, whose derivatives are gaussian's, with alpha = beta =
    0.5 and gamma half the largest Hessian norm at any scale. Each channel and time point has its
    own gamma. A ridge of the wrong sign gives 0, as does an image that is flat to within rounding.
    A NaN spoils only its own windows. Give the scales a unit where the spacing is uneven. Gives
    float32, or float64 from float64.

    Args:
        scales: Standard deviations, each for all axes, such as 1,2,4 or 0.5,1mm. Use about the
            radii of the ridges to be found.
        dark: Find dark ridges on a bright ground.
        border: What lies outside the image, by SciPy's names.
        fill: The value outside the image, for border=constant.
        slices: Work on each z slice alone.
        type: The result's type. It rounds half to even and saturates, once, at the end. Labels must
            fit it.
    """


@operation
def gaussian(
    image: t.ImageLike,
    /,
    sigma: t.Lengths = 0,
    *,
    truncate: t.Number = 4,
    order: t.Integers = 0,
    border: Literal['nearest', 'constant', 'reflect', 'mirror', 'wrap'] = 'nearest',
    fill: t.Number = 0,
    slices: bool = False,
    fwhm: t.Lengths | None = None,
    time_sigma: t.Number = 0,
    type: t.PixelType | None = None,
) -> Image:
    """Blur, or take smoothed derivatives.

    SciPy's gaussian_filter: the radius is int(truncate * sigma + 0.5), and the weights sum to 1. A
    constant stays to about 1e-6 of itself, so exactly with an 8- or 16-bit type=. A derivative is
    per unit length and has a radius of at least 1; it gives 1 on x or on x^2/2, and 0 on a
    constant, to within rounding. Gives float32, or float64 from float64.

    Args:
        sigma: The standard deviation. 0 leaves an axis alone. Give this, fwhm or time_sigma.
        truncate: The radius, in standard deviations.
        order: The order of the derivative along each axis.
        border: What lies outside the image, by SciPy's names.
        fill: The value outside the image, for border=constant.
        slices: Work on each z slice alone.
        fwhm: In place of sigma: the full width at half the height, which is 2.355 sigma.
        time_sigma: The standard deviation along t, in time points.
        type: The result's type. It rounds half to even and saturates, once, at the end. Labels must
            fit it.
    """


@operation
def gradient_magnitude(
    image: t.ImageLike,
    /,
    *,
    sigma: t.Lengths = 0,
    border: Literal['nearest', 'constant', 'reflect', 'mirror', 'wrap'] = 'nearest',
    fill: t.Number = 0,
    slices: bool = False,
    type: t.PixelType | None = None,
) -> Image:
    """Find edges: the steepness at each voxel.

    The length of the gradient, per unit length: from central differences, as ITK's
    GradientMagnitude, or with sigma from gaussian's first derivatives. Gives float32, or float64
    from float64.

    Args:
        sigma: The standard deviation of the Gaussian whose derivatives are taken. 0 gives central
            differences.
        border: What lies outside the image, by SciPy's names.
        fill: The value outside the image, for border=constant.
        slices: Work on each z slice alone.
        type: The result's type. It rounds half to even and saturates, once, at the end. Labels must
            fit it.
    """


@operation
def gray(
    image: t.ImageLike,
    /,
    *,
    type: t.PixelType | None = None,
) -> Image:
    """Mix a colour image into one channel.

    0.299 R + 0.587 G + 0.114 B. Alpha is ignored, and a grey image keeps its values. Channels that
    are not colour are refused. Gives float32, or float64 from float64.

    Args:
        type: The result's type. It rounds half to even and saturates, once, at the end. Labels must
            fit it.
    """


@operation
def hessian(
    image: t.ImageLike,
    /,
    sigma: t.Lengths,
    *,
    border: Literal['nearest', 'constant', 'reflect', 'mirror', 'wrap'] = 'nearest',
    fill: t.Number = 0,
    slices: bool = False,
    type: t.PixelType | None = None,
) -> Image:
    """Tell blobs, tubes and sheets apart: the eigenvalues of the Hessian.

    A channel for each axis, the largest value first, by sign and not by size. The derivatives are
    gaussian's, per unit length squared, and are not scaled by sigma. A bright blob has all of them
    negative, a tube all but the first, and a sheet only the last. Gives float32, or float64 from
    float64.

    Args:
        sigma: The standard deviation of the Gaussian whose derivatives are taken. 0 gives central
            differences.
        border: What lies outside the image, by SciPy's names.
        fill: The value outside the image, for border=constant.
        slices: Work on each z slice alone.
        type: The result's type. It rounds half to even and saturates, once, at the end. Labels must
            fit it.
    """


@operation
def histogram(
    image: t.ImageLike,
    /,
    *,
    bins: t.Integer = 256,
    range: t.Range | None = None,
    exact: bool = True,
) -> Table:
    """Count the values in equal bins.

    NumPy's histogram, of all channels and time points together. A row for each bin: lower, upper
    and count. A bin includes its lower edge, and the last its upper edge too. NaN and the
    infinities are in no bin.

    Args:
        bins: How many equal bins.
        range: The outer edges. Without it, the least and greatest finite values.
        exact: If false, a value within half a bin of the next bin may count there, which is much
            quicker with tens of thousands of bins.
    """


@operation
def hysteresis(
    image: t.ImageLike,
    /,
    lower: t.Number,
    upper: t.Number,
    *,
    connectivity: Literal['face', 'edge', 'full'] = 'face',
    slices: bool = False,
    type: t.PixelType | None = None,
) -> Image:
    """Keep what is above one level and connected to what is above another.

    scikit-image's apply_hysteresis_threshold: a mask of the connected objects of x > lower in which
    some x > upper. Values are compared as real numbers, and NaN is outside.

    Args:
        lower: Every voxel of an object is above this.
        upper: At least one voxel of an object is above this.
        connectivity: What neighbours share: 6, 18 or 26 of them in 3D, and 4, 8 or 8 in 2D.
        slices: Work on each z slice alone.
        type: The result's type. It rounds half to even and saturates, once, at the end. Labels must
            fit it.
    """


@operation
def ifft(
    image: t.ImageLike,
    /,
    *,
    centred: bool = False,
    slices: bool = False,
    real: bool = False,
    type: t.PixelType | None = None,
) -> Image:
    """The inverse of fft.

    SciPy's ifftn over x, y and z, which divides by the number of voxels. Takes two channels, the
    real and imaginary parts, or one that is real. A time point must fit the device.

    Args:
        centred: The spectrum has frequency 0 at size / 2, rounded down, as after fftshift.
        slices: Work on each z slice alone.
        real: Give only the real part, as one channel, in half the time.
        type: The result's type. It rounds half to even and saturates, once, at the end. Labels must
            fit it.
    """


@operation
def invert(
    image: t.ImageLike,
    /,
    *,
    type: t.PixelType | None = None,
) -> Image:
    """Swap dark and bright.

    Gives the type's maximum - x for unsigned integers, -1 - x for signed ones, 1 - x for floats,
    and logical not for a mask. Keeps the type, and leaves a colour image's alpha alone. Labels give
    the mask of their background.

    Args:
        type: The result's type. It rounds half to even and saturates, once, at the end. Labels must
            fit it.
    """


@operation
def invert_field(
    image: t.ImageLike,
    /,
    *,
    like: t.ImageLike | None = None,
    type: t.PixelType | None = None,
) -> Image:
    """The field that undoes a field of displacements.

    At each world point q, the v for which q + v + field(q + v) is q, with the field interpolated
    linearly: what ITK's InvertDisplacementField approaches. It is right to a thousandth of a voxel
    where the field does not fold; where it does, the nearest that was found. The field may hold a
    large affine part, by which it is continued past its edge. A time point of the field must fit
    the device.

    Args:
        like: An image whose grid the result takes, such as the moving one of a registration. Its
            pixels are not read.
        type: The result's type. It rounds half to even and saturates, once, at the end. Labels must
            fit it.
    """


@operation
def jacobian(
    image: t.ImageLike,
    /,
    *,
    type: t.PixelType | None = None,
) -> Image:
    """How much a field of displacements changes volume.

    The determinant of the derivative of p + field(p), in the world's axes: 1 where volume is kept,
    and 0 or less where the field folds. As in ITK's DisplacementFieldJacobianDeterminant,
    differences are central, and the field repeats its edge.

    Args:
        type: The result's type. It rounds half to even and saturates, once, at the end. Labels must
            fit it.
    """


@operation
def keep_labels(
    image: t.ImageLike,
    /,
    *,
    min_size: t.Size | None = None,
    max_size: t.Size | None = None,
    largest: t.Integer | None = None,
    touching_border: bool = True,
    renumber: bool = False,
    type: t.PixelType | None = None,
    ids: t.Text | None = None,
    where: t.Text | None = None,
    intensity: t.ImageLike | None = None,
    each: bool = False,
    border_axes: t.Text | None = None,
    connectivity: Literal['face', 'edge', 'full'] = 'face',
) -> Image:
    """Keep objects by size, place, number or any measurement.

    An object is all the voxels of one value other than 0, and keeps its number. A mask is first
    taken apart by label, and the objects that are kept are numbered from 1; so is an image with no
    role and one value besides 0, unless ids or each is given. Sizes are inclusive, and ties for
    largest go to the lower label. Each time point stands alone. Reports count.  where may name any
    column that measure gives for the labels and the intensity, those of shape and distribution too,
    in measure's units. It is computed in float64.  With each, the other tests take whole objects
    first. Then `largest=1` leaves every label its largest piece, or of equal ones the first in
    raster order.

    Args:
        min_size: Drop smaller objects.
        max_size: Drop larger objects.
        largest: Of the objects that pass the other tests, keep this many.
        touching_border: Keep objects that touch the image's border.
        renumber: Number those that are kept from 1, in the order of their old labels.
        type: The result's type, which must hold its labels. Without it, uint32, but 64-bit labels
            that keep their numbers keep their type.
        ids: Keep only these labels, such as 3,5.
        where: Keep the objects for which a calc expression over measure's columns is true, such as
            `mean > 200 && roundness > 0.8`.
        intensity: The image behind the columns of where that need one.
        each: Apply the sizes and largest to the connected pieces of each label.
        border_axes: Drop the objects that touch the border along these axes, such as xy.
        connectivity: What neighbours share: 6, 18 or 26 of them in 3D, and 4, 8 or 8 in 2D.
    """


@operation
def label(
    image: t.ImageLike,
    /,
    *,
    connectivity: Literal['face', 'edge', 'full'] = 'face',
    slices: bool = False,
    footprint: t.Matrix | None = None,
    type: t.PixelType | None = None,
) -> Image:
    """Number the connected objects.

    SciPy's label: any value but 0 is foreground, and objects are numbered from 1 in the raster
    order of their first voxels, the same on every device. Each time point is numbered alone; with
    slices, the numbers go on from slice to slice. Gives uint32, and reports count. On labels only
    equal values are connected, so objects that touch stay apart, and each piece of an object gets a
    number of its own.

    Args:
        connectivity: What neighbours share: 6, 18 or 26 of them in 3D, and 4, 8 or 8 in 2D.
        slices: Work on each z slice alone.
        footprint: In place of connectivity and slices, any neighbours: a voxel is connected to
            those under the non-zero cells of this, centred on it at size / 2. It is slower, and
            needs each time point whole on the device.
        type: The result's type. It rounds half to even and saturates, once, at the end. Labels must
            fit it.
    """


@operation
def laplacian(
    image: t.ImageLike,
    /,
    *,
    sigma: t.Lengths = 0,
    border: Literal['nearest', 'constant', 'reflect', 'mirror', 'wrap'] = 'nearest',
    fill: t.Number = 0,
    slices: bool = False,
    type: t.PixelType | None = None,
) -> Image:
    """Find blobs and ridges: the sum of the second derivatives.

    Per unit length squared: from second differences, as ITK's Laplacian, or with sigma from
    gaussian's second derivatives. A bright spot is negative. Gives float32, or float64 from
    float64.

    Args:
        sigma: The standard deviation of the Gaussian whose derivatives are taken. 0 gives central
            differences.
        border: What lies outside the image, by SciPy's names.
        fill: The value outside the image, for border=constant.
        slices: Work on each z slice alone.
        type: The result's type. It rounds half to even and saturates, once, at the end. Labels must
            fit it.
    """


@operation
def list_voxels(
    image: t.ImageLike,
    /,
    *,
    without: t.Number | None = None,
) -> Table:
    """List the voxels of an image of integers, grouped by value.

    SciPy's value_indices. A row for each voxel: value, and its index along each of x, y, z and t
    that the image has. Rows are in the order of the values, and then in raster order. The table
    must fit the host's memory.

    Args:
        without: Leave out the voxels of this value.
    """


@operation
def local_maxima(
    image: t.ImageLike,
    /,
    *,
    h: t.Number = 0,
    slices: bool = False,
    type: t.PixelType | None = None,
) -> Image:
    """Mark the peaks.

    scikit-image's local_maxima, or with h its h_maxima: a mask of the voxels and whole plateaus
    that are higher than all that they touch, at corners and on the border too. A constant image has
    none, nor has one whose range is less than h. NaN is lowest. With h, it needs each time point
    whole on the device.

    Args:
        h: Keep only the maxima from which every way to a higher one dips by at least this much.
        slices: Work on each z slice alone.
        type: The result's type. It rounds half to even and saturates, once, at the end. Labels must
            fit it.
    """


@operation
def local_threshold(
    image: t.ImageLike,
    /,
    radius: t.Lengths,
    *,
    method: Literal['sauvola', 'niblack', 'mean'] = 'sauvola',
    k: t.Number = 0.2,
    range: t.Number | None = None,
    offset: t.Number = 0,
    border: Literal['nearest', 'constant', 'reflect', 'mirror', 'wrap'] = 'mirror',
    fill: t.Number = 0,
    slices: bool = False,
    type: t.PixelType | None = None,
) -> Image:
    """Threshold at a level that follows the neighbourhood, as under uneven light.

    The mask x > t - offset. With m the mean and s the deviation of the box of size 2 * radius + 1,
    t is m * (1 + k * (s / range - 1)) for sauvola, m - k * s for niblack, and m for mean, as in
    scikit-image. Give range for an image that fills little of its type, such as 12 bits in a
    uint16. A box that holds a NaN gives 0.

    Args:
        radius: How far the box reaches. It should be wider than the objects.
        method: The rule that gives the threshold.
        k: Above 0 for dark objects on a bright ground, which is then what is marked; below 0 for
            bright objects.
        range: Sauvola's r, the greatest deviation. Without it, half the range of the integer type
            that the values came from, or else 1.
        offset: What to subtract from the threshold.
        border: What lies outside the image, by SciPy's names.
        fill: The value outside the image, for border=constant.
        slices: Work on each z slice alone.
        type: The result's type. It rounds half to even and saturates, once, at the end. Labels must
            fit it.
    """


@operation
def lut(
    image: t.ImageLike,
    /,
    table: t.ImageLike,
    *,
    type: t.PixelType | None = None,
) -> Image:
    """Replace integers by the entries of a table.

    Gives the table's type. A value outside the table takes its first or last entry. A table with
    channels gives those channels to an image with one, and otherwise has one for each of the
    image's. Labels stay labels under a table of integers with one channel.

    Args:
        table: An image of one row, with an entry for each value from 0.
        type: The result's type. It rounds half to even and saturates, once, at the end. Labels must
            fit it.
    """


@operation
def mask(
    image: t.ImageLike,
    /,
    mask: t.ImageLike,
    *,
    fill: t.Number = 0,
    type: t.PixelType | None = None,
) -> Image:
    """Keep what a mask marks, and fill the rest.

    Keeps the type. A mask with one channel serves every channel, one with no time every time point,
    and a 2D one every slice.

    Args:
        mask: Keep the samples where this image is not 0.
        fill: What the others become. An integer image must be able to hold it.
        type: The result's type. It rounds half to even and saturates, once, at the end. Labels must
            fit it.
    """


@operation
def mean(
    image: t.ImageLike,
    /,
    radius: t.Lengths,
    *,
    border: Literal['nearest', 'constant', 'reflect', 'mirror', 'wrap'] = 'nearest',
    fill: t.Number = 0,
    slices: bool = False,
    type: t.PixelType | None = None,
) -> Image:
    """Blur with the average of a box.

    SciPy's uniform_filter of size 2 * radius + 1. A constant stays exactly that constant, and a NaN
    or an infinity reaches only the windows that hold it. A large radius takes little longer than a
    small one. Gives float32, or float64 from float64.

    Args:
        radius: How far the box reaches, rounded down to whole voxels.
        border: What lies outside the image, by SciPy's names.
        fill: The value outside the image, for border=constant.
        slices: Work on each z slice alone.
        type: The result's type. It rounds half to even and saturates, once, at the end. Labels must
            fit it.
    """


@operation
def measure(
    image: t.ImageLike,
    /,
    *,
    intensity: t.ImageLike | None = None,
    columns: t.Text | None = None,
    parent: t.ImageLike | None = None,
    children: t.ImageLike | None = None,
) -> Table:
    """Size, position, shape and intensity of each labelled object.

    A row for each label that is present: label, count, volume, unit, centroid_x/y/z (as an index),
    world_x/y/z, start_x/y/z and stop_x/y/z (half-open); with intensity also min, max, mean, std
    (ddof 0) and sum. unit is that of lengths: volume is in its cube, or its square in 2D. Each time
    point and each channel of the intensity has its own rows, marked by the columns t and channel,
    and labels without time serve every time point. A NaN spoils the intensities of its own object.
    Every device gives the same digits.  `columns=shape` adds, in that unit, surface (by Crofton's
    formula; the perimeter in 2D), roundness (the surface of a ball of the same volume, over the
    object's; it can pass 1 for a few voxels) and feret (the greatest distance between two voxels'
    centres). These are ITK's, but where the spacing is uneven: there Crofton's directions are
    weighted for it, and ITK's surface can be out by a third or more. It also adds scikit-image's
    axis_major, axis_middle and axis_minor (of the ellipsoid with the same moments; in 2D the last
    two are equal), euler (pieces, less tunnels, plus cavities, with full connectivity) and solidity
    (the share that it fills of the voxels in its convex hull). Outside the image is background.
    `columns=distribution` adds median, p10, p25, p75 and p90, which are exact and interpolate as
    NumPy's do, and SciPy's skewness and kurtosis (excess), which are 0 where all values are equal.
    parent is the label of that image which the object overlaps most: the lower of two that tie, and
    0 if there is none. children counts the objects of that image whose parent it is; a mask, or an
    image with no role and one value besides 0, is first taken apart by label.

    Args:
        intensity: An image whose values within each object are measured too.
        columns: Further columns: shape, distribution, or both as shape,distribution.
        parent: Labels that the objects lie in, for the column parent.
        children: Labels or a mask of what lies in the objects, for the column children.
    """


@operation
def median(
    image: t.ImageLike,
    /,
    radius: t.Lengths,
    *,
    shape: Literal['box', 'ball'] = 'box',
    border: Literal['nearest', 'constant', 'reflect', 'mirror', 'wrap'] = 'nearest',
    fill: t.Number = 0,
    slices: bool = False,
    type: t.PixelType | None = None,
) -> Image:
    """Remove speckle and keep edges: the middle value of each neighbourhood.

    SciPy's median_filter. Exact, and keeps the type. A NaN in the window gives NaN. Windows of up
    to 125 voxels are much the fastest; the cost of a larger one grows with its cross-section, not
    its volume.  On labels a voxel takes the one that fills over half of its window, and if none
    does it keeps its own.

    Args:
        radius: How far the window reaches. 0 leaves an axis alone.
        shape: A box reaches floor(radius); a ball holds the offsets d with sum((d / radius)^2) <=
            1.
        border: What lies outside the image, by SciPy's names.
        fill: The value outside the image, for border=constant.
        slices: Work on each z slice alone.
        type: The result's type. It rounds half to even and saturates, once, at the end. Labels must
            fit it.
    """


@operation
def merge(
    image: t.ImageLike,
    /,
    b: t.ImageLike,
    *,
    c: t.ImageLike | None = None,
    d: t.ImageLike | None = None,
    type: t.PixelType | None = None,
) -> Image:
    """Join images as channels.

    The current image's channels come first. An image with no time serves every time point, and a 2D
    image every slice. Images of different types give the narrowest type that holds them all
    exactly.

    Args:
        b: The image whose channels come next.
        c: A third.
        d: A fourth.
        type: The result's type. It rounds half to even and saturates, once, at the end. Labels must
            fit it.
    """


@operation
def mesh(
    image: t.ImageLike,
    /,
    *,
    level: t.Number | None = None,
    smooth: t.Number = 0,
) -> Mesh:
    """A closed surface of triangles around each label, or at a level.

    Marching cubes, in world coordinates (LPS) and the image's unit, with faces that are counter-
    clockwise from outside under any direction. Each label has a closed manifold of its own, halfway
    between its voxels and the others, and voxels are connected through faces. The image's border
    closes a surface, and a 2D image is one voxel thick. Smoothing moves no vertex as far as half a
    voxel. It hardly shrinks a large object, but parts that are a few voxels wide get thinner, so
    take volumes from measure. The mesh belongs to a table with a row for each time point:
    vertex_count, face_count and unit. Writing that table as .stl, .ply or .obj saves the mesh. PLY
    gives each vertex its label, and OBJ has a named object for each.

    Args:
        level: For a grey image: enclose what is above this value, and interpolate where the surface
            lies.
        smooth: Smooth away steps of about this many voxels. 1 or 2 suits most masks.
    """


@operation
def multi_otsu(
    image: t.ImageLike,
    /,
    *,
    classes: t.Integer = 3,
    mask: t.ImageLike | None = None,
    slices: bool = False,
    type: t.PixelType | None = None,
) -> Image:
    """Part the values into several classes, by Otsu's rule.

    scikit-image's threshold_multiotsu, on the bins of otsu. Gives uint8 labels: how many thresholds
    each voxel is above, so the darkest class is 0. If there are fewer values than classes, the
    highest classes stay empty. Reports threshold: classes - 1 rising values for each time point, or
    with slices for each slice.

    Args:
        classes: How many classes to make.
        mask: Count only the voxels where this image is not 0. The others become 0.
        slices: Work on each z slice alone.
        type: The result's type. It rounds half to even and saturates, once, at the end. Labels must
            fit it.
    """


@operation
def nearest_background(
    image: t.ImageLike,
    /,
    *,
    metric: Literal['euclidean', 'taxicab', 'chessboard'] = 'euclidean',
    ties: Literal['first', 'last'] = 'first',
    type: t.PixelType | None = None,
) -> Image:
    """The index of the background voxel that is nearest to each voxel.

    The indices of SciPy's distance transforms, as int32 channels for x, y and z, which remap takes.
    Any value but 0 is foreground, and an image with no background gives -1. The time grows only
    with the number of voxels. It needs each time point whole on the device.

    Args:
        metric: euclidean follows the spacing. The others count steps: through faces, or through
            corners too.
        ties: Which of several equally near voxels: that with the least x, then y, then z; or that
            with the greatest z, then y, then x. For chessboard only the first of these axes decides
            so.
        type: The result's type. It rounds half to even and saturates, once, at the end. Labels must
            fit it.
    """


@operation
def neighbours(
    image: t.ImageLike,
    /,
) -> Table:
    """Which objects touch, and over what area.

    A row for each pair of labels whose voxels share a face: label, other (the higher of the two),
    faces (how many), contact (their area, or their length in 2D), unit (that of lengths), and t
    where there is time. The background is no one's neighbour. For objects that are only near each
    other, dilate the labels first.
    """


@operation
def nl_means(
    image: t.ImageLike,
    /,
    *,
    patch: t.Lengths | None = None,
    search: t.Lengths | None = None,
    strength: t.Number | None = None,
    noise: t.Number | None = None,
    rician: bool = False,
    border: Literal['nearest', 'constant', 'reflect', 'mirror', 'wrap'] = 'nearest',
    fill: t.Number = 0,
    slices: bool = False,
    type: t.PixelType | None = None,
) -> Image:
    """Remove noise by averaging voxels whose surroundings look alike.

    Non-local means. Each voxel in the search box has the weight exp(-max(d - 2 * noise^2, 0) /
    strength^2), where d is the mean squared difference between its patch and the centre's. With
    rician the squares are averaged, and the result is the root of that less 2 * noise^2, or 0. An
    estimate of the noise is made for each channel and time point, from the median of the second
    differences within slices, and is reported as noise. It is too low for an image that has been
    interpolated or smoothed. A patch with NaN in it matches no other. Gives float32, or float64
    from float64.

    Args:
        patch: The radius of the boxes that are compared. Without it, 2 in 2D and 1 in 3D.
        search: The radius of the box that is averaged. Without it, 6 in 2D and 3 in 3D.
        strength: In the image's values; more smooths more. Without it, 0.8 * noise.
        noise: The noise's standard deviation. Without it, 0 if strength is given and rician is not,
            and otherwise it is estimated.
        rician: Remove the bias that noise gives the dark parts of an MRI scan.
        border: What lies outside the image, by SciPy's names.
        fill: The value outside the image, for border=constant.
        slices: Work on each z slice alone.
        type: The result's type. It rounds half to even and saturates, once, at the end. Labels must
            fit it.
    """


@operation
def normalize(
    image: t.ImageLike,
    /,
    *,
    mask: t.ImageLike | None = None,
    type: t.PixelType | None = None,
) -> Image:
    """Shift and scale to a mean of 0 and a deviation of 1.

    (x - mean) / std, with ddof 0, for each channel and time point alone. NaN and the infinities
    have no part in those two, and stay as they are. Where std is 0 only the mean is subtracted.
    Reports mean and std. Gives float32, or float64 from float64.

    Args:
        mask: Take the mean and the deviation only where this image is not 0. All voxels are still
            mapped.
        type: The result's type. It rounds half to even and saturates, once, at the end. Labels must
            fit it.
    """


@operation
def opening(
    image: t.ImageLike,
    /,
    *,
    radius: t.Lengths | None = None,
    shape: Literal['ball', 'box'] = 'ball',
    footprint: t.Matrix | None = None,
    border: Literal['nearest', 'constant', 'reflect', 'mirror', 'wrap'] | None = None,
    fill: t.Number = 0,
    slices: bool = False,
    type: t.PixelType | None = None,
) -> Image:
    """Remove bright specks that the shape does not fit in.

    erode, then dilate, with the same parameters. On labels each object is opened alone.

    Args:
        radius: How far the shape reaches. Give this or footprint.
        shape: A ball holds the offsets d with sum((d / radius)^2) <= 1; a box reaches
            floor(radius).
        footprint: Any shape: the non-zero voxels of an image, or of text such as 0,1,0;1,1,1;0,1,0,
            centred at size / 2.
        border: What lies outside the image, by SciPy's names. Without it, voxels outside are
            ignored.
        fill: The value outside the image, for border=constant.
        slices: Work on each z slice alone.
        type: The result's type. It rounds half to even and saturates, once, at the end. Labels must
            fit it.
    """


@operation
def otsu(
    image: t.ImageLike,
    /,
    *,
    type: t.PixelType | None = None,
) -> Image:
    """Threshold at the level that best splits the histogram.

    The mask x > t, where t is the first maximum of the variance between the two classes. 8- and
    16-bit integers have a bin for each value; other types have 256 from min to max, and t is a
    bin's centre. NaN is skipped, and a constant image gives an empty mask. Each time point has its
    own t. Reports threshold. On labels it parts the objects from the background. auto_threshold has
    other methods, and takes a mask.

    Args:
        type: The result's type. It rounds half to even and saturates, once, at the end. Labels must
            fit it.
    """


@operation
def outline(
    image: t.ImageLike,
    /,
    *,
    connectivity: Literal['face', 'edge', 'full'] = 'face',
    slices: bool = False,
    type: t.PixelType | None = None,
) -> Image:
    """Keep each object's outermost voxels.

    scikit-image's find_boundaries with mode=inner, in each object's own label: a voxel stays if a
    neighbour has another value, so objects that touch each get an outline there. The image's border
    is not an object's; pad first to close what it cuts. For a thicker rim, subtract an erosion.

    Args:
        connectivity: What neighbours share: 6, 18 or 26 of them in 3D, and 4, 8 or 8 in 2D.
        slices: Work on each z slice alone.
        type: The result's type. It rounds half to even and saturates, once, at the end. Labels must
            fit it.
    """


@operation
def pad(
    image: t.ImageLike,
    /,
    *,
    before: t.Lengths = 0,
    after: t.Lengths = 0,
    border: Literal['nearest', 'constant', 'reflect', 'mirror', 'wrap'] = 'nearest',
    fill: t.Number = 0,
    type: t.PixelType | None = None,
) -> Image:
    """Add voxels around the image.

    NumPy's pad, at any width. Keeps the type, which must hold fill, and every voxel keeps its place
    in the world. A physical length goes to the nearest voxel.

    Args:
        before: How many voxels to add before the first.
        after: How many to add after the last.
        border: What lies outside the image, by SciPy's names.
        fill: The value outside the image, for border=constant.
        type: The result's type. It rounds half to even and saturates, once, at the end. Labels must
            fit it.
    """


@operation
def paint(
    image: t.ImageLike,
    /,
    table: t.TableLike,
    column: t.Text,
    *,
    type: t.PixelType = 'float32',
) -> Image:
    """Give each object a value from a table.

    scikit-image's map_array. An object is all the voxels of one value other than 0, as for measure,
    and takes the value in the row of its label. The background, and objects with no row, are 0. If
    the image has time and the table a column t, each time point takes its own rows.

    Args:
        table: A table with a column label, such as measure gives.
        column: The column whose values the objects take.
        type: The result's type. An integer type must hold the values exactly.
    """


@operation
def percentile(
    image: t.ImageLike,
    /,
    radius: t.Lengths,
    q: t.Number,
    *,
    shape: Literal['box', 'ball'] = 'box',
    border: Literal['nearest', 'constant', 'reflect', 'mirror', 'wrap'] = 'nearest',
    fill: t.Number = 0,
    slices: bool = False,
    type: t.PixelType | None = None,
) -> Image:
    """Estimate a background or an envelope: a percentile of each neighbourhood.

    SciPy's percentile_filter: of a window's n values in rising order, the one at index int(n * q /
    100), from 0. Exact, and keeps the type. A NaN in the window gives NaN. It costs what median
    does.

    Args:
        radius: How far the window reaches. 0 leaves an axis alone.
        shape: A box reaches floor(radius); a ball holds the offsets d with sum((d / radius)^2) <=
            1.
        border: What lies outside the image, by SciPy's names.
        fill: The value outside the image, for border=constant.
        slices: Work on each z slice alone.
        q: The percentile: 0 is the minimum, 50 the median and 100 the maximum.
        type: The result's type. It rounds half to even and saturates, once, at the end. Labels must
            fit it.
    """


@operation
def preview(
    image: t.ImageLike,
    /,
    *,
    labels: t.ImageLike | None = None,
    window: t.Text | None = None,
    over: t.ImageLike | None = None,
    over_window: t.Text | None = None,
    checkers: bool = False,
    marks: bool = True,
    type: t.PixelType | None = None,
) -> Image:
    """Make a picture to look at.

    An RGB picture of the middle time point, true to the spacing: three planes of a volume side by
    side, 256 to 512 pixels along its longest axis, or a 2D image at 256 to 1024. The planes are the
    middle ones, or those with the most labelled voxels. An image with a direction is turned as
    radiologists view it. Each channel is windowed from 0.5% to 99.5% of what is shown, and DICOM's
    MONOCHROME1 is inverted. One is grey, two are green and magenta, and of more the first three are
    red, green and blue. A colour image keeps its colours, and loses its alpha. An image of labels
    is filled in their colours.  With over, the image is green and that one magenta, which make grey
    where they agree. It is placed by world coordinates, so this shows how two scans lie before a
    registration as well as after. Colour images are then shown by their brightness.  An image in mm
    with a direction has the patient's sides marked: L and R, A and P, S and I. One whose spacing
    has a unit gets a scale bar.

    Args:
        labels: Labels or a mask on the same grid, whose objects are outlined.
        window: The values for black and white, such as 0,4095; or for CT one of abdomen (-160,240),
            bone (-500,1300), brain (0,80), liver (-45,105), lung (-1350,150) and mediastinum
            (-125,225).
        over: A second image, on any grid, to show in the same place.
        over_window: The window of that image.
        checkers: Show the two in grey, in alternate squares, which suits unlike contrasts.
        marks: Write the patient's sides and a scale bar, where those are known.
        type: The result's type. It rounds half to even and saturates, once, at the end. Labels must
            fit it.
    """


@operation
def project(
    image: t.ImageLike,
    /,
    *,
    axis: Literal['x', 'y', 'z', 't'] = 'z',
    method: Literal['max', 'min', 'mean', 'sum', 'std', 'argmax', 'median'] = 'max',
    type: t.PixelType | None = None,
) -> Image:
    """Take the maximum, mean, median or another statistic along an axis.

    Drops the axis. The spatial axes that remain become x and y, and lie in the world where the
    first slice did. max and min keep the type, and argmax gives the index of the first maximum as
    uint32. The others give float32, or float64 from float64: mean and sum are accurate at any
    length, std has ddof 0, and the median of an even number is midway between two. A NaN spoils its
    own line, and is argmax's maximum.

    Args:
        axis: The axis to look along.
        method: What to take of each line of samples.
        type: The result's type, to which a sum or mean is rounded only once.
    """


@operation
def psf(
    image: t.ImageLike,
    /,
    na: t.Number,
    wavelength: t.Text,
    immersion: t.Number,
    *,
    sample: t.Number | None = None,
    depth: t.Text = '0',
    kind: Literal['widefield', 'confocal'] = 'widefield',
    excitation: t.Text | None = None,
    pinhole: t.Number = 1,
    size: t.Integers | None = None,
    spacing: t.Lengths | None = None,
    type: t.PixelType | None = None,
) -> Image:
    """Model a microscope's point spread function.

    The scalar model of Gibson and Lanni, for deconvolve, on the axes and the spacing of the current
    image, whose pixels are not read. A voxel has the mean over its face, as a camera sees it. The
    best focus is at size / 2, rounded down, z goes deeper into the sample, and each channel sums to
    1. Gives float32. The command `voxcl psf` writes one to a file.

    Args:
        na: The objective's numerical aperture.
        wavelength: Of the emitted light, in nm or a given unit. A list such as 461,525 gives a
            channel for each.
        immersion: The refractive index before the objective: 1 for air, 1.33 for water, about 1.515
            for oil.
        sample: The sample's refractive index, if that differs. It tells more with depth.
        depth: Of the point below the cover slip, in um or a given unit.
        kind: The kind of microscope.
        excitation: For confocal: the laser's wavelength for each channel. Without it, nine tenths
            of the emitted one.
        pinhole: For confocal: the pinhole's diameter, in Airy units.
        size: In voxels. Without it, the PSF reaches 32 times as far as its first dark ring, or 8
            times for confocal, but no further than across the image.
        spacing: With a unit, in place of the image's.
        type: The result's type. It rounds half to even and saturates, once, at the end. Labels must
            fit it.
    """


@operation
def rank(
    image: t.ImageLike,
    /,
    footprint: t.Matrix,
    *,
    index: t.Integer | None = None,
    border: Literal['nearest', 'constant', 'reflect', 'mirror', 'wrap'] = 'nearest',
    fill: t.Number = 0,
    type: t.PixelType | None = None,
) -> Image:
    """The median, or any other rank, of a neighbourhood of any shape.

    SciPy's rank_filter, for windows that median and percentile do not have: even, off-centre or
    irregular ones. Exact, and keeps the type. A NaN in the window gives NaN.

    Args:
        footprint: The window: the non-zero voxels of an image, or of text such as
            0,1,0;1,1,1;0,1,0, centred at size / 2.
        index: Which of the window's n values in rising order, from 0. Without it, the median: n /
            2, rounded down.
        border: What lies outside the image, by SciPy's names.
        fill: The value outside the image, for border=constant.
        type: The result's type. It rounds half to even and saturates, once, at the end. Labels must
            fit it.
    """


@operation
def reconstruct(
    image: t.ImageLike,
    /,
    marker: t.ImageLike,
    *,
    connectivity: Literal['face', 'full'] = 'full',
    slices: bool = False,
    type: t.PixelType | None = None,
) -> Image:
    """Grow a marker as far as the image lets it: reconstruction by dilation.

    scikit-image's reconstruction: each voxel gets the highest value that can spread to it from the
    marker without ever being above the image. A marker that is above the image is lowered to it.
    Exact, and keeps the type. A NaN stays, and lets nothing through.  On a mask it keeps the pieces
    that hold a voxel where the marker is not 0, which grows regions from seeds. On labels it does
    the same, and keeps their numbers; objects that touch are one piece. It needs each time point
    whole on the device.

    Args:
        marker: The values that spread. A mask or labels are seeds, from which the image's own
            values spread.
        connectivity: Whether values spread only through faces, or through corners too.
        slices: Work on each z slice alone.
        type: The result's type. It rounds half to even and saturates, once, at the end. Labels must
            fit it.
    """


@operation
def register(
    image: t.ImageLike,
    /,
    fixed: t.ImageLike,
    *,
    model: Literal['translation', 'rigid', 'similarity', 'affine', 'deformable'] = 'affine',
    metric: Literal['mi', 'ncc', 'mse'] | None = None,
    mask: t.ImageLike | None = None,
    initial: t.Matrix | None = None,
    smoothness: t.Number = 1,
    shrink: t.Integer = 1,
    interpolation: Literal['nearest', 'linear', 'cubic', 'labels'] | None = None,
    fill: t.Number = 0,
    type: t.PixelType | None = None,
) -> tuple[Image, t.Transform]:
    """Align with another image, and give the transform.

    The current image is the moving one. Gives it on the fixed grid, interpolated as by resample,
    and as a second result the transform: a matrix, or for deformable a whole field of
    displacements. The two images may differ in grid, orientation, field of view and contrast.
    Unless initial is given, it tries the headers, the centres of mass and a range of shifts and
    rotations (any angle in 2D, about 45 degrees in 3D), and goes on from the best through ever
    finer levels. Colour is fitted as grey, other channels and time points as their mean, and all
    are then moved alike; what is not finite is fitted as background. A device gives the same
    transform on every run. Reports metric, metric_before and metric_after, which is never the
    worse: a start that no fit improves is kept. Fails for a constant image, an empty mask, and
    images that do not overlap from the start that is given or any that is tried. Both images must
    fit the device, and deformable takes about 90 bytes more for each voxel of its finest level.

    Args:
        fixed: The image that the current one is moved onto.
        model: How the image may move. Each model starts from the ones before it.
        metric: Mattes' mutual information, the squared correlation in small windows, or the mean
            squared difference. Without it, mi for the linear models and ncc for the deformation.
        mask: Fit only where this image, on the fixed grid, is not 0.
        initial: A linear transform to start from, in place of a search.
        smoothness: How stiff a deformation is: a factor on the width of the blur that its field
            gets after each step.
        shrink: Leave out the levels that are finer than so many of the fixed image's voxels, which
            saves time and memory.
        interpolation: Without it, nearest for masks, labels and what is plainly either, and
            otherwise linear. labels gives smoother objects: the value whose indicator interpolates
            highest, and of equals the least.
        fill: The value of a point outside the image.
        type: The result's type. It rounds half to even and saturates, once, at the end. Labels must
            fit it.
    """


@operation
def remap(
    image: t.ImageLike,
    /,
    map: t.ImageLike,
    *,
    interpolation: Literal['nearest', 'linear', 'cubic', 'labels'] | None = None,
    fill: t.Number = 0,
    type: t.PixelType | None = None,
) -> Image:
    """Interpolate at given indices.

    OpenCV's remap, or SciPy's map_coordinates with x first: at each voxel of the map's grid, the
    image at the index that the map holds, interpolated as by resample. A map with no geometry and
    the image's shape is on the image's grid. An index that is not finite gives fill. A time point
    of the image must fit the device; the map and the result need not.

    Args:
        map: Indices into the image along x, y and z, as channels.
        interpolation: Without it, nearest for masks, labels and what is plainly either, and
            otherwise linear. labels gives smoother objects: the value whose indicator interpolates
            highest, and of equals the least.
        fill: The value of a point outside the image.
        type: The result's type. It rounds half to even and saturates, once, at the end. Labels must
            fit it.
    """


@operation
def reorient(
    image: t.ImageLike,
    /,
    *,
    to: t.Text = 'RAS',
    assume: t.Text | None = None,
    type: t.PixelType | None = None,
) -> Image:
    """Permute and flip the axes to point to given sides of the patient.

    ITK's DICOMOrient, and with RAS nibabel's as_closest_canonical. Nothing is interpolated, and
    every voxel keeps its place in the world, so an oblique image stays oblique. A 2D image keeps
    its two axes, in the order that they have in to. voxcl info shows an image's code.

    Args:
        to: The sides of the patient that x, y and z are to point to: L or R, A or P, and S or I, in
            any order.
        assume: Those that they point to now, for an image that has no direction.
        type: The result's type. It rounds half to even and saturates, once, at the end. Labels must
            fit it.
    """


@operation
def resample(
    image: t.ImageLike,
    /,
    *,
    spacing: t.Lengths | None = None,
    size: t.Integers | None = None,
    like: t.ImageLike | None = None,
    transform: t.Matrix | None = None,
    interpolation: Literal['nearest', 'linear', 'cubic', 'labels'] | None = None,
    fill: t.Number = 0,
    inverse: bool = False,
    fit: bool = False,
    antialias: bool = False,
    type: t.PixelType | None = None,
) -> Image:
    """Interpolate onto another grid.

    ITK's Resample. The grid is that of spacing, size or like, or with only a transform the image's
    own. A new spacing h' gives floor(n * h / h' + 0.5) voxels, at least 1, and keeps the image's
    outer corner in place. With spacing or size alone, a point past the edge takes the value there;
    otherwise a point is inside if its index is in [-0.5, n - 0.5), and the rest take fill. On a
    sheared grid, spacing gives a perpendicular one that holds all of the image, whose new corners
    are 0 for masks and labels, and fill if that is given. Unknown geometry counts as a spacing of 1
    at the origin, but an image with none at all shares the grid of any of its shape. nearest rounds
    half up and keeps the type and the role; the others give float32, or float64 from float64.
    linear is clamped at the edge. cubic is the B-spline of SciPy's map_coordinates with
    mode='mirror'; a NaN spoils it for about 13 voxels around, or 18 in float64. labels is ITK's
    LabelLinear. Give antialias when shrinking by much. With a field as the transform this is warp,
    on the field's grid unless another is given.

    Args:
        spacing: A new spacing, in the image's own unit unless it has one. 0 leaves an axis alone.
        size: A new number of voxels, over the same extent. 0 leaves an axis alone.
        like: An image whose grid and unit the result takes. Its pixels are not read.
        transform: From the result's world points to the image's, x first and in the result's unit:
            2 rows of 3 in 2D or 3 of 4 in 3D, with the shift last, and one more row for a
            perspective. Or a file of a transform, a field of displacements, or what register gave.
        interpolation: Without it, nearest for masks, labels and what is plainly either, and
            otherwise linear. labels gives smoother objects: the value whose indicator interpolates
            highest, and of equals the least.
        fill: The value of a point outside the image.
        inverse: Take the inverse of the transform.
        fit: Size the grid to hold all of the result.
        antialias: Blur first along each axis that shrinks, by a Gaussian of (factor - 1) / 2
            voxels, as scikit-image's resize does.
        type: The result's type. It rounds half to even and saturates, once, at the end. Labels must
            fit it.
    """


@operation
def rescale(
    image: t.ImageLike,
    /,
    *,
    in_range: t.Range = '0%,100%',
    out_range: t.Range = (0, 1),
    type: t.PixelType | None = None,
) -> Image:
    """Map one range of values linearly onto another.

    The result is clipped to out_range, and NaN stays. Percentiles are NumPy's, and exact. They are
    of the finite values of all time points together, for each channel alone unless the image is
    colour. With percentiles it reports lower and upper; where those are equal, that value goes to
    the start of out_range. Gives float32, or float64 from float64.

    Args:
        in_range: Two values, or two percentiles such as 1%,99.8%.
        out_range: What those two become.
        type: The result's type. It rounds half to even and saturates, once, at the end. Labels must
            fit it.
    """


@operation
def rotate(
    image: t.ImageLike,
    /,
    angle: t.Number,
    *,
    axis: Literal['x', 'y', 'z'] = 'z',
    fit: bool = False,
    interpolation: Literal['nearest', 'linear', 'cubic', 'labels'] | None = None,
    fill: t.Number = 0,
    type: t.PixelType | None = None,
) -> Image:
    """Turn about the centre.

    SciPy's rotate in the plane of the other two axes, with fit for its reshape: about z, a positive
    angle turns a picture anticlockwise. The angle is a true one under any spacing. The content
    turns in the world, and the grid keeps its axes. Values are interpolated as by resample.

    Args:
        angle: In degrees.
        axis: The image's axis to turn about.
        fit: Size the grid to hold all of the result.
        interpolation: Without it, nearest for masks, labels and what is plainly either, and
            otherwise linear. labels gives smoother objects: the value whose indicator interpolates
            highest, and of equals the least.
        fill: The value of a point outside the image.
        type: The result's type. It rounds half to even and saturates, once, at the end. Labels must
            fit it.
    """


@operation
def sample_spline(
    image: t.ImageLike,
    /,
    *,
    order: t.Integers = 3,
    matrix: t.Matrix | None = None,
    size: t.Integers = 0,
    x: t.ImageLike | None = None,
    y: t.ImageLike | None = None,
    z: t.ImageLike | None = None,
    border: Literal['nearest', 'constant', 'reflect', 'mirror', 'wrap'] = 'nearest',
    fill: t.Number = 0,
    beyond: Literal['extend', 'fill', 'repeat'] = 'extend',
    type: t.PixelType | None = None,
) -> Image:
    """Evaluate a B-spline of any order at given indices.

    SciPy's affine_transform and map_coordinates with prefilter=False, and with x first. The image
    holds the spline's coefficients, so an order above 1 blurs it unless it has been prefiltered;
    resample and remap do both steps. It works in indices, and a matrix gives a result with no
    geometry. Order 0 keeps the type, and the others give float32, or float64 from float64. With
    images of indices, a time point of the image must fit the device.

    Args:
        order: The spline's degree along each axis: 0 is the nearest voxel, 1 is linear.
        matrix: From the result's indices to the image's: a row for each of x, y and z, with a
            column for each and then the offset.
        size: The result's, with matrix. 0 keeps the image's own.
        x: In place of matrix: for each voxel of the result, the index along x.
        y: The same along y, if the image has that axis.
        z: The same along z.
        border: What lies outside the image, by SciPy's names.
        fill: The value for border=constant, for beyond=fill, and at an index of NaN.
        beyond: What a point more than 1e-6 past the outermost voxels' centres gets: the spline as
            the border extends it, fill, or the spline repeated with the period from the first
            centre to the last.
        type: The result's type. It rounds half to even and saturates, once, at the end. Labels must
            fit it.
    """


@operation
def separable(
    image: t.ImageLike,
    /,
    *,
    x: t.Matrix | None = None,
    y: t.Matrix | None = None,
    z: t.Matrix | None = None,
    border: Literal['nearest', 'constant', 'reflect', 'mirror', 'wrap'] = 'nearest',
    fill: t.Number = 0,
    type: t.PixelType | None = None,
) -> Image:
    """Sum each neighbourhood with given weights along each axis.

    correlate with the outer product of the rows of weights, at the cost of one short filter for
    each axis. An axis with no weights is left alone. Gives float32, or float64 from float64.

    Args:
        x: The weights along x: one row of an odd number, such as 1,2,1.
        y: The same along y.
        z: The same along z.
        border: What lies outside the image, by SciPy's names.
        fill: The value outside the image, for border=constant.
        type: The result's type. It rounds half to even and saturates, once, at the end. Labels must
            fit it.
    """


@operation
def skeleton(
    image: t.ImageLike,
    /,
    *,
    slices: bool = False,
    type: t.PixelType | None = None,
) -> Image:
    """Thin each object to curves one voxel wide.

    Peels a layer from each side in turn, and leaves the ends of curves and any voxel whose loss
    would change the topology. So every piece, tunnel and cavity remains, with objects connected
    through corners; a cavity keeps a closed surface around it, so use fill_holes first. A skeleton
    is its own skeleton, and the same on every device. It is centred in voxels, whatever the
    spacing. Any value but 0 is foreground, and the result is a mask; on labels each object is
    thinned alone, and keeps its label. It needs each time point whole on the device.

    Args:
        slices: Work on each z slice alone.
        type: The result's type. It rounds half to even and saturates, once, at the end. Labels must
            fit it.
    """


@operation
def slice(
    image: t.ImageLike,
    /,
    *,
    x: t.Text | None = None,
    y: t.Text | None = None,
    z: t.Text | None = None,
    t: t.Text | None = None,
    c: t.Text | None = None,
    type: t.PixelType | None = None,
) -> Image:
    """Index any axes as Python does.

    Each axis takes an index or a range, as in x=10:-10 y=::2 z=5. Negative numbers count from the
    end, and a negative step runs backwards. An index drops its axis, and the spatial axes that
    remain become x and y; if none does, x stays, with a length of 1. Keeps the type, and every
    voxel keeps its place in the world.  A list keeps its axis, and may repeat and reorder: t=0,3,5
    or c=2,0. Each axis's list is taken on its own. If one is not evenly spaced, no spacing could be
    true of the result, which then has no geometry, or for t no time step.

    Args:
        x: An index, start:stop:step, or a list such as 0,3,5.
        y: The same for rows.
        z: The same for planes.
        t: The same for time points.
        c: The same for channels.
        type: The result's type. It rounds half to even and saturates, once, at the end. Labels must
            fit it.
    """


@operation
def sobel(
    image: t.ImageLike,
    /,
    *,
    axis: Literal['x', 'y', 'z'] | None = None,
    border: Literal['nearest', 'constant', 'reflect', 'mirror', 'wrap'] = 'nearest',
    fill: t.Number = 0,
    slices: bool = False,
    type: t.PixelType | None = None,
) -> Image:
    """Find edges with Sobel's operator.

    A central difference along one axis, smoothed with 1,2,1 along the others. It is per unit
    length, so a ramp of slope 1 gives 1: SciPy's sobel over 8 times the spacing in 2D, and 32 times
    in 3D. Gives float32, or float64 from float64.

    Args:
        axis: The axis of the derivative. Without it, the magnitude over all axes.
        border: What lies outside the image, by SciPy's names.
        fill: The value outside the image, for border=constant.
        slices: Work on each z slice alone.
        type: The result's type. It rounds half to even and saturates, once, at the end. Labels must
            fit it.
    """


@operation
def stabilize(
    image: t.ImageLike,
    /,
    *,
    reference: t.Text = '0',
    model: Literal['translation', 'rigid'] = 'translation',
    metric: Literal['mi', 'ncc', 'mse', 'correlation'] = 'correlation',
    channel: t.Integer | None = None,
    mask: t.ImageLike | None = None,
    interpolation: Literal['nearest', 'linear', 'cubic', 'labels'] | None = None,
    fill: t.Number = 0,
    type: t.PixelType | None = None,
) -> Image:
    """Correct drift or motion over time.

    Aligns each time point with the reference, and moves all its channels alike, interpolated as by
    resample. Shifts of up to about a third of the image are found, and further ones that grow
    slowly. mean aligns with the middle time point and then with the mean of the result, and the
    shifts then average 0. previous suits a scene that changes, but its small errors add up. A time
    point that no fit improves, such as a blank one, is not moved. Reports a row for each: t;
    shift_x, shift_y and shift_z, how far its content had moved along the image's own axes, in the
    image's unit; for rigid also angle_x, angle_y and angle_z, a rotation vector in degrees about
    the image's middle, where a positive angle_z turns x towards y; and metric_before and
    metric_after. In a chain that is the latest table, which -o saves. A time point must fit the
    device.

    Args:
        reference: What each time point is aligned with: the one of this index, which counts from
            the end if it is negative; mean; or previous.
        model: How a time point may move.
        metric: correlation allows for bleaching and uneven light. The others are those of register;
            take mi where the contrast changes.
        channel: The channel to follow. Without it, their mean.
        mask: Follow only what lies where this image is not 0, in the reference.
        interpolation: Without it, nearest for masks, labels and what is plainly either, and
            otherwise linear. labels gives smoother objects: the value whose indicator interpolates
            highest, and of equals the least.
        fill: The value of a point outside the image.
        type: The result's type. It rounds half to even and saturates, once, at the end. Labels must
            fit it.
    """


@operation
def stats(
    image: t.ImageLike,
    /,
    *,
    mask: t.ImageLike | None = None,
    columns: t.Text | None = None,
) -> Table:
    """Count, range, mean, deviation and sum.

    A row for each channel and time point: count, nan_count, min, max, mean, std (ddof 0) and sum,
    and then channel and t where the image has those axes. NaN is counted in nan_count and in
    nothing else. `columns=distribution` adds median, p10, p25, p75, p90, skewness and kurtosis, as
    for measure. Where count is 0, only the sum has a value, and the others are NaN.

    Args:
        mask: Take only the voxels where this image is not 0.
        columns: Further columns: distribution.
    """


@operation
def structure_tensor(
    image: t.ImageLike,
    /,
    sigma: t.Lengths,
    window: t.Lengths,
    *,
    border: Literal['nearest', 'constant', 'reflect', 'mirror', 'wrap'] = 'nearest',
    fill: t.Number = 0,
    slices: bool = False,
    type: t.PixelType | None = None,
) -> Image:
    """Tell edges, fibres and corners apart: the eigenvalues of the structure tensor.

    A channel for each axis, the largest value first. The tensor is the products of gaussian's first
    derivatives, per unit length, each blurred over the window. An edge has one large value, and a
    corner has all of them large. Gives float32, or float64 from float64.

    Args:
        sigma: The standard deviation of the Gaussian whose derivatives are taken. 0 gives central
            differences.
        border: What lies outside the image, by SciPy's names.
        fill: The value outside the image, for border=constant.
        slices: Work on each z slice alone.
        window: The standard deviation of the Gaussian that averages their products.
        type: The result's type. It rounds half to even and saturates, once, at the end. Labels must
            fit it.
    """


@operation
def subtract_background(
    image: t.ImageLike,
    /,
    radius: t.Lengths,
    *,
    dark: bool = False,
    slices: bool = False,
    type: t.PixelType | None = None,
) -> Image:
    """Subtract an uneven background, as a rolling ball does.

    The image less its opening by the paraboloid d^2 / (2 * radius), with d in voxels and the height
    in the image's values: the sliding paraboloid of ImageJ, without its smoothing. So the scale of
    the values matters, and an image that runs from 0 to 1 wants a far larger radius. Radii that
    differ by axis shrink the largest's paraboloid along the others. The paraboloid touches the
    bottom of the noise, so smooth a noisy image first. A value that is not finite becomes NaN, and
    the rest ignore it. Gives float32, or float64 from float64.

    Args:
        radius: The radius of curvature at the tip, which should exceed the objects' radius. 0
            leaves an axis alone.
        dark: The objects are darker than the background, and come out bright.
        slices: Work on each z slice alone.
        type: The result's type. It rounds half to even and saturates, once, at the end. Labels must
            fit it.
    """


@operation
def suv(
    image: t.ImageLike,
    /,
    *,
    weight: t.Number | None = None,
    activity: t.Number | None = None,
    type: t.PixelType | None = None,
) -> Image:
    """Convert PET to standardised uptake values.

    Body-weight SUV in g/ml, from the units, dose, times and weight in the image's own DICOM header;
    docs/dicom.md has the rules. A header that lacks a needed field is an error that names it. Those
    fields go into no file, so suv must come before the image is saved, and before any step that
    changes the scale of its values. Where each slice has its own factor, it must be the first step.

    Args:
        weight: The patient's weight in kg, in place of the header's.
        activity: For an image in Bq/ml that has no header, with `weight`: the MBq that were left of
            the dose at the time to which it is corrected.
        type: The result's type. It rounds half to even and saturates, once, at the end. Labels must
            fit it.
    """


@operation
def thickness(
    image: t.ImageLike,
    /,
    *,
    slices: bool = False,
    type: t.PixelType | None = None,
) -> Image:
    """The diameter of the largest ball inside the object that covers each voxel.

    Hildebrand and Rüegsegger's local thickness, exactly, as float32 in the image's unit of length;
    the background is 0. A ball is centred on a voxel, and its radius is that voxel's distance, so
    it reaches the centre of the nearest background. A plate of an even number of voxels therefore
    has its own width, and one of an odd number a voxel more. As for distance, any value but 0 is
    foreground, another label counts as background, and the image's border does not. It needs each
    time point whole on the device.

    Args:
        slices: Work on each z slice alone.
        type: The result's type. It rounds half to even and saturates, once, at the end. Labels must
            fit it.
    """


@operation
def threshold(
    image: t.ImageLike,
    /,
    *,
    lower: t.Number | None = None,
    upper: t.Number | None = None,
    above: t.Number | None = None,
    below: t.Number | None = None,
    inside: t.Number = 1,
    outside: t.Number = 0,
    type: t.PixelType = 'uint8',
) -> Image:
    """Mark the values within limits.

    Give at least one limit. Values are compared as real numbers, so lower=2.5 on integers starts at
    3. NaN is outside. With the default inside and outside, the result is a mask.

    Args:
        lower: Inside is x >= lower.
        upper: Inside is x <= upper.
        above: Inside is x > above.
        below: Inside is x < below.
        inside: The result inside.
        outside: The result outside.
        type: The result's type, to which inside and outside are cast.
    """


@operation
def top_hat(
    image: t.ImageLike,
    /,
    *,
    radius: t.Lengths | None = None,
    shape: Literal['ball', 'box'] = 'ball',
    footprint: t.Matrix | None = None,
    border: Literal['nearest', 'constant', 'reflect', 'mirror', 'wrap'] | None = None,
    fill: t.Number = 0,
    slices: bool = False,
    type: t.PixelType | None = None,
) -> Image:
    """Keep bright details that the shape does not fit in.

    The image minus its opening. Keeps the type, in which the difference saturates.

    Args:
        radius: How far the shape reaches. Give this or footprint.
        shape: A ball holds the offsets d with sum((d / radius)^2) <= 1; a box reaches
            floor(radius).
        footprint: Any shape: the non-zero voxels of an image, or of text such as 0,1,0;1,1,1;0,1,0,
            centred at size / 2.
        border: What lies outside the image, by SciPy's names. Without it, voxels outside are
            ignored.
        fill: The value outside the image, for border=constant.
        slices: Work on each z slice alone.
        type: The result's type. It rounds half to even and saturates, once, at the end. Labels must
            fit it.
    """


@operation
def tv_denoise(
    image: t.ImageLike,
    /,
    weight: t.Number,
    *,
    iterations: t.Integer = 50,
    slices: bool = False,
    type: t.PixelType | None = None,
) -> Image:
    """Remove noise and keep sharp edges, by flattening regions.

    Total variation denoising by Chambolle's method, as scikit-image's denoise_tv_chambolle with
    eps=0, but integers are not scaled first. Differences are between neighbouring voxels, whatever
    their spacing. A value that is not finite stays, and is an edge of the image to its neighbours.
    A tile needs a margin of as many voxels as there are iterations. Gives float32, or float64 from
    float64.

    Args:
        weight: In the image's values; more flattens more. Start from the noise's standard
            deviation, or from half of it in 3D.
        iterations: As scikit-image counts them: the first gives the image itself.
        slices: Work on each z slice alone.
        type: The result's type. It rounds half to even and saturates, once, at the end. Labels must
            fit it.
    """


@operation
def unsharp(
    image: t.ImageLike,
    /,
    sigma: t.Lengths,
    *,
    amount: t.Number = 1,
    border: Literal['nearest', 'constant', 'reflect', 'mirror', 'wrap'] = 'nearest',
    fill: t.Number = 0,
    slices: bool = False,
    type: t.PixelType | None = None,
) -> Image:
    """Sharpen.

    x + amount * (x - gaussian(x)). Gives float32, or float64 from float64, and overshoots at edges;
    type=uint8 brings a photo back into its range.

    Args:
        sigma: The standard deviation of the blur: the size of the detail.
        amount: How much of the detail to add.
        border: What lies outside the image, by SciPy's names.
        fill: The value outside the image, for border=constant.
        slices: Work on each z slice alone.
        type: The result's type. It rounds half to even and saturates, once, at the end. Labels must
            fit it.
    """


@operation
def variance(
    image: t.ImageLike,
    /,
    radius: t.Lengths,
    *,
    border: Literal['nearest', 'constant', 'reflect', 'mirror', 'wrap'] = 'nearest',
    fill: t.Number = 0,
    slices: bool = False,
    type: t.PixelType | None = None,
) -> Image:
    """Find texture: the variance of each box.

    With ddof 0, over a box of size 2 * radius + 1. It is as accurate on a bright ground as on a
    dark one, and exactly 0 where the box is flat. A NaN or an infinity gives NaN in the boxes that
    hold it. Gives float32, or float64 from float64.

    Args:
        radius: How far the box reaches, rounded down to whole voxels.
        border: What lies outside the image, by SciPy's names.
        fill: The value outside the image, for border=constant.
        slices: Work on each z slice alone.
        type: The result's type. It rounds half to even and saturates, once, at the end. Labels must
            fit it.
    """


@operation
def voronoi_otsu(
    image: t.ImageLike,
    /,
    spot_sigma: t.Lengths,
    outline_sigma: t.Lengths,
    *,
    type: t.PixelType | None = None,
) -> Image:
    """Label bright, round objects such as nuclei, even where they touch.

    The local_maxima of one gaussian, inside the otsu mask of another, are numbered by label
    connectivity=full and grown over that mask by watershed. A part of the mask with no maximum
    stays 0. Gives uint32, and reports count. It needs each time point whole on the device.

    Args:
        spot_sigma: The blur that leaves one maximum in each object: about half an object's radius.
            Raise it if objects are split, and lower it if they are joined.
        outline_sigma: The blur before the threshold. Raise it for smoother outlines.
        type: The result's type. It rounds half to even and saturates, once, at the end. Labels must
            fit it.
    """


@operation
def warp(
    image: t.ImageLike,
    /,
    field: t.ImageLike,
    *,
    interpolation: Literal['nearest', 'linear', 'cubic', 'labels'] | None = None,
    fill: t.Number = 0,
    like: t.ImageLike | None = None,
    type: t.PixelType | None = None,
) -> Image:
    """Deform by a field of displacements.

    At each world point p of the field's grid, the image at p + field(p), interpolated as by
    resample. A field with no geometry and the image's shape is on the image's grid. A vector that
    is not finite gives fill. A time point of the image must fit the device; the field and the
    result need not.

    Args:
        field: Displacements along the world's x, y and z, as channels, in its own unit.
        interpolation: Without it, nearest for masks, labels and what is plainly either, and
            otherwise linear. labels gives smoother objects: the value whose indicator interpolates
            highest, and of equals the least.
        fill: The value of a point outside the image.
        like: An image whose grid the result takes, in place of the field's. The field is then
            interpolated linearly, and is 0 outside its own grid.
        type: The result's type. It rounds half to even and saturates, once, at the end. Labels must
            fit it.
    """


@operation
def watershed(
    image: t.ImageLike,
    /,
    markers: t.ImageLike,
    *,
    mask: t.ImageLike | None = None,
    type: t.PixelType | None = None,
) -> Image:
    """Grow labelled markers uphill until they meet.

    scikit-image's watershed, through faces and with no lines between the basins. A voxel's key is
    the lowest pass to it from any marker, and then the steps since that level was reached. It takes
    the label of its neighbour with the least key, and the lowest label among equals, so every
    device and run agrees. NaN is highest. scikit-image settles ties by the order of its queue, so
    on a 3D distance map, which is full of them, a few percent of the voxels can differ; a blur of
    half a voxel removes the ties. What no marker reaches stays 0. To split touching objects, flood
    their negated distance. Gives uint32, and needs each time point whole on the device.

    Args:
        markers: The labels to grow, on the same grid, with 0 where there is none. A mask, or an
            image with one value besides 0, is first numbered by label connectivity=full.
        mask: Flood only where this is not 0. Markers elsewhere are dropped.
        type: The result's type. It rounds half to even and saturates, once, at the end. Labels must
            fit it.
    """


@operation
def watershed_ift(
    image: t.ImageLike,
    /,
    markers: t.ImageLike,
    footprint: t.Matrix,
    *,
    type: t.PixelType | None = None,
) -> Image:
    """Grow labelled markers along the paths whose largest step in value is least.

    SciPy's watershed_ift, for uint8 and uint16. Where paths tie, a negative marker yields to a
    positive one, and otherwise the order of SciPy's queue decides. That makes it sequential, so it
    runs on one core of the host, where it needs each time point whole; watershed is far faster.
    Gives the markers' type.

    Args:
        markers: Integers on the same grid: the labels to grow, with 0 where there is none.
        footprint: The steps that a path may take: the non-zero cells of an image, or of text such
            as 0,1,0;1,1,1;0,1,0, centred at size / 2.
        type: The result's type. It rounds half to even and saturates, once, at the end. Labels must
            fit it.
    """
