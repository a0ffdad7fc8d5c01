#include "io/foreign.h"

#define SIGNATURE(at, bytes) at, sizeof(bytes) - 1, bytes

#define IMARIS_WAY                                                                                 \
    "in Python, pip install imaris-ims-file-reader, and use "                                      \
    "voxcl.image(imaris_ims_file_reader.ims(PATH, squeeze_output=False), 'tczyx')"
#define TIFFFILE_WAY                                                                               \
    "in Python, pip install tifffile imagecodecs zarr, and use "                                   \
    "voxcl.image(zarr.open(tifffile.imread(PATH, aszarr=True, level=0), mode='r'))"
#define OPENSLIDE_WAY                                                                              \
    "in Python, pip install openslide-python openslide-bin, and use "                              \
    "voxcl.image(openslide.OpenSlide(PATH).read_region(CORNER, LEVEL, SIZE), 'yxc')"
#define ISYNTAX_WAY "in Python, read a region with pyisyntax, and pass that array to voxcl.image"

/* A format is told by its signature if it has one, and by its ending if it has one. */
static const struct foreign {
    const char *name, *way, *ending;
    size_t at, count;
    const char *signature;
} formats[] = {
    {"a Zeiss CZI file", VX_BIOIO_WAY("bioio-czi"), "", SIGNATURE(0, "ZISRAWFILE")},
    {"a Nikon ND2 file", VX_BIOIO_WAY("bioio-nd2"), "", SIGNATURE(0, "\xda\xce\xbe\x0a")},
    {"a Nikon ND2 file", VX_BIOIO_WAY("bioio-nd2"), ".nd2", SIGNATURE(4, "jP  ")},
    {"a Leica LIF file", VX_BIOIO_WAY("bioio-lif"), ".lif", SIGNATURE(0, "\x70\0\0\0")},
    {"an Imaris file", IMARIS_WAY, ".ims", SIGNATURE(0, "\x89HDF")},
    {"a zip archive", "unpack it first", ".zip", SIGNATURE(0, "PK\3\4")},
    /* These would pass for other formats, and give only an overview. */
    {"an Olympus VSI slide", VX_BIOIO_WAY("bioio-vsi"), ".vsi", SIGNATURE(0, "")},
    {"a MIRAX slide", OPENSLIDE_WAY, ".mrxs", SIGNATURE(0, "")},
};

voxcl_status vx_check_not_foreign(const char *path, const vx_head *head)
{
    for (const struct foreign *f = formats; f < formats + VX_COUNT(formats); f++)
        if (vx_ends_with(path, f->ending) &&
            memcmp(head->bytes + f->at, f->signature, f->count) == 0)
            return vx_fail_unsupported("it is %s, which voxcl does not read itself; %s", f->name,
                                       f->way);
    return VOXCL_OK;
}

voxcl_status vx_add_python_way(voxcl_status status, const char *path)
{
    static const struct {
        const char *ending, *way;
    } ways[] = {
        {".svs", TIFFFILE_WAY},    {".ndpi", TIFFFILE_WAY},   {".scn", TIFFFILE_WAY},
        {".bif", TIFFFILE_WAY},    {".qptiff", TIFFFILE_WAY}, {".lsm", TIFFFILE_WAY},
        {".vms", OPENSLIDE_WAY},   {".vmu", OPENSLIDE_WAY},   {".svslide", OPENSLIDE_WAY},
        {".isyntax", ISYNTAX_WAY},
    };
    if (status != VOXCL_ERROR_FORMAT && status != VOXCL_ERROR_UNSUPPORTED)
        return status;
    for (size_t i = 0; i < VX_COUNT(ways); i++)
        if (vx_ends_with(path, ways[i].ending))
            return vx_fail(status, "%s; %s", voxcl_last_error(), ways[i].way);
    return status;
}
